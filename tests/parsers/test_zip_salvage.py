"""Office files that were cut short."""

import io
import random
import zipfile

import pytest

import unabridged

from builders.docx import docx, p
from builders.pptx import deck, shape
from builders.xlsx import rows, workbook, worksheet

CAUSE = "[not read: the rest of the file: it is cut short or damaged, so that the zip's directory can't be read; "
WORDS = [f"word{random.Random(number).getrandbits(64)}" for number in range(400)]


class Pipe(io.BytesIO):
    """A writer that can't seek puts each member's size after its data."""

    def seek(self, *arguments):
        raise OSError


def repacked(data, order, buffer, method=zipfile.ZIP_DEFLATED):
    """With the members whose names hold a word of `order` first, in that order."""
    source = zipfile.ZipFile(io.BytesIO(data))
    names = sorted(source.namelist(), key=lambda name: [word not in name for word in order])
    with zipfile.ZipFile(buffer, "w", method) as target:
        for name in names:
            target.writestr(name, source.read(name))
    return buffer.getvalue()


def cut_before(data, name):
    return data[: data.index(name.encode()) - 30]


@pytest.mark.parametrize("buffer", [io.BytesIO, Pipe])
@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_STORED])
def test_word_body_is_read_as_far_as_it_goes(buffer, method):
    data = repacked(docx("".join(map(p, WORDS))), ["word/document.xml"], buffer(), method)
    document = unabridged.extract(data[: len(data) // 2])
    shown = [line for line in document.markdown().split("\n") if line.startswith("word")]
    assert 100 < len(shown) < 300
    assert shown == WORDS[: len(shown)]
    assert CAUSE in document.markdown()
    assert (document.kind, document.coverage.status) == ("docx", "shallow")


@pytest.mark.parametrize(("order", "name"), [(["workbook", "sheet1"], "Costs"), (["sheet1"], "sheet1")])
def test_intact_sheets_are_read(order, name):
    book = workbook({"Costs": worksheet(rows(["rent", 5])), "Lost": worksheet(rows(["gone"]))})
    data = repacked(book, [*order, "sheet2.xml"], io.BytesIO())
    document = unabridged.extract(cut_before(data, "xl/worksheets/sheet2.xml"))
    assert document.markdown().startswith(f"<!-- {name} -->\n\n## {name}\n\n<!-- {name}!A1:B1 -->\n\n| rent | 5 |\n")
    assert document.coverage.status == "shallow"


@pytest.mark.parametrize("order", [["presentation"], ["ppt/presentation.xml"], []])
def test_intact_slides_are_read(order):
    data = repacked(deck(shape("Kept"), shape("Gone")), [*order, "slide1", "slide2"], io.BytesIO())
    document = unabridged.extract(cut_before(data, "ppt/slide2.xml"))
    assert document.markdown().startswith("<!-- slide1 -->\n\nKept\n")
    assert document.coverage.status == "shallow"


def test_a_zip_stored_inside_a_cut_one_is_not_taken_for_it():
    host = docx(p("Host"), files={"word/inner.docx": docx(p("Guest"))})
    data = repacked(host, ["word/document.xml", "inner"], io.BytesIO(), zipfile.ZIP_STORED)
    assert unabridged.extract(data[: data.index(b"PK\5\6") + 40]).markdown().startswith("Host\n")


def test_a_cut_at_any_place_gives_a_refusal_or_a_shallow_result():
    data = workbook(worksheet(rows(*[[word] for word in WORDS[:20]])))
    for size in range(4, len(data) - 1, 7):
        try:
            document = unabridged.extract(data[:size])
        except unabridged.UnabridgedError as error:
            assert "can't handle" not in str(error)  # noqa: PT017
        else:
            assert document.coverage.status == "shallow"
            assert "can't handle" not in document.markdown()
