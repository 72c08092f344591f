import json
import random
import re
import subprocess
import sys
import zipfile
from types import SimpleNamespace

import pytest

import unabridged
from unabridged.chunks import chunks_of, estimate_tokens
from unabridged.chunks.packing import Budget, packed
from unabridged.chunks.segments import segments_of
from unabridged.coverage.ledger import Status
from unabridged.errors import UsageError
from unabridged.model import Heading, Paragraph, PartKind
from unabridged.render.view import View

from builders.model import FakePart


def words(text):
    return text.split()


def chunks(source, max_tokens=512, name="a.html", tokenizer=words, **view):
    with unabridged.open(source.encode(), name=name) as document:
        return document.chunks(max_tokens, tokenizer=tokenizer, **view)


def texts(*arguments, **options):
    return [chunk.text for chunk in chunks(*arguments, **options)]


def test_sections_are_cut_apart_and_headings_stay_with_their_text():
    found = chunks("<h1>Deal</h1><h2>Price</h2><p>Ten.</p><p>Net.</p><h2>Term</h2><p>A year.</p>")
    assert [(c.text, c.metadata.headings, c.metadata.address, c.metadata.end_address) for c in found] == [
        ("# Deal\n\n## Price\n\nTen.\n\nNet.", ("Deal", "Price"), "#deal", "#price+2"),
        ("## Term\n\nA year.", ("Deal", "Term"), "#term", "#term+1"),
    ]


def test_a_long_paragraph_is_cut_at_sentences_and_starts_under_its_heading():
    sentence = "One two three four five six seven."
    assert texts(f"<h1>Top</h1><p>{sentence} {sentence} {sentence}</p>", 16) == [
        f"# Top\n\n{sentence}",
        f"{sentence} {sentence}",
    ]


def test_a_sheet_is_cut_between_rows_under_its_header():
    head = "|  | A | B |\n| --- | --- | --- |\n| 1 | Day | Load |\n"
    found = chunks("Day,Load\n" + "".join(f"d{n},{n}\n" for n in range(2, 7)), 45, "a.csv")
    assert [(c.text, c.metadata.end_address) for c in found] == [
        (f"## Sheet1\n\n{head}| 2 | d2 | 2 |", "Sheet1!A2"),
        (f"{head}| 3 | d3 | 3 |\n| 4 | d4 | 4 |\n| 5 | d5 | 5 |", "Sheet1!A5"),
        (f"{head}| 6 | d6 | 6 |", "Sheet1!A6"),
    ]


def test_a_table_in_a_markdown_file_repeats_its_header():
    found = texts("| a | b |\n|---|---|\n" + "| 1 | 2 |\n" * 4, 17, "a.md")
    assert found == ["| a | b |\n|---|---|\n| 1 | 2 |\n| 1 | 2 |"] * 2


@pytest.mark.parametrize(
    ("name", "frame"), [("a.md", "```py\n{}```\n"), ("a.html", '<pre><code class="language-py">{}</code></pre>')]
)
def test_a_code_fence_is_closed_and_reopened(name, frame):
    assert texts(frame.format("x = f(a, b, c, d, e)\n" * 4), 17, name) == [
        "```py\nx = f(a, b, c, d, e)\nx = f(a, b, c, d, e)\n```"
    ] * 2  # fmt: skip


def test_an_omission_lies_in_the_chunk_of_its_row():
    rows = "<tr><td>a</td><td>b</td></tr>" * 9 + '<tr><td>a</td><td><img src="x.png" alt="Map"></td></tr>'
    found = chunks(f"<table>{rows}</table>", 24)
    assert [[o.subject for o in c.metadata.omissions] for c in found] == [[]] * (len(found) - 1) + [["picture"]]
    assert len(found) > 1


def random_page(seed):
    chance, numbers = random.Random(seed), iter(range(10**6))

    def run(most):
        return " ".join(f"W{next(numbers)}x" + chance.choice(["", "", "."]) for _ in range(chance.randint(1, most)))

    def lines(form, most):
        return "".join(form.format(run(most), run(2)) for _ in range(chance.randint(1, 20)))

    makers = [
        lambda: "<h{0}>{1}</h{0}>".format(chance.randint(1, 3), run(4)),
        lambda: f"<p>{run(chance.choice([5, 300]))}</p>",
        lambda: f"<ul>{lines('<li>{} {}</li>', 9)}</ul>",
        lambda: f"<table><tr><th>k</th><th>v</th></tr>{lines('<tr><td>{}</td><td>{}</td></tr>', 30)}</table>",
        lambda: "<pre>" + lines("{}\n{}\n", 30) + "</pre>",
        lambda: "<blockquote><pre>" + lines("{}\n{}\n", 5) + "</pre></blockquote>",
        lambda: f"<p>{'語' * chance.randint(1, 300)}</p>",
    ]
    return "".join(chance.choice(makers)() for _ in range(25)).encode()


