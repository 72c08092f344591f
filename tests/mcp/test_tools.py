import base64
import io
import os
import re
import zipfile

import pytest
from PIL import Image

from builders import docx as word
from builders import pdf, xlsx
from builders.clients import over_stdio

HEADING = word.style("Heading1", "heading 1", paragraph='<w:outlineLvl w:val="0"/>')
RED, BLUE, WHITE = (255, 0, 0), (0, 0, 255), (255, 255, 255)


def png(colour, size=(40, 20)):
    file = io.BytesIO()
    Image.new("RGBA", size, colour).save(file, "png")
    return file.getvalue()


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("served") / "root"
    root.mkdir()
    return root


@pytest.fixture(scope="module")
def tools(root, tmp_path_factory):
    with over_stdio(root, tmp_path_factory.mktemp("cache"), "--ocr", "off") as tools:
        yield tools


def seen(tools, **arguments):
    caption, image = tools.result("view", **arguments).content
    return caption.text, Image.open(io.BytesIO(base64.b64decode(image.data)))


def test_tools_are_read_only_and_keyed_by_path(tools):
    listed = tools.portal.call(tools.client.list_tools).tools
    assert [tool.name for tool in listed] == ["open", "search", "query", "find", "read", "view"]
    assert all(tool.annotations.read_only_hint and "path" in tool.input_schema["properties"] for tool in listed)


def test_small_file_comes_back_whole_with_its_counts(tools, root):
    body = word.p("Pay in ", word.deleted("six"), word.inserted("ten"), " days.", word.r("Psst", "<w:vanish/>"))
    comment = f'<w:comment w:id="1" w:author="Ann">{word.p("Why?")}</w:comment>'
    (root / "terms.docx").write_bytes(word.docx(body, comments=comment))
    text = tools.text("open", path="terms.docx")
    assert "\n1 comment, 2 pending changes, 1 hidden item;" in text
    assert "`changes` shows it" in text
    assert "Pay in ten" in text
    assert text.endswith("<!-- end of the document -->\n")
    assert "six" in tools.text("read", path="terms.docx", changes=True)


def test_outline_of_5000_headings_is_paged(tools, root):
    body = "".join(word.p(f"Clause {n}", style="Heading1") for n in range(5000))
    (root / "long.docx").write_bytes(word.docx(body, styles=HEADING))
    text = "".join(tools.pages("open", path="long.docx"))
    assert re.findall(r"\(#clause-(\d+)", text) == [str(n) for n in range(5000)]
    assert "# Clause 4999" in tools.text("read", path="long.docx", at="#clause-4999")
    assert "past the last" in tools.error("open", path="long.docx", cursor=99999)


def test_row_of_16000_columns_fits_every_tool(tools, root):
    rows = xlsx.rows([f"h{n}" for n in range(16000)], [f"v{n}x" for n in range(16000)])
    (root / "wide.xlsx").write_bytes(xlsx.workbook(xlsx.worksheet(rows)))
    assert "32,000 cells" in tools.text("open", path="wide.xlsx")
    assert "v15999x" in tools.text("find", path="wide.xlsx", query="v15999x")
    assert len(re.findall(r"v\d+x", "".join(tools.pages("read", path="wide.xlsx")))) == 16000
    assert 8000 < len(tools.text("read", path="wide.xlsx", max_chars=10**9)) <= 20_000


def test_flags_in_a_document_are_left_alone(tools, root):
    (root / "flags.txt").write_text("use --all or --cursor x\n" * 300)
    text = "".join(tools.pages("read", path="flags.txt"))
    assert text.count("use --all or --cursor x\n") == 300
    assert "<!-- more: cursor=" in text


def test_changed_file_is_read_afresh(tools, root):
    for content in ("first", "second"):
        (root / "log.txt").write_text(content)
        assert content in tools.text("read", path="log.txt")


def test_match_in_a_table_brings_its_header(tools, root):
    (root / "stock.xlsx").write_bytes(xlsx.workbook(xlsx.worksheet(xlsx.rows(["Item", "Depot"], ["Café", "Quay"]))))
    text = tools.text("find", path="stock.xlsx", query="cafe")
    assert "1 match " in text
    assert "S!A2" in text
    assert re.search("header: .*Item.*Depot", text)


def test_no_match_says_what_was_not_searched(tools, root):
    file = pdf.Pdf()
    file.scan("Scan")
    file.page(pdf.draw("Scan"))
    (root / "scan.pdf").write_bytes(file.build())
    assert re.search("(?s)0 matches.*not searched.*p1.*scan", tools.text("find", path="scan.pdf", query="rent"))


def test_folder_is_listed_and_searched_in_pages(tools, root):
    (root / "many").mkdir()
    for n in range(210):
        (root / "many" / f"{n:03}.txt").write_text(f"needle {n}a\n\nneedle {n}b\n")
    (root / "many" / "broken.pdf").write_bytes(b"%PDF-1.7\n")
    assert len(re.findall(r"many/\d+\.txt", "".join(tools.pages("open", path="many")))) == 210
    pages = tools.pages("find", path="many", query=r"needle \d*[05][ab]", regex=True)
    assert "84 matches" in pages[0]
    assert "many/broken.pdf" in pages[0]
    assert len(pages) > 1
    assert re.findall(r"needle (\d+)b", "".join(pages))[-1] == "205"
    assert "".join(pages).count(".txt, L") == 84


