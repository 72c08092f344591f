"""A caller's SQL, rewritten or refused where SQLite would give a wrong answer without a word."""

import re
from collections.abc import Iterable, Iterator, Mapping

from unabridged.errors import QueryError
from unabridged.query.catalogue import DATES, MIXED, QueryColumn, folded, quoted

# The tokens of SQLite, as far as they matter here: white space, comments, strings, names, numbers, words, operators.
_TOKEN = r"""(?xs)
    [ \t\n\f\r]+ | --[^\n]* | /\*.*?(?:\*/|\Z)
  | '[^']*+(?:''[^']*+)*+'? | "[^"]*+(?:""[^"]*+)*+"? | `[^`]*+(?:``[^`]*+)*+`? | \[[^\]]*\]?
  | (?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?
  | (?:[\w$]|[^\x00-\x7f])+ | ->>? | <[=>] | [>!=]= | .
"""
_NUMBER = r"\.?[0-9]"
_YEAR = r"(19|20)[0-9]{2}"
#: A constant that can't be compared with a date: a number, or text with a digit that does not start as ISO 8601 does.
_NO_DATE = rf"{_NUMBER}|'(?![0-9]{{4}}(-[0-9]{{2}}|')).*[0-9]"
_REAL_DIVISION = "*1.0/*real*//"
_ARITHMETIC = frozenset("+-*/%")
_ORDERING = frozenset({"<", "<=", ">", ">=", "between"})
_EQUALITY = frozenset({"=", "==", "<>", "!=", "in"})
_COMPARISONS = _ORDERING | _EQUALITY | {"like"}
_NUMERIC_FUNCTIONS = frozenset({"sum", "total", "avg", "abs", "round", "sqrt", "pow", "power", "ln", "floor", "ceil"})
_TEXT_FUNCTIONS = frozenset({"strftime", "date", "datetime", "substr", "substring", "replace", "trim"})
_NUMERIC_TYPES = frozenset({"real", "float", "double", "numeric", "decimal", "int", "integer"})
_ONLY_READING = "only one SELECT can be run, with or without WITH. The tables can't be changed."
#: How many tokens on either side of a column tell how it is used.
_REACH = 5


