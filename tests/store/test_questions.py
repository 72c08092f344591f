import json

import pytest

import unabridged
from unabridged.cli import main
from unabridged.errors import UsageError
from unabridged.ingest import ingest
from unabridged.store import Status, Store, search
from unabridged.store.records import FileRecord

from builders.credentials import zipped
from builders.pdf import lines, pdf, text
from builders.stores import put

ENGLISH = "The liability of the carrier is capped."
GERMAN = "Die Häuser und der Hof sind nicht in den Verträgen."


def paths(store, question, **choices):
    return [hit.path for hit in store.search(question, **choices).matches]


def ingested(tmp_path, files):
    for name, content in files.items():
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    ingest([tmp_path / name for name in files], tmp_path / "kb", jobs=1)
    return Store.open(tmp_path / "kb")


def test_each_file_is_asked_in_its_own_language(store):
    put(store, "/en", ENGLISH)
    put(store, "/de", GERMAN)
    assert paths(store, "Is there a cap on liabilities?") == ["/en"]
    assert paths(store, "Was steht im Vertrag über das Haus?") == ["/de"]
    assert sorted(paths(store, "Vertrag caps")) == ["/de", "/en"]
    assert paths(store, "caps", every_word=True) == []


def test_a_stem_of_one_language_does_not_match_a_word_of_another(store):
    put(store, "/en", "The corn is in the barn.")
    put(store, "/de", "Die Scheune ist in der Stadt.")
    assert paths(store, "corner") == []  # its German stem is "corn"


def test_an_attachment_has_its_own_language(tmp_path):
    with ingested(tmp_path, {"a.zip": zipped({"en.txt": ENGLISH * 9, "de.txt": GERMAN})}) as store:
        assert [GERMAN in hit.text for hit in store.search("Vertrag").matches] == [True]
    assert main(["store", "verify", str(tmp_path / "kb")]) == 0


def test_a_store_of_one_file_ranks_as_the_document_does(tmp_path):
    sections = {
        "Payment": "Carriers are paid in thirty days.",
        "Carriers": "Each one is insured.",
        "Days": "The payment of a carrier is late after thirty working days.",
        "Rates": "Table 1: Payments\n\n| Zone | Rate |\n| --- | --- |\n| North | 5 |",
    } | {f"Other {number}": "Nothing of note." for number in range(9)}
    markdown = "".join(f"# {heading}\n\n{body}\n\n" for heading, body in sections.items())
    with ingested(tmp_path, {"a.md": markdown}) as store, unabridged.open(tmp_path / "a.md") as document:
        for question in ("When is the payment of carriers?", 'insured "thirty days"'):
            expected = [(hit.metadata.address, pytest.approx(hit.score)) for hit in document.search(question, limit=9)]
            assert [(hit.address, hit.score) for hit in store.search(question).matches] == expected
            assert len(expected) > 2


def test_the_shortlist_keeps_the_best_and_all_are_counted(store, monkeypatch):
    monkeypatch.setattr(search, "_SHORTLIST", 3)
    put(store, "/quoted", "due in thirty days")
    put(store, "/every", "days of pallets, thirty")
    put(store, "/pair", "pallets thirty")
    for number in range(9):
        put(store, f"/{number}", f"pallets {number}")
        put(store, f"/shallow{number}", f"pallets thirty days {number}", status=Status.SHALLOW)
    results = store.search('pallets "thirty days"', limit=3)
    assert [hit.path for hit in results.matches] == ["/quoted", "/every", "/pair"]
    assert (results.total, results.shallow) == (12, 9)


@pytest.mark.parametrize("every_word", [False, True])
def test_equal_files_match_once_for_each_path_that_the_filters_take(store, every_word):
    for path in ("/x/a.txt", "/y/a.txt", "/y/b.md"):
        put(store, path, "pallets")
    store.writer.fail(FileRecord("/x/locked"), "no permission")
    store.writer.commit()

    def found(**filters):
        results = store.search("pallets", every_word=every_word, **filters)
        return [hit.path for hit in results.matches], results.total, results.unsearched

    assert found() == (["/x/a.txt", "/y/a.txt", "/y/b.md"], 3, {Status.FAILED: 1})
    assert found(path="y/*.txt") == (["/y/a.txt"], 1, {})
    assert found(path=["*.md", "x/*"], kind="text") == (["/x/a.txt", "/y/b.md"], 2, {Status.FAILED: 1})
    assert found(kind="pdf") == ([], 0, {Status.FAILED: 1})
    with pytest.raises(UsageError, match="no kind of file"):
        found(kind="scroll")


def test_it_counts_the_current_files_that_it_cannot_see_whole(store):
    for status in (Status.PARTIAL, Status.SHALLOW, Status.FAILED):
        put(store, f"/{status}", str(status), status=status)
    put(store, "/shallow", "read again")
    assert store.search("anything").unsearched == {Status.FAILED: 1, Status.PARTIAL: 1}


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("caps on liabilities", "liability is capped"),
        ("1200", "pays 1,200"),
        ("2024", "in FY2024"),
        ("京都", "東京都に"),
    ],
)
def test_an_excerpt_shows_the_forms_that_matched(store, question, words):
    put(store, "/a", "before " * 99 + words + " after" * 99)
    assert words in store.search(question).matches[0].excerpt


def test_the_command_gives_the_headings_and_takes_the_filters(tmp_path, capsys):
    ingested(tmp_path, {"a.md": "# Terms\n\nLiability is capped.", "b.txt": "Caps are worn."}).close()

    def run(*flags):
        main(["store", "search", "caps", "--store", str(tmp_path / "kb"), *flags])
        return capsys.readouterr().out

    assert run("--kind", "md").endswith(": [under: Terms] Terms Liability is capped.\n")
    assert run("--every-word") == run("--path", "*.txt")
    assert [hit["title"] for hit in json.loads(run("--json", "--path", "a.md"))["matches"]] == ["Terms"]


def test_exported_chunks_have_the_title_and_boxes_that_the_document_gives(tmp_path, capsys):
    sample = tmp_path / "a.pdf"
    sample.write_bytes(pdf(text("Lease", size=24) + lines(*["The rent is due in the first week."] * 5, y=200)))
    ingest([sample], tmp_path / "kb", jobs=1, ocr="off")
    with unabridged.open(sample, ocr="off") as document:
        expected = [chunk.metadata.to_dict() for chunk in document.chunks()]
    assert expected[0]["title"]
    assert expected[0]["boxes"]
    for format in ("chunks", "ndjson"):
        main(["store", "export", "--store", str(tmp_path / "kb"), "--all", "--format", format])
        records = [line for line in map(json.loads, capsys.readouterr().out.splitlines()) if "text" in line]
        found = [line.get("metadata", line) for line in records]
        assert [(each["title"], each["boxes"]) for each in found] == [(e["title"], e["boxes"]) for e in expected]
