"""The census of Excel's print headers and footers."""

import re
from collections.abc import Iterable

from unabridged.coverage.tally import letters

_CODE = re.compile(r'&(?:"[^"]*"|K[\w+-]{6}|\d{1,3}|P[+-]\d+|[A-Za-z&])', re.ASCII)


def margin_letters(texts: Iterable[str]) -> int:
    """The letters outside their codes."""
    return letters("".join([_CODE.sub("", text) for text in texts]))
