"""Nothing that a caller sees depends on whether the cache answered."""

import itertools

from hypothesis import given, settings
from hypothesis import strategies as st

import unabridged

from builders import docx, mail, pdf, xlsx
from builders.package import png, zip_of

WORDS = st.lists(st.sampled_from(["ship", "Café", "a|b", "12", "harbour " * 9, "港"]), min_size=1, max_size=4).map(
    " ".join
)
HTML = st.one_of(
    WORDS.map("<p><b>x</b> {}</p>".format),
    WORDS.map("<h2>{}</h2>".format),
    WORDS.map("<nav>{}</nav>".format),
    WORDS.map("<blockquote>{0}<img alt='{0}' src=a.png></blockquote>".format),
    WORDS.map("<ol><li>{0}<ul><li>{0}<li>{0}<ol><li>{0}</ol></ul><li>{0}</ol>".format),
    WORDS.map("<table><tr><th>A<th>B<tr><td>{0}<td>1<tr><td colspan=2>{0}</table>".format),
)
CHANGED = st.builds(lambda a, b: docx.p(docx.r(a), docx.deleted(b), docx.inserted(a)), WORDS, WORDS)
ROWS = st.lists(st.lists(st.none() | WORDS | st.integers(0, 99), max_size=6), min_size=1, max_size=25)

FILES = st.one_of(
    st.lists(HTML, min_size=1, max_size=10).map(lambda found: ("a.html", f"<html>{''.join(found)}".encode())),
    st.lists(CHANGED, min_size=1, max_size=8).map(lambda found: ("a.docx", docx.docx("".join(found)))),
    ROWS.map(lambda rows: ("a.xlsx", xlsx.workbook(xlsx.worksheet(xlsx.rows(*rows))))),
    st.lists(WORDS | WORDS.map("# {}".format), min_size=1).map(lambda lines: ("a.md", "\n\n".join(lines).encode())),
    st.just(("a.pdf", pdf.pdf(pdf.text("first ship"), "", pdf.text("last ship")))),
)
ZIPS = st.lists(FILES, min_size=1, max_size=3).map(
    lambda files: ("a.zip", zip_of({**dict(files), "dot.png": png(), "broken.docx": b"PK\x03\x04 no more"}))
)
MAILS = (FILES | ZIPS).map(
    lambda file: ("a.eml", mail.message(mail.multipart("mixed", mail.part("a ship"), mail.attached(file[1], file[0]))))
)


def windows(data, options, at, **bounds):
    """Each from a document of its own, as the command line has it."""
    found, place = [], {"at": at}
    while len(found) < (3 if at else 12):
        with unabridged.open(data, **options) as document:
            try:
                found.append(document.window(**place, **bounds))
            except unabridged.AddressError as error:
                return [str(error)]
        if not (place := {"cursor": found[-1].next})["cursor"]:
            break
    return found


def survey(data, options):
    with unabridged.open(data, **options) as document:
        return document.outline(), document.find("ship"), document.find("cafe", all=True), document.coverage.omissions


def places_in(document):
    for part in document.parts:
        if part.document:
            yield from places_in(part.document)
        within = part.address.removesuffix(part.name)
        yield from (part.address, f"{part.address}+999", f"{within}L3", f"{within}L2-7", f"{within}p2-3")
        yield from (f"{part.address}!{cells}" for cells in ("C9", "Z3", "B4:D20", "12:14") if part.kind == "sheet")
        yield from itertools.chain.from_iterable((b.address, f"{b.address}:2") for b in part.blocks())


@settings(max_examples=40)
@given(FILES | ZIPS | MAILS, st.integers(200, 600), st.booleans(), st.data())
def test_windows_cursors_outlines_and_matches_are_the_same(folder, readings, file, max_chars, everything, more):
    name, data = file
    cached, plain = ({"name": name, "ocr": "off", "cache": cache} for cache in (True, False))
    places = sorted(set(places_in(unabridged.extract(data, name=name, ocr="off"))))
    chosen = [None, *more.draw(st.lists(st.sampled_from(places), min_size=4, max_size=4))]

    def answers(options):
        bounds = {"max_chars": max_chars, "all": everything, "changes": everything}
        return survey(data, options), [windows(data, options, at, **bounds) for at in chosen]

    expected = answers(plain)
    assert survey(data, cached) == expected[0]
    readings.clear()
    assert answers(cached) == expected
    assert not readings


def test_rows_and_ranges_deep_in_a_long_sheet_are_the_same(folder):
    data = "".join(f"{row},ship {row}\n" for row in range(6000)).encode()
    cached, plain = ({"name": "a.csv", "cache": cache} for cache in (True, False))
    sheet = survey(data, cached)[0].parts[0].name
    for cells in ("A6000", "A6001", "B4097", "A1020:B1030", "B5990:B7000"):
        at = f"{sheet}!{cells}"
        assert windows(data, cached, at, max_chars=300) == windows(data, plain, at, max_chars=300)


def test_the_last_sheet_of_an_empty_workbook_ends_the_same(folder):
    data = xlsx.workbook({"A": xlsx.worksheet(), "B": xlsx.worksheet()})
    survey(data, {})
    [cached], [plain] = (windows(data, {"cache": cache}, "B") for cache in (True, False))
    assert cached == plain
    assert plain.content.endswith("[the document is empty]\n")