@pytest.mark.skipif(os.name == "nt", reason="needs links and pipes")
def test_only_regular_files_under_the_root_are_served(tools, root):
    (root.parent / "root-secret.txt").write_text("secret")
    (root / "links").mkdir()
    (root / "links" / "file.txt").symlink_to(root.parent / "root-secret.txt")
    (root / "links" / "up").symlink_to(root.parent)
    os.mkfifo(root / "links" / "pipe")
    outside = ["../root-secret.txt", "../absent", "links/file.txt", "links/up/root-secret.txt"]
    for path in [*outside, str(root.parent / "root-secret.txt")]:
        for tool in ("open", "read", "view"):
            assert "outside the folders that are served" in tools.error(tool, path=path)
    assert "is a pipe" in tools.error("read", path="links/pipe")
    assert "0 files" in tools.text("open", path="links")
    assert "0 matches" in tools.text("find", path="links", query="secret")


@pytest.mark.parametrize(
    ("tool", "arguments", "advice"),
    [
        ("read", {"path": "absent.txt"}, "Call `open` on '.'"),
        ("read", {"path": "a\0b"}, "is no path"),
        ("read", {"path": "."}, "is a folder"),
        ("read", {"path": "a.txt", "at": "x" * 20_000}, "The parts are 'body'"),
        ("find", {"path": "a.txt", "query": "(", "regex": True}, "regular expression"),
        ("find", {"path": "a.txt", "query": "a", "cursor": "x"}, "Copy it from the last line"),
        ("view", {"path": "a.txt"}, "there is no picture"),
        ("view", {"path": "a.txt", "region": [0, 0, 600, 800]}, "from 0 to 1"),
    ],
)
def test_error_says_how_to_correct_the_call(tools, root, tool, arguments, advice):
    (root / "a.txt").write_text("a")
    assert advice in tools.error(tool, **arguments)


def test_view_of_pages_regions_and_attachments(tools, root):
    pages = pdf.pdf(pdf.text("One"), "1 0 0 rg 0 400 300 400 re f\n")
    with zipfile.ZipFile(root / "bundle.zip", "w") as archive:
        archive.writestr("plan.pdf", pages)
        archive.writestr("logo.png", png(BLUE))
    caption, page = seen(tools, path="bundle.zip", at="plan.pdf/p2")
    assert caption == "bundle.zip, plan.pdf/p2, 1176×1568 pixels: page"
    assert (page.getpixel((10, 10)), page.getpixel((1100, 10))) == (RED, WHITE)
    _, corner = seen(tools, path="bundle.zip", at="plan.pdf/p2", region=[0.1, 0.1, 0.4, 0.4])
    assert corner.getcolors() == [(1176 * 1568, RED)]
    assert seen(tools, path="bundle.zip", at="logo.png")[1].getcolors() == [(800, BLUE)]


def test_view_of_an_image_file_is_bounded_and_on_white(tools, root):
    (root / "clear.png").write_bytes(png((0, 0, 0, 0), (4000, 100)))
    assert seen(tools, path="clear.png")[1].getcolors() == [(1568 * 39, WHITE)]
    Image.frombytes("RGB", (1600, 1600), os.urandom(3 * 1600**2)).save(root / "noise.bmp")
    assert len(tools.result("view", path="noise.bmp").content[1].data) <= 1_000_000


def test_view_of_a_block_is_its_part_of_the_page(tools, root):
    (root / "note.pdf").write_bytes(pdf.pdf(pdf.text("Above.") + pdf.text("Far below it.", y=400)))
    caption, image = seen(tools, path="note.pdf", at="p1+1")
    assert caption.endswith("part of the page")
    assert image.width > 2 * image.height
    assert "The whole page is 'p1'" in tools.error("view", path="note.pdf", at="p1+9")


def test_view_of_pictures_in_an_attached_document(tools, root):
    def picture(name):
        blip = f'<pic:pic><pic:blipFill><a:blip r:embed="{name}"/></pic:blipFill></pic:pic>'
        return word.p(word.run_of(word.drawing(blip, name)))

    files = {"word/red.png": png(RED), "word/blue.png": png(BLUE)}
    links = {name: ("image", f"{name}.png") for name in ("red", "blue")}
    with zipfile.ZipFile(root / "art.zip", "w") as archive:
        archive.writestr("art.docx", word.docx(picture("red") + picture("blue"), files=files, links=links))
    for colour, arguments in [(RED, {"at": "art.docx"}), (BLUE, {"picture": 2}), (BLUE, {"at": "art.docx/body+1"})]:
        assert seen(tools, path="art.zip", **arguments)[1].getcolors() == [(800, colour)]
    assert "Choose a picture from 1 to 2" in tools.error("view", path="art.zip", picture=3)


def test_listed_name_keeps_its_spaces(tools, root):
    (root / "spaced").mkdir()
    (root / "spaced" / "a  b.txt").write_text("x")
    assert tools.text("open", path="spaced").endswith("\nspaced/a  b.txt  (1 byte)\n")


def test_unknown_or_mistyped_argument_is_named(tools):
    assert "`read` has no argument 'page'. It takes: path, at," in tools.error("read", path="a.txt", page=2)
    assert tools.error("read", path="a.txt", at=2) == "`at`: Input should be a valid string."
