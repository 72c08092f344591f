import io
import zipfile

import pytest

import unabridged
from unabridged.chunks.title import stored_title

from builders.pdf import Pdf, lines, pdf, text


def chunks(data, name, max_tokens=512):
    with unabridged.open(data, name=name) as document:
        return document.chunks(max_tokens)


@pytest.mark.parametrize(
    ("source", "name", "title"),
    [
        ("<title>Lease of 2026</title><h1>Parties</h1><p>Two.</p><h1>Rent</h1><p>Ten.</p>", "a.html", "Lease of 2026"),
        ("<title>Untitled Document</title><h1>Lease</h1><h2>Rent</h2><p>Ten.</p>", "a.html", "Lease"),
        ("<p><img src='logo.png'></p><h1>Lease</h1><p>Ten.</p>", "a.html", "Lease"),
        ("<p>Dear tenant,</p><h1>Rent</h1><p>Ten.</p>", "a.html", None),
        ("# Lease\n\nTwo.\n\n## Rent\n\nTen.\n", "a.md", "Lease"),
        ("item,cost\nrent,10\n", "a.csv", None),
        ("Subject: Your lease\nFrom: a@example.org\n\nHello.\n", "a.eml", "Your lease"),
    ],
)
def test_every_chunk_has_the_title(source, name, title):
    assert {chunk.to_dict()["metadata"]["title"] for chunk in chunks(source.encode(), name)} == {title}


def test_an_archive_does_not_take_the_title_of_its_first_member():
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("a.md", "# Lease\n\nTen.\n")
    assert {chunk.metadata.title for chunk in chunks(data.getvalue(), "a.zip")} == {None}


@pytest.mark.parametrize(
    "title",
    ["PowerPoint Presentation", "Présentation PowerPoint", "Slide 1", "Microsoft Word - Lease", "my lease.docx"],
)
def test_a_stand_in_is_no_title(title):
    assert stored_title({"title": title}) is None


@pytest.mark.parametrize("title", ["Document 6.1", "Learning Node.js", "Title deeds", "Slide rules"])
def test_a_title_that_looks_like_a_stand_in_stays(title):
    assert stored_title({"title": title}) == title


def test_each_block_has_its_box_on_its_page():
    [chunk] = chunks(pdf(text("Rent is due.", y=100) + text("Pay by bank.", y=300), text("Signed.", x=80)), "a.pdf")
    boxes = chunk.to_dict()["metadata"]["boxes"]
    assert [(box["page"], round(box["left"]), round(box["right"])) for box in boxes] == [
        (1, 50, 122),
        (1, 50, 122),
        (2, 80, 122),
    ]
    assert all(box["top"] < baseline < box["bottom"] for box, baseline in zip(boxes, [100, 300, 100], strict=True))


@pytest.mark.parametrize("rotation", [0, 90])
def test_the_box_of_a_cut_table_holds_only_the_rows_of_its_chunk(rotation):
    rows = [f"Depot {number:02}      {100 + number}      {200 + number}" for number in range(30)]
    file = Pdf()
    file.page(lines("Name          Sent     Lost", *rows, pitch=20), f"/Rotate {rotation}")
    found = chunks(file.build(), "a.pdf", 120)
    assert len(found) > 2
    for chunk in found:
        [box] = chunk.metadata.boxes
        top, bottom = (800 - box.right, 800 - box.left) if rotation else (box.top, box.bottom)
        inside = [number for number in range(30) if top < 120 + 20 * number < bottom]
        assert inside == [number for number in range(30) if f"Depot {number:02}" in chunk.text]


def test_a_format_without_pages_has_no_boxes():
    assert [chunk.metadata.boxes for chunk in chunks(b"<p>Ten.</p>", "a.html")] == [()]
