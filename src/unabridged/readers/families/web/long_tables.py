"""Takes long runs of table rows out of a large page, to be parsed in batches.

The parser's tree is twenty times the size of such markup. A row that closes its cells is parsed alike wherever in its
table it stands (HTML 13.2.6.4.15), so only one batch need be in that tree at a time.
"""

import re

#: The attribute of the row that stands for a batch. Its value is the batch's index.
BATCH = "data-unabridged-batch"

_SMALLEST_PAGE = 1_000_000  # characters
_ROWS_IN_BATCH = 200

_ATTRIBUTES = r"""(?:\s++[\w:-]++(?:=(?:"[^"<>]*+"|'[^'<>]*+'|[^\s"'<>]++))?+)*+\s*+/?>"""
_PHRASE = rf"</?(?:a|b|br|code|div|em|font|i|img|p|small|span|strong|su[bp]|u){_ATTRIBUTES}"
_CELL = rf"<(?:td{_ATTRIBUTES}(?:[^<]++|{_PHRASE})*+</td>|th{_ATTRIBUTES}(?:[^<]++|{_PHRASE})*+</th>)\s*+"
_ROWS = rf"(?ia)(?:<tr{_ATTRIBUTES}\s*+(?:{_CELL})++</tr>\s*+){{1,{_ROWS_IN_BATCH}}}+"
_SHEET = r"(?isa)<style\b[^<>]*+>(.*?)(?:</style|\Z)|<link\b[^<>]*?stylesheet"
_DECLARATIONS = r"\{[^{}]*+\}"


def without_batches(markup: str) -> tuple[str, list[slice]]:
    """The markup with one marked row for each full batch, and where the batches lie in the markup as given."""
    if len(markup) < _SMALLEST_PAGE or markup.count("<tr") + markup.count("<TR") < _ROWS_IN_BATCH * 10:
        return markup, []
    if BATCH in markup or _has_conditional_rules(markup):
        return markup, []
    batches: list[slice] = []

    def marked(rows: re.Match[str]) -> str:
        if rows[0].lower().count("</tr>") < _ROWS_IN_BATCH:
            return rows[0]
        batches.append(slice(*rows.span()))
        return f"<tr {BATCH}={len(batches) - 1}></tr>"

    return re.sub(_ROWS, marked, markup), batches


def _has_conditional_rules(markup: str) -> bool:
    """Whether a style sheet may select by attribute or by position, which takes the parser's whole tree."""
    return any(
        sheet[1] is None or re.search(r"[:\[@]", re.sub(_DECLARATIONS, "", sheet[1]))
        for sheet in re.finditer(_SHEET, markup)
    )
