import json

import pytest
import yaml

from unabridged.ingest import backlog, retry
from unabridged.store.verify import verify

TEXT = "A café au lait costs £3, and a crème brûlée £5.\n"


@pytest.fixture
def guessed(archive):
    archive.write({"a.txt": TEXT.encode("cp1252"), "b.txt": "Sure"})
    assert "says what is in doubt in 1 file." in archive.command("ingest", "docs", "--ocr", "off")[1]
    return archive


def codes(doubts):
    return [doubt["code"] for doubt in doubts]


def test_a_doubt_reaches_every_answer(guessed):
    def lines(*command):
        return [json.loads(line) for line in guessed.command("store", *command)[1].splitlines()]

    assert guessed.outcomes() == {"a.txt": "provisional", "b.txt": "complete"}
    assert "(the encoding was guessed as " in guessed.command("store", "list")[1]
    assert guessed.command("store", "search", "lait")[1].count("[doubt: the encoding was guessed as ") == 1
    assert codes(lines("search", "lait", "--json")[0]["matches"][0]["doubts"]) == ["encoding"]
    assert [codes(chunk["metadata"]["doubts"]) for chunk in lines("export")] == [["encoding"], []]
    _, fragment, complete, *_ = lines("export", "--format", "ndjson")
    assert codes(fragment["doubts"]) == codes(complete["coverage"]["doubts"]) == ["encoding"]
    assert guessed.command("store", "verify")[0] == 0


def test_a_page_with_a_doubt_cannot_pass_as_complete(guessed):
    guessed.command("store", "export", "--format", "pages", "-o", "pages")
    [page] = guessed.kb.parent.glob("pages/a-*")
    text = page.read_text(encoding="utf-8")
    assert (codes(yaml.safe_load(text.split("---\n")[1])["extraction_doubts"]), verify(page).passes) == (
        ["encoding"],
        True,
    )
    page.write_text(text.replace("extraction: provisional", "extraction: complete"), encoding="utf-8")
    assert [found.fault for found in verify(page).faults] == [
        "its status is complete, but some of its text is in doubt"
    ]


def test_only_the_user_settles_a_guess(guessed):
    [item] = backlog("kb")
    assert (item.status, item.next, item.ready) == ("provisional", "encoding", False)
    assert item.cause.startswith("the encoding was guessed as ")
    assert (retry("kb").read, retry("kb", encoding="ascii").improved) == (0, 0)
    assert guessed.backlog() == {"a.txt": ("encoding", False)}
    assert retry("kb", encoding="cp1252").improved == 1
    assert (guessed.text("a.txt"), guessed.backlog(), guessed.ingest().read) == (TEXT, {}, 0)
