"""Takes long runs of table rows out of a large page, to be parsed in batches.

The parser's tree is twenty times the size of such markup. A row of plain cells is parsed alike wherever in its
table it stands (HTML 13.2.6.4.15), so only one batch need be in that tree at a time.
"""

import re

#: The attribute of the row that stands for a batch. Its value is the batch's index.
BATCH = "data-unabridged-batch"

#: In characters. A smaller page is parsed whole, so that the parser can match any selector in it.
SMALLEST_PAGE = 6_000_000
_ROWS_IN_BATCH = 200

_ATTRIBUTES = r"""(?:\s++[\w:-]++(?:=(?:"[^"<>]*+"|'[^'<>]*+'|[^\s"'<>]++))?+)*+\s*+/?>"""
_PHRASE = rf"</?(?:a|abbr|b|br|code|div|em|font|i|img|p|small|span|strong|su[bp]|time|u|\w++:\w++){_ATTRIBUTES}"
_CELL = rf"<(?:td{_ATTRIBUTES}(?:[^<]++|{_PHRASE})*+(?:</td>)?+|th{_ATTRIBUTES}(?:[^<]++|{_PHRASE})*+(?:</th>)?+)\s*+"
_ROWS = rf"(?ia)(?:<tr{_ATTRIBUTES}\s*+(?:{_CELL})++(?:</tr>\s*+|(?=<tr[\s>]))){{1,{_ROWS_IN_BATCH}}}+"


def without_batches(markup: str) -> tuple[str, list[slice]]:
    """The markup with one marked row for each full batch, and where the batches lie in the markup as given."""
    if len(markup) < SMALLEST_PAGE or markup.count("<tr") + markup.count("<TR") < _ROWS_IN_BATCH * 10:
        return markup, []
    if BATCH in markup:
        return markup, []
    batches: list[slice] = []

    def marked(rows: re.Match[str]) -> str:
        if rows[0].lower().count("<tr") < _ROWS_IN_BATCH:
            return rows[0]
        batches.append(slice(*rows.span()))
        return f"<tr {BATCH}={len(batches) - 1}></tr>"

    return re.sub(_ROWS, marked, markup), batches
