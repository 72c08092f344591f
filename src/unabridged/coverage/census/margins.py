"""The census of Excel's print headers and footers."""

import re
from collections.abc import Iterable

from unabridged.coverage.tally import Tally, of_text

_CODE = re.compile(r'&(?:"[^"]*"|K[\w+-]{6}|\d{1,3}|P[+-]\d+|[A-Za-z&])', re.ASCII)


def count_margins(texts: Iterable[str]) -> Tally:
    """The letters outside their codes."""
    return of_text(*[_CODE.sub("", text) for text in sorted(texts)])
