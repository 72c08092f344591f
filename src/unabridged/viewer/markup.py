"""Blocks as HTML, with all that Markdown sets aside. Every string of the source goes through `text`."""

import html
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from unabridged import model
from unabridged.addresses import column_letters
from unabridged.model import Block, Mark, Role, Span
from unabridged.render import escape, phrases
from unabridged.viewer.images import ImageEncoder

_ELEMENTS = {
    Mark.BOLD: "b",
    Mark.ITALIC: "i",
    Mark.STRIKE: "s",
    Mark.CODE: "code",
    Mark.SUPERSCRIPT: "sup",
    Mark.SUBSCRIPT: "sub",
    Mark.INSERTED: "ins",
    Mark.LINK: "u",
    Mark.HIDDEN: 'span class="hidden"',
}
#: What stands at the end of a span. A link's target is only shown, so nothing on the page leads away from it.
_AFTER = {Mark.DELETED: "<del>{}</del>", Mark.NOTE: "<sup>[{}]</sup>", Mark.LINK: " <small>({})</small>"}
SET_ASIDE = frozenset({Role.DELETED, *model.SHOWN_BY_ALL})
_MARKED_ROLES = {Role.HIDDEN, *SET_ASIDE}


def text(value: str) -> str:
    """Escape a string, so that it is safe as an element's content and as an attribute's value in quotes."""
    return html.escape(escape.visible(value)).encode(errors="replace").decode()


def loss(label: str, words: str) -> str:
    return f'<p class="loss"><b>{text(label)}</b> <span dir="auto">{text(words)}</span></p>'


def tags(outer: Block) -> list[str]:
    """What is special about a block or anything in it, in words."""
    found = [] if outer.role is Role.BODY else [str(outer.role)]
    for inner in model.descend([outer]):
        # In a PDF's footnote, the printed mark is boilerplate.
        if inner.role in _MARKED_ROLES and not (inner.role is Role.BOILERPLATE and isinstance(outer, model.Note)):
            found.append(str(inner.role))
        if isinstance(inner, model.Label) and inner.text in ("hidden slide", "hidden sheet"):
            found.append("hidden")
        if isinstance(inner, model.Text):
            found += [str(span.mark) for span in inner.spans if span.mark in (Mark.HIDDEN, Mark.DELETED)]
        if isinstance(inner, model.Grid) and (
            inner.hidden_rows.intersection(inner.numbers) or inner.hidden_columns.intersection(inner.columns)
        ):
            found.append("hidden")
    return list(dict.fromkeys(found)) + ([] if outer.ocr is None else [f"OCR {outer.ocr:.0%}"])


def block(item: Block, images: ImageEncoder | None) -> str:
    content = _content(item, images)
    return f'<div class="{item.role}">{content}</div>' if item.role in _MARKED_ROLES else content


def _blocks(items: Iterable[Block], images: ImageEncoder | None) -> str:
    return "".join(block(item, images) for item in items)


def _content(item: Block, images: ImageEncoder | None) -> str:
    match item:
        case model.Heading():
            words = f"{text(item.label)} {_inline(item.text, item.spans)}".strip()
            return f'<p class="heading h{min(item.level, 3)}" dir="auto">{words}</p>'
        case model.ListItem():
            words = f"{text(item.label) or '•'} {_inline(item.text, item.spans)}"
            return f'<p class="item d{min(item.depth, 3)}" dir="auto">{words}</p>'
        case model.Code() | model.Lines():
            return f"<pre>{text(item.text)}</pre>"
        case model.Formula():
            return f"<pre>{text(item.latex)}</pre>"
        case model.Label():
            return f'<p class="remark">{text(item.text)}</p>'
        case model.Text():
            return f'<p dir="auto">{_inline(item.text, item.spans)}</p>'
        case model.Table():
            return _table(item, images)
        case model.Grid():
            return _grid(item)
        case model.Container():
            return f"<blockquote>{_caption(item)}{_blocks(item.blocks, images)}</blockquote>"
        case model.Figure():
            url = images.figure(item) if images else None
            picture = f'<img loading="lazy" alt="" src="{url}">' if url else ""
            labels = f"<blockquote>{_blocks(item.blocks, images)}</blockquote>" if item.blocks else ""
            return f'{picture}<p class="remark">{text(": ".join(filter(None, [item.marker, item.alt])))}</p>{labels}'
        case model.Gap():
            return f'<p class="remark">{text(phrases.amount(item.omission))}</p>'
        case model.DoubtMark():
            return f'<p class="remark">doubt: {text(item.doubt.cause)}</p>'
    return ""


