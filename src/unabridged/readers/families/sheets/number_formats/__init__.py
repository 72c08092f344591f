"""Number formats (ECMA-376 Part 1, 18.8.31): shows a number with the scale, unit, sign and mask that its sheet does.

`formatter` is the way in. `parser` parses a format code into sections of tokens, `display` shows a number or a date by
them, and `general_format` shows a number that has no format. The first two load only once a cell has a format.
"""

from collections.abc import Callable
from functools import lru_cache

from unabridged.readers.families.sheets.number_formats.general_format import (
    general,
    general_column,
    general_number,
    parse_number,
)

__all__ = ["BUILT_IN", "Formatter", "formatter", "general", "general_column", "general_number", "parse_number"]

Formatter = Callable[[str], str]

_DATE, _TIME = "y-m-d", "h:mm"
#: 18.8.30: the formats that files use by number alone. 27 to 36 and 50 to 58 are East Asian, and 59 on are Thai.
#: The currency of 5 to 8, 42 and 44 is that of whichever machine opens the file, so it has no symbol here.
BUILT_IN: dict[int, str] = {
    id: code
    for code, ids in {
        "0": [1, 59],
        "0.00": [2, 60],
        "#,##0": [3, 61],
        "#,##0.00": [4, 62],
        "#,##0;(#,##0)": [5, 6, 37, 38],
        "#,##0.00;(#,##0.00)": [7, 8, 39, 40],
        '#,##0;(#,##0);"-"': [41, 42],
        '#,##0.00;(#,##0.00);"-"': [43, 44],
        "0%": [9, 67],
        "0.00%": [10, 68],
        "0.00E+00": [11],
        "##0.0E+0": [48],
        "# ?/?": [12, 69],
        "# ??/??": [13, 70],
        _DATE: [*range(14, 18), *range(27, 32), 36, *range(50, 59), *range(71, 75), 81],
        _TIME: [18, 20, 32, 34, 75],
        "h:mm:ss": [19, 21, 33, 35, 45, 76, 78],
        f"{_DATE} {_TIME}": [22, 77],
        "[h]:mm:ss": [46, 79],
        "mm:ss.0": [47, 80],
    }.items()
    for id in ids
}


@lru_cache(maxsize=1024)
def formatter(code: str, date1904: bool = False, rounds: bool = False) -> Formatter:
    """The function from a stored number's text to the text shown. It is `general` if the code adds no meaning.

    Every digit stays, unless it `rounds` and groups as the sheet does. A number that the code hides is a `RichText`
    that is marked as hidden. A formatter may have a method `column`, which formats many values at once.
    """
    if code in ("", "General", "@"):
        return general
    from unabridged.readers.families.sheets.number_formats.display import make_formatter
    from unabridged.readers.families.sheets.number_formats.parser import parse

    return make_formatter(parse(code), date1904, rounds)