class Statement:
    """One SELECT. `sql` is what SQLite is to run.

    There a "name" is written as a `name`, since SQLite takes the first for a string if no column has it. And a
    division is one of real numbers, since SQLite rounds that of two integers.
    """

    def __init__(self, text: str) -> None:
        if not isinstance(text, str) or re.search("[\0\ud800-\udfff]", text):
            raise QueryError("the SQL must be a string of Unicode text, without NUL.")
        tokens = re.findall(_TOKEN, text)
        self._tokens = [folded(token) for token in tokens if token.strip() and not token.startswith(("--", "/*"))]
        while self._tokens[-1:] == [";"]:
            self._tokens.pop()
        if self._tokens[:1] not in (["select"], ["with"], ["values"]) or ";" in self._tokens:
            raise QueryError(_ONLY_READING)
        self._originals = {new: token for token in tokens if (new := _rewritten(token)) != token}
        self.sql = "".join(_rewritten(token) for token in tokens if token != ";")
        #: Every word and quoted name in it, folded.
        self.names = frozenset(map(_unquoted, self._tokens))
        self._check_text_functions()

    def as_written(self, text: str) -> str:
        """A piece of `sql`, such as the name of a result's column, as the caller wrote it."""
        for new, original in self._originals.items():
            text = text.replace(new, original)
        return text

    def may_have_empty_frame(self) -> bool:
        """Whether it has a window whose frame may lack even the current row."""
        signs = r"\b(filter \(|exclude|following and|and \S+ preceding|\) preceding)"
        return "over" in self._tokens and bool(re.search(signs, " ".join(self._tokens)))

    def check_quotes(self, columns: Iterable[QueryColumn]) -> None:
        """Refuse a constant that stands where one of these columns was meant, as in `sum(2024)` or `order by 'Day'`."""
        names = {folded(column.name): quoted(column.name) for column in columns}
        for before, token, after in zip(self._tokens, self._tokens[1:], [*self._tokens[2:], ""], strict=False):
            if token.startswith("'") and (name := names.get(token[1:-1].replace("''", "'"))):
                if before == "by" or after in _COMPARISONS or after in _ARITHMETIC:
                    raise QueryError(f"a name in single quotes is text, and no column. Write {name}.")
            elif re.fullmatch(_YEAR, token) and token in names and before not in {*_COMPARISONS, "limit", "offset"}:
                raise QueryError(
                    f"{token} is a number, and no column. Write {names[token]}, or {token}.0 for the number."
                )

    def check_arithmetic(self, columns: Iterable[QueryColumn]) -> None:
        """Refuse the use as a number of any of these columns, which hold text or dates."""
        for column, before, after in self._uses({folded(column.name): column for column in columns}):
            name = quoted(column.name)
            if column.type in DATES:
                if _is_used_as_number(before, after, _ORDERING | _EQUALITY, _NO_DATE):
                    advice = f"Compare it with a date such as '2024-12-31', or use julianday({name}) or strftime"
                    raise QueryError(f"{name} holds dates as ISO 8601 text, and is used as something else. {advice}.")
            elif _is_used_as_number(before, after, _ORDERING) or (column.type == MIXED and _is_ranked(before, after)):
                raise QueryError(f"{name} is used as a number. {kept_as_text(column)}")

    def _check_text_functions(self) -> None:
        """Refuse the likes of `strftime('%Y', day) = 2024`. To SQLite, no text equals a number."""
        tokens = [*[""] * _REACH, *self._tokens]
        opened = []
        for at, token in enumerate(tokens):
            if token == "(":
                opened.append(at - 1)
            elif token == ")" and opened and tokens[start := opened.pop()] in _TEXT_FUNCTIONS:
                before, after = tokens[start - _REACH : start][::-1], tokens[at + 1 : at + 1 + _REACH]
                if _ARITHMETIC.isdisjoint([before[0], *after[:1]]) and _is_compared(
                    before, after, _COMPARISONS - {"like"}, _NUMBER
                ):
                    advice = f"Quote the number, as in '2024' or '03', or write cast({tokens[start]}(…) as integer)"
                    raise QueryError(f"{tokens[start]} gives text, and is compared with a number. {advice}.")

    def _uses(self, columns: Mapping[str, QueryColumn]) -> Iterator[tuple[QueryColumn, list[str], list[str]]]:
        """Each mention of these columns, with the tokens before it (nearest first) and after it."""
        tokens = [*[""] * (_REACH + 2), *self._tokens, *[""] * _REACH]
        hidden = {"end"} if "case" in tokens else set()
        if tokens.count("select") > 1:  # an inner query may give the name to a number
            hidden |= {_unquoted(tokens[at + 1]) for at, token in enumerate(tokens) if token == "as"}
        for at, token in enumerate(tokens):
            if (name := _unquoted(token)) in columns and name not in hidden and tokens[at + 1] not in ("(", "."):
                if re.match(_NUMBER, token):
                    continue
                start = at - 2 if tokens[at - 1] == "." else at
                yield columns[name], tokens[start - _REACH : start][::-1], tokens[at + 1 : at + 1 + _REACH]


def kept_as_text(column: QueryColumn) -> str:
    """The sentences that say how to compute on a column of text."""
    name = quoted(column.name)
    if column.numbers:
        return f"{name} mixes kinds of value, so it is text. {quoted(column.numbers)} has its numbers, and else NULL."
    return f"{name} is text. Compare it with 'text', or clean it first, as in cast(replace({name}, ',', '') as real)."


def _is_ranked(before: list[str], after: list[str]) -> bool:
    is_extreme = before[0] == "(" and before[1] in ("min", "max")
    return is_extreme or before[:2] == ["by", "order"] or after[0] in ("asc", "desc")


def _is_used_as_number(
    before: list[str], after: list[str], comparisons: frozenset[str], constant: str = _NUMBER
) -> bool:
    if "||" in (before[0], after[0]):
        return False
    if before[0] in _ARITHMETIC or after[0] in _ARITHMETIC:
        return True
    if before[0] == "(" and before[1] in _NUMERIC_FUNCTIONS and after[0] in ",)":
        return True
    if before[:2] == ["(", "cast"] and after[1] in _NUMERIC_TYPES:
        return True
    if before[0] == "(" and before[1] in ("min", "max") and after[0] == ")":
        return _is_used_as_number([*before[2:], "", ""], [*after[1:], ""], comparisons, constant)
    return _is_compared(before, after, comparisons, constant)


def _is_compared(before: list[str], after: list[str], comparisons: frozenset[str], constant: str) -> bool:
    """Whether one of these comparisons, with a constant of this pattern, stands on either side."""
    sides = ([token for token in side if token not in ("not", "-", "(")] + ["", ""] for side in (before, after))
    return any(side[0] in comparisons and re.match(constant, side[1]) for side in sides)


def _rewritten(token: str) -> str:
    if token == "/":
        return _REAL_DIVISION
    if token.startswith('"') and token.count('"') % 2 == 0:
        return "`" + token[1:-1].replace('""', '"').replace("`", "``") + "`"
    return token


def _unquoted(token: str) -> str:
    if token.startswith(('"', "`", "[")):
        return token[1:-1].replace(token[0] * 2, token[0])
    return token
