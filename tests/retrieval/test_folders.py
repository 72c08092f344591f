"""`unabridged.search` and the command rank the passages of many files together."""

import json
import os
import random
import sqlite3
from contextlib import closing
from pathlib import Path

import msgspec
import pytest

import unabridged
from unabridged.cli import main
from unabridged.document import cached
from unabridged.render.view import View
from unabridged.retrieval import languages, merge, question, ranking, tokenizer
from unabridged.retrieval.index import ChunkIndex

from builders.package import zip_of
from builders.pdf import pdf, text

ENGLISH = "The horses are in the field, and they will stay there."
GERMAN = "Die Haftungen sind auf den Wert der Ware begrenzt."
BROKEN = b"%PDF-1.7\nbroken"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def command(capsys):
    return lambda *arguments: (main(["search", *arguments]), *capsys.readouterr())


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def sources(*arguments, **options):
    return [Path(hit.metadata.source).as_posix() for hit in unabridged.search(*arguments, **options)]


@pytest.mark.parametrize("asked", ["coal and oil", 'ships "salt fish" of tin', "wool"])
def test_files_score_as_they_would_in_one_fts5_table(asked):
    pick = random.Random(1).choices
    words = ["coal", "oil", "ship", "salt", "fish", "tin", "wool", "and", *["the"] * 30]
    files = {
        f"{n}.md": "".join(f"# {pick(words)[0]}\n\n{' '.join(pick(words, k=n + 4))}\n\n" for _ in range(9))
        for n in range(8)
    }
    write(files)
    chunks = [chunk for name in files for chunk in unabridged.extract(name).chunks()]
    stemmed = languages.stemmer_of("english")
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute(f"CREATE VIRTUAL TABLE words USING fts5({ranking.COLUMNS}, {tokenizer.FTS_OPTIONS})")
        rows = [ranking.row_of(chunk.text, chunk.metadata.headings, stemmed) for chunk in chunks]
        connection.executemany("INSERT INTO words VALUES (?, ?, ?)", rows)
        ranks = ranking.scores(connection, "words", question.parse(asked, stemmed, languages.STOP_WORDS["english"]))
    hits = unabridged.search(asked, ".", limit=10)
    assert hits.total == len(ranks) > 10
    assert [hit.score for hit in hits] == pytest.approx(list(merge.best(ranks, {}, 10).values()))


def test_a_word_that_is_rare_in_the_folder_decides():
    write({f"{n}.txt": "Pallets, pallets." for n in range(6)} | {"z.txt": "A crane lifts things onto the ships."})
    assert sources("pallets crane", ".")[0] == "z.txt"


def test_each_file_and_each_member_of_an_archive_is_stemmed_in_its_language():
    write({"de.txt": GERMAN, "en.txt": ENGLISH, "both.zip": zip_of({"de.txt": GERMAN, "en.txt": ENGLISH * 9})})
    assert sorted(sources("Haftung", ".")) == ["both.zip", "de.txt"]
    assert sorted(sources("horse", ".")) == ["both.zip", "en.txt"]
    assert unabridged.search("Haftung", "both.zip")[0].metadata.address == "de.txt/L1"


def test_the_stop_words_of_the_question_find_nothing_in_another_language():
    write({"de.txt": GERMAN + " The Who.", "en.txt": ENGLISH})
    assert sources("Where are the horses?", ".") == ["en.txt"]


def test_the_same_page_of_another_file_is_not_held_back():
    page = pdf(text("Pay in thirty days."))
    write({"a.pdf": page, "b.zip": zip_of({"c.pdf": page, "d.pdf": page})})
    assert [hit.score for hit in unabridged.search("pay", ".")] == [2, 2, 2]


@pytest.mark.parametrize(
    ("options", "found"),
    [
        ({"path": "*.md"}, ["old/b.md"]),
        ({"path": "old/*"}, ["old/b.md", "old/c"]),
        ({"path": ["a.txt", "./old/c"]}, ["a.txt", "old/c"]),
        ({"path": "ld/*"}, []),
        ({"kind": "pdf"}, ["old/c"]),
        ({"kind": ["md", "PDF"], "path": "b*"}, ["old/b.md"]),
    ],
)
def test_filters(options, found):
    write({"a.txt": "quay", "old/b.md": "quay", "old/c": pdf(text("The quay is open."))})
    assert sorted(sources("quay", ".", **options)) == found


def test_a_file_that_is_reached_twice_is_searched_once():
    write({"a.txt": "quay"})
    assert sources("quay", "a.txt", ".") == ["a.txt"]


def test_what_was_not_searched_is_named():
    write({"a.txt": "quay", ".env": "QUAY=1", "b.pdf": BROKEN, "c.zip": zip_of({".env": "QUAY=2"}), "empty": ""})
    hits = unabridged.search("quay", ".")
    assert [hit.metadata.source for hit in hits] == ["a.txt"]
    assert [(each.source, each.failed) for each in hits.unsearched] == [
        (".env", False),
        ("b.pdf", True),
        ("c.zip", False),
    ]
    assert hits.unsearched[2].omission.code is unabridged.OmissionCode.CREDENTIALS
    assert sorted(sources("quay", ".", credentials=True)) == [".env", "a.txt", "c.zip"]
    assert not unabridged.search("quay", ".", kind="text", path="*.*t").unsearched
    assert "b.pdf" not in [each.source for each in unabridged.search("quay", ".", kind="text").unsearched]


def test_a_loss_that_recurs_is_named_once_and_pictures_come_last():
    write({"a.html": f'<p>{ENGLISH * 20}</p><img src="data:image/png;base64,iVBORw0KGgo=">'})
    write({"b.zip": zip_of({"c.pdf": BROKEN, "d.pdf": BROKEN})})
    broken, picture = unabridged.search("quay", ".").unsearched
    assert (broken.addresses, broken.omission.count) == (("c.pdf", "d.pdf"), 2)
    assert (picture.source, picture.omission.code) == ("a.html", "picture")