TOKENIZERS = [estimate_tokens, len, lambda t: len(t.split()) + 2, lambda t: len(t) // 4, lambda t: len(t) ** 2 // 900]


@pytest.mark.parametrize("seed", range(30))
def test_all_chunks_give_the_content_once_within_the_budget(seed):
    count, budget = TOKENIZERS[seed % 5], random.Random(seed).choice([40, 100, 512])
    document = unabridged.extract(random_page(seed), name="a.html")
    found = document.chunks(budget, tokenizer=count)

    def content(text):
        return re.findall(r"[Wx\d語]", text)

    passages = packed(segments_of(document.session, View()), Budget(budget, count))
    own = [chunk.text[len(passage.opener.strip()) :] for chunk, passage in zip(found, passages, strict=True)]
    assert content("".join(own)) == content(document.markdown())
    assert all(chunk.text and count(chunk.text) == chunk.metadata.tokens <= budget for chunk in found)
    assert all(chunk.text.count("```") % 2 == 0 for chunk in found)
    assert len({chunk.id for chunk in found}) == len(found)
    assert list(document.iter_chunks(budget, tokenizer=count)) == found
    for chunk in found[::7]:
        assert document.window(at=chunk.metadata.address).start == chunk.metadata.address


def test_ids_outlive_a_new_name_and_a_row_put_in_above():
    rows = [f"item {n},{n * 7}\n" for n in range(2000)]
    before = {chunk.id for chunk in chunks("".join(rows), 200, "a.csv")}
    after = {chunk.id for chunk in chunks("".join([*rows[:5], "new,1\n", *rows[5:]]), 200, "b.csv")}
    assert len(before) > 80
    assert len(before - after) <= 3


def test_the_tokenizer_sees_each_character_a_few_times_only():
    seen = []
    chunks("word " * 50_000, 64, "a.txt", lambda text: seen.append(len(text)) or len(text) // 4)
    assert sum(seen) < 5 * 250_000


@pytest.mark.parametrize(
    ("max_tokens", "tokenizer", "message"),
    [(0, None, "16 or more"), (64, lambda t: {"input_ids": []}, "gave a dict"), (64, int, "tokenizer failed")],
)
def test_a_wrong_budget_or_tokenizer_is_named(max_tokens, tokenizer, message):
    with pytest.raises(UsageError, match=message):
        chunks("<p>Text</p>", max_tokens, tokenizer=tokenizer)


@pytest.mark.parametrize(
    ("text", "tokens"), [("", 0), ("Pay in time.", 4), ("支払期限は三十日", 11), ("1,234,567.89", 7)]
)
def test_the_estimate(text, tokens):
    assert estimate_tokens(text) == tokens


def test_the_command_writes_json_lines_with_a_settled_coverage(tmp_path):
    (path := tmp_path / "a.md").write_text("# A\n\nOne.\n\n# B\n\nTwo.\n")
    command = [sys.executable, "-m", "unabridged", "read", path, "--chunks"]
    lines = list(map(json.loads, subprocess.run(command, capture_output=True, check=True).stdout.splitlines()))
    assert lines == [chunk.to_dict() for chunk in unabridged.extract(path).chunks()]
    assert [(line["text"], line["metadata"]["address"], line["metadata"]["coverage"]) for line in lines] == [
        ("# A\n\nOne.", "L1", "complete"),
        ("# B\n\nTwo.", "L5", "complete"),
    ]


def test_recognised_text_carries_its_page_and_lowest_confidence():
    pages = [
        FakePart("p1", [Heading("Terms")], PartKind.PAGE),
        FakePart("p2", [Paragraph("Pay", ocr=0.9), Paragraph("soon", ocr=0.7)], PartKind.PAGE),
    ]
    coverage = SimpleNamespace(status=Status.PROVISIONAL, empty=False)
    scan = SimpleNamespace(
        name="a.pdf",
        kind="pdf",
        sha256="0",
        metadata={},
        parts=pages,
        closing=list,
        finish=lambda: coverage,
    )
    [chunk] = chunks_of(scan, 512, None, View())
    found = chunk.metadata
    assert chunk.text == "# Terms\n\nPay\n\nsoon"
    assert (found.page, found.end_page, found.origin, found.confidence) == (1, 2, "ocr", 0.7)


def test_attachments_are_cut_apart(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("one.txt", "Same words.\n")
        archive.writestr("two.txt", "Same words.\n")
    first, second = unabridged.extract(tmp_path / "a.zip").chunks()
    assert (first.metadata.address, second.metadata.address) == ("one.txt/L1", "two.txt/L1")
    assert second.id == first.id + "-1"
