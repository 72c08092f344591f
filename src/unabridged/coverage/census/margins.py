"""Takes the formatting codes out of Excel's print headers and footers, for the censuses of workbooks."""

import re
from collections.abc import Iterable

_CODE = r'(?a)&(?:"[^"]*"|K[\w+-]{6}|\d{1,3}|P[+-]\d+|[A-Za-z&])'


def without_codes(margins: Iterable[str]) -> list[str]:
    return [re.sub(_CODE, "", text) for text in sorted(margins)]