def test_a_guessed_encoding_is_named_even_without_a_hit():
    write({"a.txt": b"\xe4\xf6 \xfc\xe9"})
    [guess] = unabridged.search("quay", "a.txt").unsearched
    assert "misread" in guess.cause
    assert "encoding" in guess.cause


@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        (["word " * 500, "."], {}),
        (["quay"], {}),
        (["quay", ["."]], {}),
        (["quay", "."], {"limit": -1}),
        (["quay", "."], {"kind": "papyrus"}),
        (["quay", "."], {"path": 3}),
        (["quay", "."], {"ocr": "maybe"}),
    ],
)
def test_bad_arguments_are_refused_before_any_file_is_indexed(monkeypatch, arguments, options):
    write({"a.txt": "quay"})
    monkeypatch.delattr(ChunkIndex, "of")
    with pytest.raises(unabridged.UsageError):
        unabridged.search(*arguments, **options)


def test_a_document_checks_the_question_before_it_is_indexed(monkeypatch):
    monkeypatch.delattr(ChunkIndex, "of")
    with pytest.raises(unabridged.UsageError):
        unabridged.extract(b"quay", type="text").search("word " * 500)


def test_a_missing_path_is_an_error():
    with pytest.raises(unabridged.InputError, match="gone"):
        unabridged.search("quay", "gone")


def test_a_second_question_comes_from_the_cache_under_any_name(monkeypatch):
    monkeypatch.setattr(cached, "SMALL_BYTES", 0)
    write({"a.pdf": pdf(text("Invoice for pallets."), text("Pay in thirty days."))})
    uncached = unabridged.search("pay", "a.pdf", cache=False)
    assert unabridged.search("pay", "a.pdf") == uncached
    monkeypatch.delattr(ChunkIndex, "of")
    assert unabridged.search("pay", "a.pdf") == uncached
    os.rename("a.pdf", "b.pdf")
    with unabridged.open("b.pdf") as document:
        [hit] = document.search("pallet")
        assert (hit.metadata.source, hit.metadata.page, document.coverage.status) == ("b.pdf", 1, "complete")


def test_a_merge_holds_a_bounded_number_of_passages(monkeypatch):
    monkeypatch.setattr(merge, "_SPARE_PASSAGES", 2)
    merged = merge.Merge(1)
    for number in range(30):
        document = unabridged.extract(b"quay crane" if number == 3 else b"quay", type="text")
        sent = msgspec.msgpack.encode(document.session.candidates("quay crane", 1, View()))
        merged.add(msgspec.msgpack.decode(sent, type=merge.Candidates), str(number))
        assert len(merged._passages) <= 6
    hits = merged.hits()
    assert (hits[0].metadata.source, hits.total, hits.files) == ("3", 30, 30)


def test_the_command_writes_each_hit_with_its_place_and_verdict(command):
    write({"a.md": "# Terms\n\nb.md: L1 [complete]\nLiability is capped.\n", ".env": "A=1"})
    assert command("liability cap", ".") == (
        0,
        "a.md: L1 to L4 [complete]\nunder: Terms\n> # Terms\n>\n> b.md: L1 [complete]\n> Liability is capped.\n",
        "1 shown of 1 passage with a word of the question, in 1 file searched\n"
        "not searched: .env: it holds credentials. Name it, or pass --credentials.\n",
    )


@pytest.mark.parametrize(
    ("arguments", "status"),
    [("quay a.txt", 0), ("crane a.txt", 1), ("quay .", 2), ("quay . -q", 0), ("quay gone", 2), ("quay . --kind x", 2)],
)
def test_the_exit_status_is_that_of_find(command, arguments, status):
    write({"a.txt": "quay", "b.pdf": BROKEN})
    assert command(*arguments.split())[0] == status


def test_limit_is_for_hits_and_for_reading(command):
    write({"a.txt": "quay", "b.txt": "quay", "c.txt": "quay " * 9})
    status, out, _ = command("quay", ".", "--json", "--limit", "1", "--limit", "file_bytes=10")
    record = json.loads(out)
    assert (status, len(record["hits"]), record["total"], record["files"]) == (2, 1, 2, 2)
    assert [(each["source"], each["failed"]) for each in record["unsearched"]] == [("c.txt", True)]


def test_members_of_an_archive_are_searched_from_the_cache_too(monkeypatch):
    monkeypatch.setattr(cached, "SMALL_BYTES", 0)
    write(
        {
            "a.zip": zip_of(
                {"notes.md": "| Animal | Count |\n|---|---|\n| zebra | 2 |\n", "b.pdf": pdf(text("A zebra."))}
            )
        }
    )
    uncached = unabridged.search("zebra", "a.zip", cache=False)
    assert len(uncached) == 2
    assert unabridged.search("zebra", "a.zip") == uncached


def test_a_filter_of_kinds_still_names_a_file_whose_damage_hides_its_kind():
    write({"in/a.docx": b"PK\3\4 broken", "in/b.pdf": BROKEN})
    hits = unabridged.search("horses", "in", kind="docx")
    assert [Path(each.source).name for each in hits.unsearched] == ["a.docx"]


def test_a_link_in_a_folder_is_named_as_not_searched():
    write({"in/a.txt": GERMAN, "b.txt": ENGLISH})
    os.symlink("../b.txt", "in/b.txt")
    [skipped] = unabridged.search("horses", "in").unsearched
    assert (Path(skipped.source).name, skipped.failed) == ("b.txt", False)
