import pytest

import unabridged

from builders.mail import attached, losses, message, multipart, part, whole


def test_head_is_a_heading_and_a_line_for_each_field():
    headers = ["To: b@example.org", "Subject: Seeds", "From: Ann <a@example.org>", "To: c@example.org"]
    data = message(part("Sent."), *headers, "Bcc: d@example.org", "Date: Tue, 5 Mar 2024 09:15:00 +0530")
    assert whole(data) == (
        "# Seeds\n\nFrom: Ann \\<a@example.org>  \nTo: b@example.org, c@example.org  \nBcc: d@example.org  \n"
        "Date: 2024-03-05T09:15:00+05:30\n\nSent.\n"
    )
    assert unabridged.extract(data).metadata["author"] == "Ann <a@example.org>"


@pytest.mark.parametrize(
    ("raw", "shown"),
    [
        ("=?utf-8?q?caf=C3?=\r\n =?UTF-8?B?qQ?= au lait", "café au lait"),
        ("=?iso-8859-1*fr?Q?d=E9j=E0 vu?=", "déjà vu"),
        ("=?iso-2022-jp?B?GyRCRnxLXBsoQg==?=", "日本"),
        ("=?utf-7?Q?+AOk-t+AOk-?=", "été"),
        ("=?utf-7?Q?+AOk?= =?utf-7?Q?+AOk?=", "éé"),
        ("=?iso-2022-jp?B?GyRCRnwbKEI=?=\r\n =?iso-2022-jp?B?GyRCS1wbKEI=?=", "日本"),
        ("=?iso-2022-jp?B?GyRCRg==?= =?iso-2022-jp?B?fEtcGyhC?=", "日本"),
        ("=?iso-2022-jp?Q?=1B(I1=1B(B?=", "ｱ"),
        ("=?utf-16?B?//5hAA==?= =?utf-16?B?//5iAA==?=", "ab"),
        ("=?utf-8?B?5pel5p?= =?utf-8?B?ysIQ==?=", "日本!"),
        ("=?utf-8?B?YQ?= =?utf-8?B?Yg?=", "ab"),
        ("=?utf-8?Q?caf=C?= =?utf-8?Q?3=A9?=", "café"),
        ("=?gb2312?B?0afQow==?=", "学校"),
        ("=?iso-8859-1?Q?caf=C3=A9?=", "café"),
        ("=?no-such-set?Q?plain?=", "plain"),
        ("Grüße", "Grüße"),
        ("Привет".encode("koi8-r"), "Привет"),
        ("a line that\r\nlost its indent", "a line that lost its indent"),
    ],
)
def test_subjects(raw, shown):
    subject = b"Subject: " + (raw.encode() if isinstance(raw, str) else raw)
    assert whole(message(part("Hi", "text/plain; charset=koi8-r"), subject)) == f"# {shown}\n\nHi\n"


@pytest.mark.parametrize(
    ("raw", "shown"),
    [("5 Mar 99 09:15 EST", "1999-03-05T09:15:00-05:00"), ("5 Mar 2024 09:15 -0000", "2024-03-05T09:15:00Z"),
     ("last Tuesday", "last Tuesday"), ("31 Feb 2024 09:15 +0000", "31 Feb 2024 09:15 +0000")],
)  # fmt: skip
def test_dates(raw, shown):
    assert whole(message(part(""), f"Date: {raw}")) == f"Date: {shown}\n"


def test_undecodable_header_is_reported():
    document = unabridged.extract(message(part("Hi"), "Subject: =?utf-8?Q?a=FFb?="))
    assert (document.markdown(), losses(document)) == ("# a\ufffdb\n\nHi\n", ["undecodable text"])


def test_file_names_are_decoded_safe_and_unique():
    continued = "Content-Disposition: attachment; filename*0*=iso-8859-1''d%E9; filename*1=\"but.txt\""
    files = [attached(b"x", name) for name in ("../../a.txt", "C:\\docs\\a.txt", "=?utf-8?Q?b=1B=E2=80=AE.txt?=")]
    data = message(multipart("mixed", *files, part("x", "text/plain", continued), attached(b"x", "", "text/csv")))
    names = [each.name for each in unabridged.extract(data).parts]
    assert names == ["body", "a.txt", "a-1.txt", "b.txt", "début.txt", "attachment5.csv"]


@pytest.mark.parametrize(("codec", "named"), [("utf-16", None), ("utf-16-le", "utf-16-le"), ("utf-16-be", "utf-16-be")])
def test_message_saved_as_utf16(codec, named):
    data = message(part("Café"), "Subject: Thé").decode().encode(codec)
    assert whole(data, encoding=named) == "# Thé\n\nCafé\n"


def test_apple_mail_length_and_property_list_are_not_content():
    data = message(part("Hi\n"), "Subject: Seeds")
    plist = b'<?xml version="1.0"?>\n<!DOCTYPE plist PUBLIC "a" "b">\n<plist><key>flags</key></plist>\n'
    assert whole(b"%d   \n" % len(data) + data + plist) == "# Seeds\n\nHi\n"


@pytest.mark.parametrize("quote", ['"', ""])
def test_file_name_in_several_words(quote):
    name = "=?iso-2022-jp?B?GyRCRnwbKEI=?=\r\n =?iso-2022-jp?B?GyRCS1wbKEIudHh0?="
    file = part("words", "text/plain", f"Content-Disposition: attachment; filename={quote}{name}{quote}")
    assert [part.name for part in unabridged.extract(message(multipart("mixed", file))).parts] == ["body", "日本.txt"]


def test_stray_byte_in_a_header_costs_only_itself():
    document = unabridged.extract(b"Subject: Gr\xc3\xbc\xc3\x9fe \xff\n\nHi\n", name="a.eml")
    assert document.markdown() == "# Grüße \ufffd\n\nHi\n"
    assert ([omission.count for omission in document.coverage.omissions], document.coverage.doubts) == ([1], [])


@pytest.mark.parametrize(
    "form",
    [
        "Subject: {0}\n\nHi",
        "Subject: Hi\n\n{0}",
        "Subject: {0}\n\n{0}",
        "Subject: Hi\nContent-Type: text/plain; charset=us-ascii\n\n{0}",
        "Subject: Hi\nContent-Type: text/html\n\n<p>{0}",
        'Subject: Hi\nContent-Disposition: attachment; filename="{0}"\n\nHi',
        "Content-Type: multipart/alternative; boundary=b\n\n--b\n\n{0}\n--b\nContent-Type: text/html\n\n"
        "<p>The warehouse is closed until Wednesday\n--b--",
    ],
)
def test_guessed_encoding_is_one_doubt_before_the_message(form):
    document = unabridged.extract(form.format("Склад закрыт до среды").encode("cp1251"), name="a.eml")
    text = document.markdown().removeprefix("<!-- body -->\n\n")
    assert text.startswith("[doubt: the encoding was guessed as cp1251")
    assert "Склад закрыт до среды" in text
    assert (len(document.coverage.doubts), document.coverage.status) == (1, "provisional")
