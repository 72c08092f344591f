import datetime
import struct

import compressed_rtf
import pytest

import unabridged
from unabridged.parsers.mapi.rtf import decompress

from builders import mail
from builders.mail import PNG, Ansi, losses, msg, msg_streams, stored_rtf, tnef, tnef_properties, whole

NOON = datetime.datetime(2024, 3, 5, 12)


def test_people_and_date():
    properties = {
        0x37: "Seeds",
        0xC1A: "Ann",
        0xC1F: "/O=FARM/CN=ANN",
        0x5D01: "a@example.org",
        0x39: NOON,
        0x1000: "Hi",
    }
    recipients = [{0xC15: 2, 0x3001: "c@example.org", 0x3003: "c@example.org"}, {0xC15: 1, 0x3001: "Bo"}]
    assert whole(msg(properties, recipients)) == (
        "# Seeds\n\nFrom: Ann \\<a@example.org>  \nTo: Bo  \nCc: c@example.org  \nDate: 2024-03-05T12:00:00Z\n\nHi\n"
    )


@pytest.mark.parametrize("hint", [{0x3FFD: 1251}, {0x3FDE: 20866}, {0x3FF1: 0x419}])
def test_eight_bit_strings_follow_the_code_page(hint):
    assert (
        whole(msg({0x37: Ansi("Да".encode("cp1251")), 0x1000: Ansi("Нет".encode("cp1251")), **hint})) == "# Да\n\nНет\n"
    )


def test_html_body_with_its_picture():
    html = '<p><b>Привет</b> из далёкой деревни<p><img src="cid:p1" alt="Map">'.encode("koi8-r")
    data = msg({0x1013: html, 0x3FDE: 20866}, files=[{0x3701: PNG, 0x3707: "map.png", 0x3712: "p1"}])
    assert whole(data) == "**Привет** из далёкой деревни\n\n[picture: Map]\n"


def test_html_inside_rtf_is_unwrapped():
    rtf = (
        rb"{\rtf1\ansi\ansicpg1252\fromhtml1\deff0{\fonttbl{\f0 Arial;}{\f1\fcharset204 Arial;}}{\*\htmltag64 <h2>}"
        rb"\htmlrtf {\b only RTF\htmlrtf0 Caf\'e9 \{\u8364?\}{\*\htmltag84 &amp;}\htmlrtf &\f1\htmlrtf0 \'c4\'e0"
        rb"\htmlrtf }\htmlrtf0 {\*\mhtmltag84 <i>}{\*\htmltag72 </h2>}}"
    )
    assert whole(msg({0x1009: compressed_rtf.compress(rtf)})) == "## Café {€}&Да\n"


def test_rtf_body_stands_for_the_plain_one():
    assert (
        whole(msg({0x1000: "Very good", 0x1009: stored_rtf(rb"{\rtf1\ansi {\b Very} good\par}")})) == "**Very** good\n"
    )


def test_unpacking_agrees_with_another_implementation():
    rtf = rb"{\rtf1\ansi " + b"".join(b"%d sacks aaaaaaaaaaaaaaaaaaaaaaa " % number for number in range(160))
    assert decompress(compressed_rtf.compress(rtf)) == (rtf, "")


def test_damaged_rtf_leaves_the_plain_body():
    document = unabridged.extract(
        msg({0x1000: "Very good", 0x1009: compressed_rtf.compress(rb"{\rtf1 Very good}")[:17]})
    )
    assert document.markdown().startswith("Very good\n")
    assert losses(document) == ["part of the message"]


def test_embedded_appointment_takes_its_names_from_the_outer_message():
    inner = msg_streams({0x1A: "IPM.Appointment", 0x37: "Dig", 0x8000: "Plot 4", 0x8001: NOON}, files=[])
    names = [(mail.APPOINTMENT, 0x8208), (mail.APPOINTMENT, 0x820D)]
    assert whole(msg({0x1000: "See"}, files=[{0x3001: "Dig 1/2", 0x3701: inner}], names=names)) == (
        "See\n\n[attached file: Dig 1-2]\n\n<!-- Dig 1-2 -->\n\n"
        "# Dig\n\nStart: 2024-03-05T12:00:00Z  \nLocation: Plot 4\n"
    )


def test_contact_and_task():
    contact = {0x1A: "IPM.Contact", 0x3001: "Ann", 0x3A1C: "555 01", 0x8000: "a@example.org"}
    assert (
        whole(msg(contact, names=[(mail.ADDRESS, 0x8083)]))
        == "Name: Ann  \nEmail: a@example.org  \nMobile phone: 555 01\n"
    )
    task = {0x1A: "IPM.Task", 0x8000: NOON.replace(hour=0), 0x8001: 1, 0x8002: NOON.replace(year=4501)}
    names = [(mail.TASK, name) for name in (0x8105, 0x8101, 0x8104)]
    assert whole(msg(task, names=names)) == "Due: 2024-03-05  \nStatus: in progress\n"


