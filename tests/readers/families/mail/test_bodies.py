import base64

import pytest

import unabridged
from unabridged.model import Figure
from unabridged.readers.families.mail import bodies

from builders.mail import PNG, attached, binary, losses, message, multipart, part, whole

LONG = "The sacks of seed potatoes will be sent in the second week of April."


def versions(text, html):
    return message(multipart("alternative", part(text), part(html, "text/html")))


def test_plain_body_keeps_lines_and_quotations_and_stays_text():
    body = "# no heading\n<b>no tag</b>\n\nAnn wrote:\n> one\n>\n> > two\n> three\nmine"
    assert whole(message(part(body))) == (
        "\\# no heading  \n\\<b>no tag\\</b>\n\nAnn wrote:\n\n> one\n>\n> > two\n>\n> three\n\nmine\n"
    )


def test_endless_quotation_is_flattened():
    assert whole(message(part(">" * 5000 + " deep"))) == "> " * 20 + "deep\n"


def test_flowed_lines_are_joined():
    body = "> one \n> two\nthree \n From four\n-- \nAnn"
    assert whole(message(part(body, "text/plain; format=flowed"))) == "> one two\n\nthree From four  \n\\--  \nAnn\n"
    assert whole(message(part("pota \ntoes", "text/plain; format=flowed; delsp=yes"))) == "potatoes\n"


def test_one_body_once():
    html = '<ol><li>Order <b>now</b> at the <a href="https://example.org/">shop</a></ol>'
    assert whole(versions("1. Order *now* at the\nshop <https://example.org/>", html)) == (
        "1. Order **now** at the [shop](https://example.org/)\n"
    )


def test_a_stub_does_not_win():
    assert whole(versions("View this in HTML.", f"<p>{LONG}")) == (
        f"{LONG}\n\n> **Only in the plain-text version:** View this in HTML.\n"
    )
    assert whole(versions(LONG, "<p>See the text.")) == f"{LONG}\n\n> **Only in the HTML version:** See the text.\n"


def test_a_figure_that_differs_between_versions_is_shown():
    assert whole(versions(f"{LONG}\nPay 500", f"<p>{LONG}<p>Pay 1500")) == (
        f"{LONG}\n\nPay 1500\n\n> **Only in the plain-text version:** Pay 500\n"
    )


def test_texts_and_files_keep_their_order():
    data = message(multipart("mixed", part("Before"), attached(b"Inside", "a.txt"), part("<p>After", "text/html")))
    assert whole(data) == "Before\n\n[attached file: a.txt]\n\nAfter\n\n<!-- a.txt -->\nInside\n"


def test_cited_picture_is_a_figure_in_its_place():
    picture = binary(PNG, "image/png", "Content-ID: <a@b>", "Content-Disposition: attachment; filename=map.png")
    data = message(multipart("related", part(f'<p><img src="cid:a%40b" alt="Map"><p>{LONG}', "text/html"), picture))
    assert whole(data) == f"[picture: Map]\n\n{LONG}\n"
    blocks = unabridged.extract(data).parts[0].blocks()
    assert [block.read() for block in blocks if isinstance(block, Figure)] == [PNG]


def test_forwarded_message_is_a_child():
    data = message(multipart("mixed", part("See below"), part(message(part("Hi"), "Subject: Old"), "message/rfc822")))
    assert whole(data) == "See below\n\n[attached file: message1]\n\n<!-- message1 -->\n\n# Old\n\nHi\n"


def test_signatures_are_not_content():
    signature = attached(b"0\x82", "smime.p7s", "application/pkcs7-signature")
    assert whole(message(multipart("signed", part("Agreed"), signature))) == "Agreed\n"
    armour = "-----BEGIN PGP SIGNATURE-----\n\niQEz\n-----END PGP SIGNATURE-----\n"
    assert whole(message(part(f"-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\nAgreed\n{armour}"))) == "Agreed\n"


def test_opaque_signature_gives_its_content():
    inner = part("Agreed")
    opening = bytes.fromhex("3080 06092a864886f70d010702 a080 3080 020101 3100 3080 06092a864886f70d010701 a080 2480")
    data = opening + b"\x04\x05" + inner[:5] + bytes([4, len(inner) - 5]) + inner[5:] + bytes(6)
    assert whole(message(binary(data, "application/pkcs7-mime; name=smime.p7m"))) == "Agreed\n"


