"""Which divisions in a SELECT are plainly meant to drop the remainder, as SQLite's own does."""

import re
from collections.abc import Iterator, Sequence

#: The most that counts as a small integer: enough for halves, quarters, weeks and months.
_SMALL = 12
#: The words after which a parenthesis starts no function's arguments.
_KEYWORDS = r"select|distinct|where|having|by|on|and|or|not|case|when|then|else|between|is"
#: How many tokens on either side of a division or a parenthesis tell what is meant.
_REACH = 4


def whole_divisions(statement: Sequence[str]) -> Iterator[tuple[int, bool]]:
    """The index of each such `/` among the folded tokens, and whether it counts rows for LIMIT or OFFSET."""
    tokens = [*statement, *[""] * _REACH]
    opened, counts_rows = [0], [False]
    closed = 0  # where the parenthesis that closed last began
    for at, token in enumerate(tokens):
        if token == "(":
            opened.append(at)
            counts_rows.append(counts_rows[-1] and tokens[at - 1] not in ("round", "ceil", "ceiling"))
        elif token == ")" and len(opened) > 1:
            closed = opened.pop()
            counts_rows.pop()
        elif token in ("limit", "from"):
            counts_rows[-1] = token == "limit"
        elif token == "/" and (
            counts_rows[-1] or _is_multiplied_back(tokens, at, opened[-1]) or _numbers_a_group(tokens, at, closed)
        ):
            yield at, counts_rows[-1]


def _is_multiplied_back(tokens: list[str], at: int, opened: int) -> bool:
    """Whether it is `x/n*n`, `(x/n)*n` or `n*(x/n)`."""
    divisor, *after = tokens[at + 1 : at + 1 + _REACH]
    factors = [after[:2]]
    if after[0] == ")" and not _is_call(tokens, opened):
        factors += [after[1:], [tokens[opened - 1], tokens[opened - 2]]]
    return divisor.isdecimal() and ["*", divisor] in factors


def _numbers_a_group(tokens: list[str], at: int, opened: int) -> bool:
    """Whether it is `(… ± m)/n` or `cast(… as integer)/n`, with small integers, and no part of a longer product."""
    if tokens[at - 1] != ")" or not _is_small(tokens[at + 1]) or tokens[at + 2] in ("*", "/"):
        return False
    if is_cast := tokens[opened - 1] == "cast":
        is_whole = tokens[at - 2] in ("int", "integer")
    else:
        is_whole = tokens[at - 3] in ("+", "-") and _is_small(tokens[at - 2]) and not _is_call(tokens, opened)
    return is_whole and tokens[opened - 1 - is_cast] not in ("*", "/")


def _is_small(token: str) -> bool:
    return bool(re.fullmatch("[0-9]{1,2}", token)) and int(token) <= _SMALL


def _is_call(tokens: list[str], opened: int) -> bool:
    return tokens[opened - 1].isidentifier() and not re.fullmatch(_KEYWORDS, tokens[opened - 1])