def test_voting_buttons_vote_and_flag():
    verbs = [(0, "Reply"), (4, "Oui"), (4, "Non")]
    stream = struct.pack("<HI", 0x102, 3) + b"".join(struct.pack("<I", kind) + bytes(33) for kind, _ in verbs)
    stream += b"\x04\x01" + b"".join((bytes([len(name)]) + name.encode("utf-16-le")) * 2 for _, name in verbs)
    properties = {0x8000: stream, 0x8001: "Oui", 0x8002: "Call back", 0x8003: NOON.replace(hour=0), 0x1090: 1}
    names = [(mail.COMMON, 0x8520), (mail.COMMON, 0x8524), (mail.COMMON, 0x8530), (mail.TASK, 0x8105)]
    assert whole(msg(properties, names=names)) == (
        "Voting buttons: Oui; Non  \nVote: Oui  \nFlag: Call back  \nFlag status: complete  \nFlag due: 2024-03-05\n"
    )


def test_custom_fields():
    fields = {"Plot": (0, "North"), "Sacks": (14, 12), "Share": (2, 0.125), "Sown": (5, NOON)}
    stream = struct.pack("<HI", 0x103, len(fields))
    for name, (kind, _) in fields.items():
        stream += struct.pack("<I6xH", 0x45, len(name)) + name.encode("utf-16-le") + struct.pack("<5xI4x", kind)
    values = dict(enumerate([value for _, value in fields.values()], 0x8001))
    names = [(mail.COMMON, name) for name in (0x8540, *fields)]
    assert whole(msg({0x8000: stream, **values}, names=names)) == (
        "Plot: North  \nSacks: 12  \nShare: 12.5%  \nSown: 2024-03-05T12:00:00Z\n"
    )
    assert losses(unabridged.extract(msg({0x8000: stream[:-9], **values}, names=names))) == ["part of the message"]


def test_tnef_attribute_that_fails_its_checksum_is_a_loss():
    data = tnef((1, 0x800C, b"Pay 100"))
    assert whole(data) == "Pay 100\n"
    assert losses(unabridged.extract(data.replace(b"100", b"900"))) == ["part of the message"]


def test_guessed_code_page_is_a_doubt():
    document = unabridged.extract(msg({0x37: Ansi("Склад закрыт до среды".encode("cp1251")), 0x1000: "Hi"}))
    assert document.markdown().endswith("--encoding]\n\n# Склад закрыт до среды\n\nHi\n")
    assert [doubt.code for doubt in document.coverage.doubts] == ["encoding"]


def test_ole_attachment_gives_its_file():
    package = b"\0\0\0\0\x02\0a.txt\0a.txt\0\0\0\x03\0" + struct.pack("<II", 0, 7) + b"Inside\n"
    data = msg({0x1000: "See"}, files=[{0x3701: {"\x01Ole10Native": package}}])
    assert whole(data) == "See\n\n[attached file: a.txt]\n\n<!-- a.txt -->\nInside\n"


def test_linked_file_is_a_loss():
    assert losses(unabridged.extract(msg({0x1000: "See"}, files=[{0x370D: "S:\\a.txt"}]))) == ["attached file"]


def test_signed_message_is_read_from_its_mime():
    content = mail.multipart("signed", mail.part("Agreed"), mail.binary(b"0", "application/pkcs7-signature"))
    assert whole(msg({0x1A: "IPM.Note.SMIME.MultipartSigned"}, files=[{0x3701: content}])) == "Agreed\n"


WINMAIL = tnef(
    (1, 0x9007, struct.pack("<II", 1251, 0)),
    (1, 0x8004, "Да\0".encode("cp1251")),
    (1, 0x9004, struct.pack("<I", 1) + tnef_properties({0xC15: 1, 0x3001: "Bo"})),
    (1, 0x9003, tnef_properties({0x1013: b"<p>See <i>this</i>"})),
    (2, 0x9002, bytes(14)),
    (2, 0x8010, b"LONGNA~1.TXT\0"),
    (2, 0x800F, b"Inside\n"),
    (2, 0x9005, tnef_properties({0x3707: "long name.txt"})),
)


def test_tnef():
    assert whole(WINMAIL) == (
        "# Да\n\nTo: Bo\n\nSee *this*\n\n[attached file: long name.txt]\n\n<!-- long name.txt -->\nInside\n"
    )


def test_cut_tnef_gives_what_is_intact():
    document = unabridged.extract(WINMAIL[:-12])
    assert document.markdown().endswith("<!-- LONGNA~1.TXT -->\nInside\n")
    assert set(losses(document)) == {"part of the message"}


def test_tnef_without_its_last_checksum_is_whole():
    assert whole(WINMAIL[:-2]) == whole(WINMAIL)


def test_distribution_list():
    member = bytes(23) + b"\x80" + "Ann\0SMTP\0a@example.org\0".encode("utf-16-le")
    data = msg({0x1A: "IPM.DistList", 0x8000: member}, names=[(mail.ADDRESS, 0x8054)])
    assert whole(data) == "Members: Ann \\<a@example.org>\n"


@pytest.mark.parametrize("rtf", [bytes(range(256)) + bytes(range(255, 0, -1)), b"sack " * 400])
def test_the_start_of_a_body_is_unpacked_alone(rtf):
    start, fault = decompress(compressed_rtf.compress(rtf), 100)
    assert (rtf[: len(start)], fault) == (start, "")
    assert 100 <= len(start) < len(rtf)
