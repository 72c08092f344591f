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


def test_stored_style_sheets_apply():
    links = '<link rel=stylesheet href="cid:css-1@blink"><link rel=stylesheet href="../css/a.css">'
    data = message(
        multipart(
            "related",
            page(f"{links}<p><u>900</u>750<p class=b>Soon", "https://example.org/hill/index.html"),
            part("u { text-decoration: line-through }", "text/css", "Content-Location: cid:css-1@blink"),
            part("@import 'b.css';", "text/css", "Content-Location: https://example.org/css/a.css"),
            part(".b { display: none }", "text/css", "Content-Location: https://example.org/css/b.css"),
        )
    )
    assert whole(data) == "~~900~~ 750\n\n[hidden: Soon]\n"


def test_every_stored_part_is_read_or_named():
    def stored(data, name, media_type="application/octet-stream"):
        return binary(data, media_type, f"Content-Location: https://example.org/{name}")

    parts = [
        page(f"<p>{TEXT}", "https://example.org/"),
        stored(b"Fares rise in May.", "fares.txt?v=2"),
        stored(PNG, "ground.png"),
        stored(b"wOF2 and so on", "face"),
        stored(b"go()", "app.js"),
        stored(b"p {}", "a.css", "text/css"),
    ]
    document = unabridged.extract(message(multipart("related", *parts)))
    assert (document.coverage.status, [one.name for one in document.parts]) == ("complete", ["body", "fares.txt"])
    assert "Fares rise in May." in document.markdown()
    named = {one.subject: one.size for one in document.coverage.omissions}
    assert named == {"picture": len(PNG), "style sheet": 4, "script": 4, "font": 14}


def test_stored_part_that_nothing_reads_is_a_loss():
    for name in ("oledata.mso", "model.bin"):
        unknown = binary(bytes(range(256)), "application/octet-stream", f"Content-Location: file:///C:/a_files/{name}")
        document = unabridged.extract(message(multipart("related", page(f"<p>{TEXT}", "file:///C:/a.htm"), unknown)))
        assert document.coverage.status != "complete"
        assert len(losses(document)) == 1


def test_picture_that_an_earlier_page_shows_is_counted_once():
    parts = page(f"<p>{TEXT}<img src=a.png>", "https://example.org/"), page("<p>Fares", "https://example.org/fares")
    picture = binary(PNG, "image/png", "Content-Location: https://example.org/a.png")
    [omission] = unabridged.extract(message(multipart("related", *parts, picture))).coverage.omissions
    assert (omission.subject, omission.count) == ("picture", 1)


def test_guessed_encoding_of_a_page_is_a_doubt():
    text = "<p>Le café à côté du funiculaire ouvre à sept heures, été comme hiver.".encode("cp1252")
    pages = [binary(text, "text/html", f"Content-Location: file:///C:/{name}") for name in ("a.htm", "a/header.htm")]
    coverage = unabridged.extract(message(multipart("related", *pages))).coverage
    assert (coverage.status, [doubt.code for doubt in coverage.doubts]) == ("provisional", ["encoding"] * 2)
