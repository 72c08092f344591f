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
