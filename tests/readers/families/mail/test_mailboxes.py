import pytest

import unabridged
from unabridged.limits import MIB

from builders.mail import whole

POSTMARK = b"From ann@example.org Tue Mar  5 09:15:00 2024\n"


def test_each_message_is_a_child_and_escapes_are_undone():
    first = b"Subject: One\n\n>From here\n>>From there\n\nFrom now on\nNote: unescaped\n\n"
    assert whole(POSTMARK + first + POSTMARK + b"Subject: Two\n\nBye\n") == (
        "<!-- message1 -->\n\n# One\n\nFrom here  \n\\>From there\n\nFrom now on  \nNote: unescaped\n\n"
        "<!-- message2 -->\n\n# Two\n\nBye\n"
    )


def messages(data):
    document = unabridged.extract(data)
    assert document.coverage.status == "complete"
    return len(document.parts)


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
@pytest.mark.parametrize("separator", [b"", b"\n"])
@pytest.mark.parametrize(("error", "count"), [(0, 2), (-9, 4), (9, 4), (10**9, 4)])
def test_content_length_keeps_a_quoted_message_in_its_body_if_it_fits(error, count, separator, line_end):
    body = (b"Forwarded.\n\n" + POSTMARK + b"Subject: Inner\n\nSome inner words\n").replace(b"\n", line_end)
    head = POSTMARK + b"Subject: One\nContent-Length: %d\n\n" % (len(body) + error)
    assert messages((head.replace(b"\n", line_end) + body + separator.replace(b"\n", line_end)) * 2) == count


def test_content_length_in_a_body_is_only_text():
    second = POSTMARK + b"Subject: Two\n\nBye\n"
    assert messages(POSTMARK + b"Subject: One\n\nContent-Length: %d\n\n" % len(second) + second) == 2


def test_message_after_a_run_of_nuls_is_found():
    document = unabridged.extract(POSTMARK + b"Subject: One\n\nHi\n" + bytes(512) + POSTMARK + b"Subject: Two\n\nBye\n")
    assert document.markdown() == "<!-- message1 -->\n\n# One\n\nHi\n\n<!-- message2 -->\n\n# Two\n\nBye\n"
    assert [omission.count for omission in document.coverage.omissions] == [512]


def test_postmark_across_two_chunks_is_found_once():
    for overhang in (0, 1, 20, len(POSTMARK), len(POSTMARK) + 4, 100):
        first = (POSTMARK + b"Subject: One\n\n").ljust(MIB - overhang - 1, b"x") + b"\n"
        with unabridged.open(first + POSTMARK + b"Subject: Two\n\nBye\n") as document:
            assert [part.name for part in document.parts] == ["message1", "message2"]
            assert document.part("message2").read() == b"Subject: Two\n\nBye\n"


def test_mailbox_saved_as_utf16():
    data = (POSTMARK.decode() + "Subject: Thé\n\nCafé\n").encode("utf-16-le")
    assert whole(data, encoding="utf-16-le") == "<!-- message1 -->\n\n# Thé\n\nCafé\n"


def test_named_encoding_holds_for_each_message():
    data = POSTMARK + "Subject: Да\nContent-Type: text/plain; charset=utf-8\n\nНет\n".encode("koi8-r")
    assert whole(data, encoding="koi8-r") == "<!-- message1 -->\n\n# Да\n\nНет\n"
