"""The census of an OpenDocument file: all the text in its XML, less the elements that are named here."""

from collections.abc import Callable, Collection, Iterable, Iterator
from copy import deepcopy
from functools import partial

from lxml import etree

from unabridged.coverage.census import Census
from unabridged.coverage.tally import Tally, of_points, of_text, total
from unabridged.errors import DamagedError
from unabridged.parsers import odf
from unabridged.parsers.odf import CONTENT, DRAW, FORM, HREF, OFFICE, SHOW, STYLE, TABLE, TEXT, OpenDocument, text_trees
from unabridged.parsers.odf_divisions import ROW, Division, Divisions, pages, sheets
from unabridged.parsers.xml import Element, local_name
from unabridged.source import Source

_INDEPENDENCE = (
    "The census counts all text in the XML, with no knowledge of styles, lists or shapes. "
    "It shares the zip library, the XML parser and the search for sheets and pages with the reader."
)
_NOT_CONTENT = (
    *(TEXT + name for name in ("number", "note-citation", "ruby-text", "script", "sender-initials")),
    *(f"{TEXT}{name}-source" for name in ("table-of-content", "illustration-index", "table-index", "object-index")),
    *(f"{TEXT}{name}-source" for name in ("user-index", "alphabetical-index", "bibliography")),
    *(OFFICE + name for name in ("binary-data", "change-info", "forms", "document")),
    *(odf.SVG + "*", odf.DC + "*", odf.META + "*", odf.LOEXT + "sender-initials", TABLE + "title", TABLE + "desc"),
    "{*}math",
)
_PRINT_FIELDS = [
    TEXT + name for name in ("page-number", "page-count", "date", "time", "file-name", "title", "sheet-name")
]
#: In a sheet their labels stand in cells, whose letters are not counted.
_SWITCHES = (FORM + "checkbox", FORM + "radio")
_NOTE, _COMMENT = TEXT + "note", OFFICE + "annotation"


def _xpath(path: str) -> etree.XPath:
    prefixes = {"office": OFFICE, "text": TEXT, "table": TABLE, "draw": DRAW, "form": FORM, "style": STYLE}
    return etree.XPath(path, namespaces={key: uri[1:-1] for key, uri in prefixes.items()}, smart_strings=False)


_ATTRIBUTE_TEXT = _xpath(
    ".//text:hidden-text[not(text())]/@text:string-value"
    " | .//form:*[@form:id or @xml:id][not(self::form:password)]"
    "/@*[local-name()='label' or local-name()='current-value']"
)
_PICTURES = _xpath("count(.//draw:frame/*[1][self::draw:image])")
_SHOWN_MATH = _xpath(".//text()[not(ancestor::*[starts-with(local-name(), 'annotation')])]")
_CHART_POINTS = _xpath(".//table:table-cell[@office:value or .//text:p/text()][not(@office:value='NaN')]")
_PICTURE_FONTS = _xpath("*/style:style[*/@style:font-name[contains(., 'dings')]]/@style:name")
_FILLED = (
    "*[@office:value or @office:date-value or @office:time-value or @office:boolean-value"
    " or text:*[normalize-space(translate(., '\xa0\u3000', ''))] or normalize-space(@office:string-value)"
    " or (@table:formula and not(@office:value-type='string' or text:p))]"
)
_FILLED_CELLS = _xpath(f"count({_FILLED})")
_REPEATS = _xpath(f"*/@table:number-columns-repeated[parent::{_FILLED}]")


def survey(source: Source) -> Census:
    kind = source.shared(odf.genre)
    counters: dict[str, Callable[[], Tally]]
    if kind == "spreadsheet":
        book = source.shared(sheets)
        counters = {f"sheet{sheet.number}": partial(_count_sheet, book, sheet) for sheet in book.all}
        counters[CONTENT] = partial(_count_strays, book)
    elif kind in ("presentation", "drawing"):
        deck = source.shared(pages)
        first_uses = {page.tag.get(DRAW + "master-page-name"): page for page in reversed(deck.all)}
        unit = Tally(pages=1) if kind == "drawing" else Tally(slides=1)
        counters = {f"page{page.number}": partial(_count_page, deck, page, first_uses, unit) for page in deck.all}
        counters[CONTENT] = partial(_count_strays, deck)
    else:
        counters = {key: partial(_count_story, source, key) for key in ("body", "notes", "comments", "margins")}
    return Census(counters, _INDEPENDENCE)


def _count(file: OpenDocument, element: Element, *left_out: str, pictorial: Collection[str] = ()) -> Tally:
    """Count the text under an element, without the letters that stand for pictures in a symbol font."""
    copy = deepcopy(element)
    for span in copy.iter(TEXT + "span", TEXT + "p") if pictorial else ():
        if span.get(TEXT + "style-name") in pictorial:
            span.text = None
    etree.strip_elements(copy, *left_out, with_tail=False)
    objects = [
        found for found in copy.iter(DRAW + "object") if next(found.iterancestors(DRAW + "object"), None) is None
    ]
    tally = total(_count_object(file, found) for found in objects)
    attributes = _ATTRIBUTE_TEXT(copy)
    etree.strip_elements(copy, *_NOT_CONTENT, with_tail=False)
    text = etree.tostring(copy, method="text", encoding="unicode", with_tail=False)
    return tally + of_text(text, *attributes, tables=sum(1 for _ in copy.iter("{*}table")), images=int(_PICTURES(copy)))


