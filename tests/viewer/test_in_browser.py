import io
import zipfile

import pytest
from PIL import Image

from unabridged.cli import main

from builders.browser import chromium, needs_chromium
from builders.docx import docx, p
from builders.pdf import Pdf, draw, pdf, text

pytestmark = needs_chromium

HOSTILE = "\"'></p></title></script><script>window.ran=1</script><img src=absent.png onerror=window.ran=1>"


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def show(browser, tmp_path):
    """Opens the page of a source. No page may ask for anything but itself, or log an error."""
    context = browser.new_context(offline=True, viewport={"width": 1200, "height": 700})
    context.set_default_timeout(20_000)
    output, requests, errors = tmp_path / "page.html", [], []

    def show(data, given=None, *, name="source", fragment=""):
        (tmp_path / name).write_bytes(data)
        (tmp_path / "given.md").write_text(given or "", encoding="utf-8")
        files = [str(tmp_path / name)] + [str(tmp_path / "given.md")] * (given is not None)
        assert main(["view", *files, "-o", str(output), "--ocr", "off"]) == 0
        page = context.new_page()
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", errors.append)
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.goto(output.as_uri() + fragment)
        return page

    yield show
    context.close()
    assert {url.partition("#")[0] for url in requests if not url.startswith("data:image/webp")} == {output.as_uri()}
    assert errors == []


def with_scans():
    file = Pdf()
    file.scan("Scan")
    file.page(text("The tide turns at noon.") + text("Boats leave at one.", y=300))
    return file.page(draw("Scan")).page(text("The quay shuts at six.")).page(draw("Scan")).build()


def fragment(page):
    return page.evaluate("decodeURIComponent(location.hash.slice(1))")


def after(page, keys):
    return [page.keyboard.press(key) or fragment(page) for key in keys]


def test_hostile_text_names_links_and_pictures_stay_text(show):
    escaped = HOSTILE.replace("<", "&lt;").replace('"', "&quot;")
    picture = "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' onload='window.ran=1'/%3E"
    web_page = f"""<!doctype html><h1>{escaped}</h1><p><a href="javascript:window.ran=1">link</a>
        <img src="{picture}" alt="{escaped}"><img src="absent.png" alt="far"></p>
        <table><caption>{escaped}</caption><tr><td>{escaped}<td>b</table><pre>{escaped}</pre>"""
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as members:
        members.writestr(f"{HOSTILE}.html", web_page)
        members.writestr("word.docx", docx(p(" " + HOSTILE)))
    for given in (None, HOSTILE + " 4711"):
        page = show(archive.getvalue(), given, name="a&amp;'b.zip")
        after(page, "jjn]")
        assert page.title() == "a&amp;'b.zip · unabridged"
        assert HOSTILE in [words.strip() for words in page.locator(".source p").all_text_contents()]
        assert page.locator("script").count() == 1
        assert page.locator("[onerror], [onload], main a, img, a:not([href^='#'])").count() == 0
        assert page.evaluate("window.ran") is None


def test_policy_stops_markup_and_pictures_that_are_not_the_page_s_own(show, tmp_path):
    page = show(docx(p("Plain words.")))
    output = tmp_path / "page.html"
    Image.new("L", (4, 4)).save(tmp_path / "near.png")
    added = '<main><script>window.ran=1</script><img src="near.png">'
    output.write_text(output.read_text("utf-8").replace("<main>", added), "utf-8")
    other = page.context.new_page()
    other.goto(output.as_uri())
    assert other.evaluate("[window.ran, document.images[0].naturalWidth]") == [None, 0]


def test_keys_step_through_blocks_parts_and_losses(show):
    page = show(with_scans())
    assert after(page, "jjk") == ["p1", "p1+1", "p1"]
    assert after(page, "]][") == ["p2", "p3", "p2"]
    assert [address[:2] for address in after(page, "nnnp")] == ["p2", "p4", "p4", "p2"]
    assert page.locator("output").inner_text() == "loss 1 of 2"
    assert page.locator(":focus").inner_text().startswith("Not read scanned page")
    assert page.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
    page.get_by_label("Next loss").click()
    assert page.locator("nav [aria-current] .name").inner_text() == "p4"


def test_box_and_text_choose_each_other(show):
    page = show(with_scans())
    page.locator('rect[data-at="p1+1"]').click()
    assert (fragment(page), page.locator(".current .lines").inner_text()) == ("p1+1", "Boats leave at one.")
    page.get_by_text("The tide turns at noon.").click()
    assert (fragment(page), page.locator("rect.chosen").get_attribute("data-at")) == ("p1", "p1")
    assert page.evaluate("document.images[0].decode().then(() => document.images[0].naturalHeight)") == 1600


def test_fragment_and_list_of_parts_bring_a_far_place_into_sight(show):
    in_sight = "(top => top > 0 && top < innerHeight)(document.activeElement.getBoundingClientRect().top)"
    pages = (text(f"Berth {'ab' * n}.", y=300) + text("Fee due.", y=400) for n in range(12))
    page = show(pdf(*pages), fragment="#p11+1")
    page.wait_for_function("() => " + in_sight)
    assert page.locator(":focus").get_attribute("data-at") == "p11+1"
    page.locator("nav a").nth(2).click()
    page.wait_for_function("() => document.activeElement.dataset.at == 'p3' && " + in_sight)


def test_dark_scheme_is_followed(show):
    page = show(docx(p("Plain words.")))
    paper = "getComputedStyle(document.body).backgroundColor"
    assert page.evaluate(paper) == "rgb(255, 255, 255)"
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(paper) == "rgb(20, 24, 30)"


def test_box_at_the_foot_of_a_tall_page_comes_into_sight(show):
    lines = "".join(text(f"Berth {'ab' * n} is free.", y=40 + 24 * n, size=6) for n in range(30))
    page = show(pdf(lines, text("The end.")))
    page.set_viewport_size({"width": 1600, "height": 500})
    for _ in range(26):
        page.keyboard.press("j")
    box = "document.querySelector('rect.chosen').getBoundingClientRect()"
    page.wait_for_function(f"() => {box}.top > 80 && {box}.bottom < innerHeight")
    assert fragment(page) == "p1+25"