def _caption(item: model.Container) -> str:
    words = item.label if isinstance(item, model.Box) else ""
    if isinstance(item, model.Note):
        words = " ".join(filter(None, [item.label or "Footnote", item.ref, item.author and f"by {item.author}"]))
    return f'<p class="remark">{text(words)}</p>' if words else ""


def _inline(words: str, spans: Sequence[Span]) -> str:
    return "".join(_runs(words, spans)) if spans else text(words)


def _runs(words: str, spans: Sequence[Span]) -> Iterator[str]:
    """The HTML of each run of the text.

    Spans may overlap and elements may not, so each stretch between two edges gets elements of its own.
    """
    edges: defaultdict[int, Counter[Mark]] = defaultdict(Counter)
    after: defaultdict[int, list[str]] = defaultdict(list)
    for span in spans:
        edges[span.start][span.mark] += 1
        edges[span.end][span.mark] -= 1
        if span.mark in _AFTER:
            after[span.end].append(_AFTER[span.mark].format(text(span.value)))
    depth: Counter[Mark] = Counter()
    start = 0
    for end in sorted({*edges, len(words)}):
        run = text(words[start:end])
        for mark, element in _ELEMENTS.items():
            if run and depth[mark] > 0:
                run = f"<{element}>{run}</{element.split()[0]}>"
        yield run + "".join(after[end])
        depth.update(edges[end])
        start = end


def _table(table: model.Table, images: ImageEncoder | None) -> str:
    rows = []
    covered: dict[int, int] = {}  # for a column, the first row below the cell that spans it
    columns = sorted({cell.column for row in table.rows for cell in row})
    for number, row in enumerate(table.rows):
        name, cells, free = "th" if number < table.header_rows else "td", [], 0
        for cell in row:
            slot = bisect_left(columns, cell.column)
            width = bisect_left(columns, cell.column + cell.column_span) - slot
            cells += ["<td></td>" for skipped in range(free, slot) if covered.get(skipped, 0) <= number]
            spans = f' rowspan="{cell.row_span}" colspan="{width}"' if cell.row_span > 1 or width > 1 else ""
            cells.append(f"<{name}{spans}>{_blocks(cell.blocks, images)}</{name}>")
            free = slot + width
            covered.update(dict.fromkeys(range(slot, free), number + cell.row_span))
        rows.append(f"<tr>{''.join(cells)}</tr>")
    caption = f"<caption>{text(table.caption)}</caption>" if table.caption else ""
    return f"<table>{caption}{''.join(rows)}</table>"


def _grid(grid: model.Grid) -> str:
    def head(name: object, hidden: bool) -> str:
        return f'<th class="hidden">{name}</th>' if hidden else f"<th>{name}</th>"

    rows = ["<td></td>" + "".join(head(column_letters(c), c in grid.hidden_columns) for c in grid.columns)]
    for number, row in zip(grid.numbers, grid.rows, strict=True):
        cells = (_inline(shown, grid.spans.get((number, c), ())) for c, shown in zip(grid.columns, row, strict=True))
        rows.append(head(number, number in grid.hidden_rows) + "".join(f"<td>{cell}</td>" for cell in cells))
    return f'<table class="grid"><tr>{"</tr><tr>".join(rows)}</tr></table>'
