import unabridged
from unabridged.model import Figure, descend

from builders.mail import PNG, binary, losses, message, multipart, part, whole

TEXT = "The first car climbs to the summit at seven."


def page(html, location):
    return part(html, "text/html", f"Content-Location: {location}")


def workbook(*sheets):
    listed = "".join(
        f'<x:Name>{name}</x:Name>\n<x:WorksheetSource HRef="b_files/sheet{number}.htm"/>'
        for number, name in enumerate(["In &amp; out", "Stock"], 1)
    )
    root = page(f"<!--[if gte mso 9]><xml>{listed}</xml><![endif]--><noframes>No frames</noframes>", "file:///C:/b.htm")
    pages = [page(html, f"file:///C:/b_files/{name}.htm") for name, html in [*sheets, ("tabstrip", "<a>Stock</a>")]]
    return message(multipart("related", root, *pages))


def test_page_with_a_stored_picture_and_a_frame():
    data = message(
        multipart(
            "related",
            page(f'<p>{TEXT}<p><img src="../img/a%20b.png" alt="Car">', "https://example.org/hill/index.html"),
            part("p { color: red }", "text/css", "Content-Location: https://example.org/site.css"),
            binary(PNG, "image/png", "Content-Location: https://example.org/img/a%20b.png"),
            page("<p>Fares", "https://example.org/fares"),
        )
    )
    assert whole(data) == (
        f"{TEXT}\n\n[picture: Car]\n\n<!-- frame1 -->\n\n[frame: https://example.org/fares]\n\nFares\n"
    )
    blocks = descend(unabridged.extract(data).parts[0].blocks())
    assert [block.read() for block in blocks if isinstance(block, Figure)] == [PNG]


def test_word_page_has_its_margins():
    pages = page(f"<p>{TEXT}", "file:///C:/a.htm"), page("<p>Draft", "file:///C:/a_files/header.htm")
    assert whole(message(multipart("related", *pages))) == f"{TEXT}\n\n> **Headers and footers:** Draft\n"


def test_excel_page_has_every_sheet_in_order():
    assert whole(workbook(("sheet2", "<p>Nine"), ("sheet1", "<p>Four"))) == (
        "<!-- In & out -->\n\n## In & out\n\nFour\n\n<!-- Stock -->\n\n## Stock\n\nNine\n"
    )


def test_missing_sheet_is_a_loss():
    document = unabridged.extract(workbook(("sheet1", "<p>Four")))
    assert (document.coverage.status, losses(document)) == ("shallow", ["sheet"])
