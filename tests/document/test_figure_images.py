import io
import json
import os
import re
from pathlib import Path
from urllib.parse import unquote

import pytest
from PIL import Image

import unabridged
from unabridged import LimitError, Limits, UnsupportedError, UsageError
from unabridged.cli import main
from unabridged.document.images import displayable
from unabridged.document.inert_svg import inert_svg
from unabridged.model import Crop

from builders import vector
from builders.figures import color_of, img, page, swatch
from builders.package import zip_of
from builders.pdf import Pdf, box, draw, text

SVG = '<svg xmlns="http://www.w3.org/2000/svg">{}</svg>'


@pytest.fixture
def read(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def read(data, *flags):
        Path("input").write_bytes(data)
        return main(["read", "input", *flags]), *capsys.readouterr()

    return read


def links(markdown):
    return [unquote(link) for link in re.findall(r"^!\[.*\]\((.*)\)$", markdown, re.MULTILINE)]


def pages_with_pictures(count):
    file = Pdf()
    file.image("Red", bytes([255, 0, 0]) * 2500, 50, 50, space="DeviceRGB")
    for number in range(count):
        file.page(text(f"The depot moved {number} pallets in July.") + draw("Red", 50, 300, 100, 100) * (number % 2))
    return file.build()


@pytest.mark.parametrize(
    ("format", "mode", "given"),
    [
        ("PNG", "RGB", "PNG"),
        ("GIF", "P", "GIF"),
        ("BMP", "RGB", "PNG"),
        ("TIFF", "CMYK", "PNG"),
        ("JPEG", "CMYK", "JPEG"),
    ],
)
def test_image_is_of_a_kind_that_any_program_shows(format, mode, given):
    stored = swatch("red", format=format, mode=mode)
    [figure] = unabridged.extract(page(img(stored))).figures()
    image = figure.image()
    opened = Image.open(io.BytesIO(image.data))
    assert (opened.format, image.media_type, image.width, image.height) == (given, f"image/{given.lower()}", 120, 80)
    assert opened.mode != "CMYK"
    assert figure.read() == stored
    assert figure.image(60)[2:] == (60, 40)


def test_image_lacks_what_the_document_crops_away():
    assert displayable(swatch("red"), Crop(0.5, 0, 0, 0.25), Limits())[2:] == (60, 60)


@pytest.mark.parametrize(
    ("content", "top", "is_stored"),
    [
        (draw("Flag", 50, 300, 100, 100), "red", True),
        ("q 100 0 0 -100 50 500 cm /Flag Do Q ", "blue", False),
        (draw("Flag", 50, 300, 100, 100) + box(40, 290, 120, 30, "0 0.502 0 rg"), "green", False),
    ],
)
def test_image_of_a_pdfs_picture_is_what_the_page_shows(content, top, is_stored):
    file = Pdf()
    file.image("Flag", bytes([255, 0, 0]) * 5000 + bytes([0, 0, 255]) * 5000, 100, 100, space="DeviceRGB")
    [figure] = unabridged.extract(file.page(text("The flag of the depot.") + content).build()).figures()
    assert (color_of(figure.image().data), figure.image().data == figure.read()) == (top, is_stored)


def test_images_come_from_attachments_of_extracted_and_cached_documents():
    archive = zip_of({"a.pdf": pages_with_pictures(2), "b.html": page(img("blue")), "c.bin": os.urandom(40_000)})
    with unabridged.open(archive) as document:
        document.find("depot")
    with unabridged.open(archive) as cached:
        assert cached.session.is_cached
        for document in (cached, unabridged.extract(archive)):
            found = [(figure.address, color_of(figure.image().data)) for figure in list(document.figures())]
            assert found == [("a.pdf/p2+1", "red"), ("b.html/body+1", "blue")]


def test_figure_without_an_image_says_why():
    body = '<img src="linked.png" alt="Map">', img(b"no picture"), img("red")
    with unabridged.open(page(*body), limits=Limits(pixels=100)) as document:
        figures = list(document.figures())
        for figure, error in zip(figures, (UnsupportedError, UnsupportedError, LimitError), strict=True):
            with pytest.raises(error):
                figure.image()
    with pytest.raises(UsageError, match="closed"):
        figures[2].image()


def test_figures_are_written_once_and_linked(read):
    status, out, _ = read(page(img("red", "Sales"), img("blue"), img("red")), "--images", "art")
    first, second, third = links(out)
    assert status == 0
    assert re.search(r"^!\[picture: Sales\]\(art/body-1-[0-9a-f]{12}\.png\)$", out, re.MULTILINE)
    assert [color_of(Path(link).read_bytes()) for link in (first, second)] == ["red", "blue"]
    assert (third, len(os.listdir("art"))) == (first, 2)


def test_links_lead_from_the_output_and_stay_links(read):
    os.mkdir("out")
    read(page(img("red", "a](x) [b")), "--images", "my (1) <art>#", "-o", "out/page.md")
    markdown = Path("out/page.md").read_text()
    assert r"![picture: a\]\(x) \[b](../my%20%281%29%20%3Cart%3E%23/body-1-" in markdown
    assert Path("out", *links(markdown)).is_file()


def test_json_and_chunks_name_the_files(read):
    file = json.loads(read(page(img("red")), "--images", "my art", "--json")[1])["parts"][0]["blocks"][1]["file"]
    assert color_of(Path(file).read_bytes()) == "red"
    assert links(json.loads(read(page(img("red")), "--images", "my art", "--chunks")[1])["text"]) == [file]


def test_window_writes_only_what_it_shows_though_the_document_is_cached(read):
    data = page(img("red"), *["<p>More of the report.</p>"] * 2000, "<h1>Annex</h1>", img("blue"))
    with unabridged.open(data) as document:
        document.find("report")
    [link] = links(read(data, "--images", "art", "--at", "#annex")[1])
    assert (color_of(Path(link).read_bytes()), len(os.listdir("art"))) == ("blue", 1)


def test_documents_share_a_folder(read):
    found = [links(read(page(*body), "--images", "art")[1]) for body in ([img("red")], [img("blue"), img("red")])]
    assert [color_of(Path(link).read_bytes()) for link in found[0] + found[1]] == ["red", "blue", "red"]
    assert len(os.listdir("art")) == 2


def test_jobs_write_the_same(read):
    alone = read(pages_with_pictures(12), "--images", "art")[1]
    assert len(links(alone)) == 6
    assert read(pages_with_pictures(12), "--images", "art", "--jobs", "2")[1] == alone


def test_name_and_suffix_are_not_the_documents(read):
    data = zip_of({"../../Évil name.html": page(img(swatch("red", format="GIF"), media_type="image/x-sh"))})
    [link] = links(read(data, "--images", "art")[1])
    assert re.fullmatch(r"art/vil-name-html-body-1-[0-9a-f]{12}\.gif", link)


@pytest.mark.parametrize("plant", [lambda path: path.write_text("mine"), lambda path: path.symlink_to("../target")])
def test_nothing_in_the_folder_is_followed_or_overwritten(read, plant):
    [taken] = map(Path, links(read(page(img("red")), "--images", "art")[1]))
    taken.unlink()
    plant(taken)
    [link] = links(read(page(img("red")), "--images", "art")[1])
    assert link == f"art/{taken.stem}-1.png"
    assert not os.path.exists("target")
    assert taken.is_symlink() or taken.read_text() == "mine"


def test_figure_that_cannot_be_written_costs_itself_alone(read):
    status, out, err = read(page(img(b"<html><script>x()</script>", "Odd"), img("blue")), "--images", "art")
    assert (status, len(links(out)), len(os.listdir("art"))) == (0, 1, 1)
    assert "\n[picture: Odd]\n" in out
    assert "note: no image was written for body+1: this image is damaged, or of a kind" in err


def test_folder_that_cannot_be_made_is_refused(read):
    status, out, err = read(page(img("red")), "--images", "input/art")
    assert (status, out) == (2, "")
    assert err.startswith("unabridged: can't write images to input/art")


def test_metafile_is_written_as_its_bitmap_only_if_it_draws_nothing_else(read):
    bitmap = vector.bitmap(Image.new("RGB", (120, 80), "red"), 0, 0, 120, 80)
    wrapper, drawing = vector.emf(bitmap), vector.emf(bitmap, vector.filled(0, 10, 10, 60, 60))
    first, second = map(Path, links(read(page(img(wrapper), img(drawing)), "--images", "art")[1]))
    assert (first.suffix, color_of(first.read_bytes())) == (".png", "red")
    assert (second.suffix, second.read_bytes()) == (".emf", drawing)


def test_svg_is_written_without_its_script(read):
    drawing = SVG.format('<script>x()</script><rect width="9" onclick="x()"/>').encode()
    [link] = links(read(page(img(drawing, media_type="image/svg+xml")), "--images", "art")[1])
    assert (Path(link).suffix, Path(link).read_text()) == (".svg", SVG.format('<rect width="9"/>'))


@pytest.mark.parametrize(
    ("content", "left"),
    [
        ('<a href="javascript:x()"><path d="M0 0"/></a>', '<g><path d="M0 0"/></g>'),
        ('<foreignObject><p xmlns="http://www.w3.org/1999/xhtml">x</p></foreignObject><g/>', "<g/>"),
        ('<use href="other.svg#a"><set attributeName="href" to="b"/></use><use href="#a"/>', '<use/><use href="#a"/>'),
        ('<style>@import "a.css";</style><style>g{fill:red}</style>', "<style>g{fill:red}</style>"),
        (r'<g fill="url(a.svg)" style="fill:\75rl(a.svg)" mask="url(#m)"/>', '<g mask="url(#m)"/>'),
        ('<image href="data:image/svg+xml,x"/><?xml-stylesheet href="a.xsl"?>', "<image/>"),
    ],
)
def test_svg_keeps_only_what_draws(content, left):
    assert inert_svg(SVG.format(content).encode(), Limits()).decode() == SVG.format(left)


@pytest.mark.parametrize(
    ("body", "captions"),
    [
        ("* | Figure 1: Sales | * | Fig. 2. Costs", ["Figure 1: Sales", "Fig. 2. Costs"]),
        ("Figure 1: Sales | * | Figure 2 Costs | *", ["Figure 1: Sales", "Figure 2 Costs"]),
        ("* | Figure 1: Sales | *", ["Figure 1: Sales", ""]),
        ("* | Figure 2.1 shows the sales. | * | Table 1: Costs", ["", ""]),
    ],
)
def test_picture_takes_the_caption_beside_it(body, captions):
    blocks = [img("red") if piece == "*" else f"<p>{piece}</p>" for piece in body.split(" | ")]
    document = unabridged.extract(page(*blocks))
    assert [figure.caption for figure in document.figures()] == captions
    assert document.markdown().count("[figure]") == sum(map(bool, captions))
    assert document.coverage.status == "complete"