@pytest.mark.parametrize(
    "content",
    [
        multipart("encrypted", part("Version: 1", "application/pgp-encrypted"), attached(b"hQ", "encrypted.asc")),
        binary(bytes.fromhex("308006092a864886f70d010703"), "application/pkcs7-mime"),
        part("-----BEGIN PGP MESSAGE-----\n\nhQEM\n-----END PGP MESSAGE-----\n"),
    ],
)
def test_encrypted_mail_is_named(content):
    document = unabridged.extract(message(content, "Subject: Secret"))
    assert (document.coverage.status, losses(document)) == ("shallow", ["encrypted message"])
    assert len(document.parts) == 1


def test_delivery_report():
    report = part("Action: failed\nStatus: 5.1.1", "message/delivery-status")
    assert whole(message(multipart("report", part("Not delivered."), report))) == (
        "Not delivered.\n\n> **Delivery report:** Action: failed  \n> Status: 5.1.1\n"
    )


def test_invitation_adds_its_fields_and_not_the_body_again():
    calendar = (
        "BEGIN:VCALENDAR\nMETHOD:REQUEST\nBEGIN:VEVENT\nUID:1\nSUMMARY:Dig\\, then\n  plant\n"
        'DTSTART;TZID="Europe/Oslo":20240305T091500\nDESCRIPTION:Bring boots\\nGate 4\n'
        "BEGIN:VALARM\nSUMMARY:Reminder\nEND:VALARM\nEND:VEVENT\nEND:VCALENDAR"
    )
    assert whole(message(multipart("alternative", part("Bring boots"), part(calendar, "text/calendar")))) == (
        "Bring boots\n\n> **Event (request):** Title: Dig, then plant  \n"
        "> Start: 2024-03-05T09:15:00 (Europe/Oslo)\n>\n> Gate 4\n"
    )


def test_base64_in_pieces_and_with_a_footer():
    body = base64.b64encode(b"One ") + b"\n" + base64.b64encode(b"two").rstrip(b"=") + b"\nSent by the list"
    assert (
        whole(message(part(body, "text/plain", "Content-Transfer-Encoding: base64"))) == "One two  \nSent by the list\n"
    )


def test_character_sets():
    assert whole(message(part("Привет".encode("cp1251"), "text/plain; charset=windows-1251"))) == "Привет\n"
    assert whole(message(binary("Hi".encode("utf-16-le"), "text/plain; charset=utf-16le"))) == "Hi\n"
    assert whole(message(part("Привет".encode("koi8-r"), "text/plain; charset=utf-8")), encoding="koi8-r") == "Привет\n"


def test_text_outside_the_parts_is_kept_but_not_the_notice():
    body = "This is a multi-part message in MIME format.\n--b\n\nInside\n--b--\nList footer"
    assert whole(message(part(body, "multipart/mixed; boundary=b"))) == (
        "Inside\n\n> **Outside the message's parts:** List footer\n"
    )
    assert whole(message(part("No parts", "multipart/mixed; boundary=b"))) == "No parts\n"


def test_cut_message_says_so():
    document = unabridged.extract(message(multipart("mixed", part("First"), part("Second and more")))[:-25])
    assert document.markdown().startswith("First\n\nSecond")
    assert losses(document) == ["end of the message"]


def test_endless_nesting_is_refused():
    content = part("deep")
    for _ in range(100):
        content = multipart("mixed", content)
    with pytest.raises(unabridged.LimitError):
        unabridged.extract(message(content))


def test_census_sees_a_lost_paragraph(monkeypatch):
    nested = bodies._nested
    monkeypatch.setattr(bodies, "_nested", lambda lines: nested(lines)[1:])
    assert unabridged.extract(message(part(f"Lost words\n\n{LONG}"))).coverage.status == "shallow"


@pytest.mark.parametrize("declared", ["", "; boundary=wrong"])
def test_boundary_that_is_missing_or_wrong_is_found(declared):
    assert (
        whole(message(part(b"--b\n" + part("<p>Inside", "text/html") + b"\n--b--", f"multipart/mixed{declared}")))
        == "Inside\n"
    )


def test_parts_may_follow_the_headers_without_a_blank_line():
    assert (
        whole(message(b"Content-Type: multipart/mixed; boundary=b\n--b\n" + part("Inside") + b"\n--b--")) == "Inside\n"
    )