def _count_object(file: OpenDocument, element: Element) -> Tally:
    member = file.member(element.get(HREF, ""))
    if (
        member
        and "opendocument." in (type := file.media_types.get(member, ""))
        and not type.endswith(("chart", "formula"))
    ):
        return Tally()  # a document of its own
    root = (
        file.tree(f"{member}/{CONTENT}").root
        if member
        else next(element.iterchildren(OFFICE + "document", "{*}math"), element)
    )
    if local_name(root) == "math":
        return of_text("".join(_SHOWN_MATH(root)))
    charts = root.iterfind(f"{OFFICE}body/{OFFICE}chart")
    return total(_count(file, c, TABLE + "table", DRAW + "object") + _count_points(c) for c in charts)


def _count_points(chart: Element) -> Tally:
    cells = _CHART_POINTS(chart)
    values = [cell.get(OFFICE + "value") or "".join(cell.xpath("*[local-name()='p']//text()")) for cell in cells]
    is_plain = not any(cell.get(TABLE + "number-columns-repeated") for cell in cells)
    return of_points(len(cells), values if is_plain else ())


def _count_story(source: Source, key: str) -> Tally:
    file, trees = source.shared(OpenDocument), source.shared(text_trees)
    root = trees.content.root
    if key == "margins":
        masters = trees.styles.root.iterfind(f"{OFFICE}master-styles/*")
        return total(_count(file, margin) for margin in _shown_margins(masters))
    bodies = root.findall(OFFICE + "body")
    if key == "body":
        pictorial = set(_PICTURE_FONTS(root))
        return total(_count(file, body, _NOTE, _COMMENT, pictorial=pictorial) for body in bodies)
    notes = (note for body in bodies for note in body.iter(_NOTE if key == "notes" else _COMMENT))
    own = (note for note in notes if next(note.iterancestors(TEXT + "deletion", DRAW + "object"), None) is None)
    return total(_count(file, note, _NOTE, _COMMENT) for note in own)


def _shown_margins(masters: Iterable[Element]) -> Iterator[Element]:
    return (margin for master in masters for margin in master if margin.get(STYLE + "display") != "false")


def _named(root: Element, holder: str, name: str | None) -> list[Element]:
    return [element for element in root.iterfind(f"{OFFICE}{holder}/*") if name and element.get(STYLE + "name") == name]


def _count_sheet(book: Divisions, sheet: Division) -> Tally:
    tally = Tally(sheets=1)
    others: list[Tally] = []
    try:
        for element in book.rows(sheet):
            if element.tag != ROW:
                others.append(_count(book.file, element, ROW, *_SWITCHES))
                others[-1].tables = 0
                continue
            filled = int(_FILLED_CELLS(element)) + sum((odf.integer(found) or 1) - 1 for found in _REPEATS(element))
            tally.cells += filled * (odf.integer(element.get(TABLE + "number-rows-repeated")) or 1)
            others += [_count(book.file, beside) for beside in _beside_cells(element)]
    except DamagedError:
        pass  # the reader names the fault
    styles = _named(book.rest.root, "automatic-styles", sheet.tag.get(TABLE + "style-name"))
    masters = (
        m for style in styles for m in _named(book.styles.root, "master-styles", style.get(STYLE + "master-page-name"))
    )
    margins = {"".join(margin.itertext()): margin for margin in _shown_margins(masters)}
    return total([tally, *others, *(_count(book.file, margin, *_PRINT_FIELDS) for margin in margins.values())])


def _beside_cells(row: Element) -> Iterator[Element]:
    """The notes and shapes of a row, without those inside them."""
    for found in row.iter(_COMMENT, DRAW + "*"):
        if next(found.iterancestors(_COMMENT, DRAW + "*"), None) is None:
            yield found


def _count_page(deck: Divisions, page: Division, first_uses: dict[str | None, Division], unit: Tally) -> Tally:
    root = deck.tree(page).root
    tally = unit + _count(deck.file, root)
    used = {value for holder in (root, *root) for key, value in holder.items() if key.startswith(SHOW + "use-")}
    declared = deck.rest.root.iterfind(f"{OFFICE}body/*/{SHOW}*") if used else ()
    tally += of_text(*[found.text or "" for found in declared if found.get(SHOW + "name") in used])
    if first_uses[name := page.tag.get(DRAW + "master-page-name")] is page:
        shapes = (
            s for master in _named(deck.styles.root, "master-styles", name) for s in master.iterchildren(DRAW + "*")
        )
        tally += of_text(*total(_count(deck.file, s) for s in shapes if not s.get(SHOW + "class")).fingerprint.text())
    return tally


def _count_strays(content: Divisions) -> Tally:
    """Paragraphs that lie in no sheet or page, and are neither the prompts of validation rules nor revisions."""
    left_out = (TABLE + "content-validations", TABLE + "tracked-changes", SHOW + "*", TABLE + "data-pilot-tables")
    return total(_count(content.file, body, *left_out) for body in content.rest.root.iterchildren(OFFICE + "body"))
