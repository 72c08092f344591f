"""A caller's SQL, rewritten or refused where SQLite would give a wrong answer without a word."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from unabridged.errors import QueryError
from unabridged.query.catalogue import DATES, MIXED, TEXT, QueryColumn, folded, literal, quoted
from unabridged.query.division import whole_divisions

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
_DAY = r"'[0-9]{4}-[0-9]{2}-[0-9]{2}"
_MOMENT = rf"{_DAY}([T ][0-9:.]+Z?)?'"
#: Text that SQLite can't compare with a boolean, and text with a digit that it can't compare with a number.
_NO_BOOLEAN, _NO_NUMBER = r"'(?![01]?'$)", r"'(?! *[-+]?[0-9.]+([eE][-+]?[0-9]+)? *').*[0-9]"
_AS_MOMENT = " COLLATE `moment`"
_REAL_DIVISION = "*1.0/*real*//"
_ARITHMETIC = frozenset("+-*/%")
_ORDERING = frozenset({"<", "<=", ">", ">=", "between"})
_EQUALITY = frozenset({"=", "==", "<>", "!=", "in"})
_COMPARISONS = _ORDERING | _EQUALITY | {"like"}
_SUMS = frozenset({"sum", "total", "avg"})
_NUMERIC_FUNCTIONS = _SUMS | frozenset({"abs", "round", "sqrt", "pow", "power", "ln", "floor", "ceil"})
_TEXT_FUNCTIONS = frozenset({"strftime", "date", "datetime", "substr", "substring", "replace", "trim"})
_NUMERIC_TYPES = frozenset({"real", "float", "double", "numeric", "decimal", "int", "integer"})
_ONLY_READING = "only one SELECT can be run, with or without WITH. The tables can't be changed."
#: How many tokens on either side of a column tell how it is used.
_REACH = 5


class Statement:
    """One SELECT, as a caller wrote it."""

    def __init__(self, text: str) -> None:
        if not isinstance(text, str) or re.search("[\0\ud800-\udfff]", text):
            raise QueryError("the SQL must be a string of Unicode text, without NUL.")
        self._written: list[str] = re.findall(_TOKEN, text)
        #: Where each of `_tokens` is in `_written`, which has white space and comments too.
        self._places = [at for at, t in enumerate(self._written) if t.strip() and not t.startswith(("--", "/*"))]
        self._tokens = [t if t.startswith("'") else folded(t) for t in map(self._written.__getitem__, self._places)]
        while self._tokens[-1:] == [";"]:
            self._tokens.pop()
        if self._tokens[:1] not in (["select"], ["with"], ["values"]) or ";" in self._tokens:
            raise QueryError(_ONLY_READING)
        self._whole_divisions = dict(whole_divisions(self._tokens))
        self._originals: dict[str, str] = {}
        #: Every word and quoted name in it, folded.
        self.names = frozenset(map(_unquoted, self._tokens))
        self._check_text_functions()

    def rewritten(self, columns: Sequence[QueryColumn]) -> str:
        """What SQLite is to run on tables with these columns.

        There a "name" is written as a `name`, since SQLite takes the first for a string if no column has it. A division
        is one of real numbers, unless it is plainly meant otherwise. And a date is compared as a moment, which is
        slower, if there is a time on either side.
        """
        has_times = any(column.type == "datetime" and folded(column.name) in self.names for column in columns)
        has_times |= any(re.match(f"{_DAY}[T ]", token) for token in self._tokens)
        written, tokens = list(self._written), [*self._tokens, "", "", ""]
        for at, place in enumerate(self._places):
            token = written[place]
            new = token if at in self._whole_divisions else _rewritten(token)
            if has_times and new == token:
                new = _with_moments(token, tokens[at - 1], tokens[at : at + 4])
            if new != token:
                written[place], self._originals[new] = new, token
        return "".join(token for token in written if token != ";")

    def as_written(self, text: str) -> str:
        """A piece of the rewritten SQL, such as the name of a result's column, as the caller wrote it."""
        for new, original in self._originals.items():
            text = text.replace(new, original)
        return text

    def may_have_empty_frame(self) -> bool:
        """Whether it has a window whose frame may lack even the current row."""
        signs = r"\b(filter \(|exclude|following and|and \S+ preceding|\) preceding)"
        return "over" in self._tokens and bool(re.search(signs, " ".join(self._tokens)))

    def sums_only_integers(self, columns: Sequence[QueryColumn]) -> bool:
        """Whether every sum and average is of a bare column of integers, which SQLite adds exactly and faster."""
        others = {folded(column.name) for column in columns if column.type != "integer"}
        integers = {folded(column.name) for column in columns} - others
        calls = [self._tokens[at + 2 : at + 4] for at in range(len(self._tokens)) if self._is_sum(at)]
        is_plain = self._tokens.count("select") == 1 and self.names.isdisjoint(("with", "values"))
        return is_plain and all(call[1:] == [")"] and _unquoted(call[0]) in integers for call in calls)

    def _is_sum(self, at: int) -> bool:
        return _unquoted(self._tokens[at]) in _SUMS and self._tokens[at + 1 : at + 2] == ["("]

    def warnings(self, columns: Iterable[QueryColumn]) -> Iterator[str]:
        """Where the SQL is sound, but may not say what was meant of these columns."""
        for at, counts_rows in self._whole_divisions.items():
            if not counts_rows:
                divisor = self._tokens[at + 1]
                yield f"/{divisor} drops the remainder of an integer here. To keep it, write /{divisor}.0."
        for column, before, after in self._uses(columns):
            name = quoted(column.name)
            if column.type == "datetime":
                use = f"{before[1]} {before[0]} @ {' '.join(after)}"
                if found := re.search(
                    rf"(?:@ (?:<=|==?|in \(|(?:not )?between .+ and) |^(?=\S+ [>=]?= @))({_DAY}')", use
                ):
                    advice = f"To take in the whole day, compare date({name})"
                    yield f"{name} has times, and {found[1]} is that day's midnight, before its other rows. {advice}."
            elif column.type in (TEXT, MIXED) and "nocase" not in self.names:
                for constant in _constants(before, after, _EQUALITY):
                    for near in (literal(str(sample)) for sample in column.samples):
                        if near != constant and near[1:-1].strip().casefold() == constant[1:-1].strip().casefold():
                            yield f"{name} has {near}, which does not equal {constant}: case and spaces count."

    def check_quotes(self, columns: Iterable[QueryColumn]) -> None:
        """Refuse a constant that stands where one of these columns was meant, as in `sum(2024)` or `order by 'Day'`."""
        names = {folded(column.name): quoted(column.name) for column in columns}
        for before, token, after in zip(self._tokens, self._tokens[1:], [*self._tokens[2:], ""], strict=False):
            if token.startswith("'") and (name := names.get(folded(token[1:-1]).replace("''", "'"))):
                if before == "by" or after in _COMPARISONS or after in _ARITHMETIC:
                    raise QueryError(f"a name in single quotes is text, and no column. Write {name}.")
            elif re.fullmatch(_YEAR, token) and token in names and before not in {*_COMPARISONS, "limit", "offset"}:
                raise QueryError(
                    f"{token} is a number, and no column. Write {names[token]}, or {token}.0 for the number."
                )

    def check_types(self, columns: Sequence[QueryColumn]) -> None:
        """Refuse the use of any of these columns as what it is not, such as text as a number."""
        for column, before, after in self._uses(columns):
            name = quoted(column.name)
            if column.type == "boolean":
                if before[0] == "(" and before[1] in ("lower", "upper"):
                    before, after = before[2:], after[1:]
                if _is_compared(before, after, _COMPARISONS | {"is"}, _NO_BOOLEAN):
                    raise QueryError(f"{name} is boolean. Write {name} = true or {name} = false, without quotes.")
            elif column.type in ("integer", "number"):
                if "||" not in (before[0], after[0]) and _is_compared(before, after, _ORDERING | _EQUALITY, _NO_NUMBER):
                    raise QueryError(f"{name} holds numbers, and is compared with text. Write one as 1200 or 0.12.")
            elif column.type in DATES:
                if _is_used_as_number(before, after, _ORDERING | _EQUALITY, _NO_DATE):
                    advice = f"Compare it with a date such as '2024-12-31', or use julianday({name}) or strftime"
                    raise QueryError(f"{name} holds dates as ISO 8601 text, and is used as something else. {advice}.")
            elif column.is_digits:  # any arithmetic reads all of such a text, but a comparison goes by the alphabet
                if before[0] == "(" and before[1] in ("min", "max") and after[0] == ")":
                    before, after = before[2:], after[1:]
                if _is_compared(before, after, _ORDERING, _NUMBER):
                    raise QueryError(f"{name} is text, and is compared with a number. Write cast({name} as integer).")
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

    def _uses(self, used: Iterable[QueryColumn]) -> Iterator[tuple[QueryColumn, list[str], list[str]]]:
        """Each mention of these columns or their aliases, with the tokens before it (nearest first) and after it."""
        columns: dict[str, QueryColumn] = {}
        hidden = {"end"} if "case" in self._tokens else set()
        for column in used:
            first = columns.setdefault(name := folded(column.name), column)
            if first.type != column.type and not {first.type, column.type} <= {TEXT, MIXED, *DATES}:
                hidden.add(name)  # which of two tables' columns is meant is not known
        tokens = [*[""] * (_REACH + 2), *self._tokens, *[""] * _REACH]
        aliases = Counter(_unquoted(tokens[at + 1]) for at, token in enumerate(tokens) if token == "as")
        if tokens.count("select") > 1:  # an inner query may give the name to a number
            hidden |= aliases.keys()
        for at, token in enumerate(tokens):
            if token == "as" and tokens[at - (4 if tokens[at - 2] == "." else 2)] in ("select", "distinct", ","):
                source, alias = _unquoted(tokens[at - 1]), _unquoted(tokens[at + 1])
                if source in columns and source not in hidden and alias not in columns and aliases[alias] == 1:
                    columns[alias] = columns[source]
                    hidden.discard(alias)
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
    return any(re.match(constant, token) for token in _constants(before, after, comparisons))


def _constants(before: list[str], after: list[str], comparisons: frozenset[str]) -> Iterator[str]:
    """The numbers and texts with which one of these comparisons, on either side, begins."""
    for side in (before, after):
        operator, *operands = [token for token in side if token not in ("not", "-", "(")] or [""]
        if operator in comparisons:
            is_list = operator == "in" and operands[1:2] == [","]
            yield from (token for token in operands[: 3 if is_list else 1] if re.match(f"'|{_NUMBER}", token))


def _with_moments(token: str, before: str, ahead: list[str]) -> str:
    """The token, so that a date in it or in its list compares as a moment. `ahead` starts with it."""
    if before == "like":
        return re.sub(f"^({_DAY})T", r"\1_", token)
    if re.fullmatch(_MOMENT, token) and before not in ("as", "end", ")", "."):  # after these it is a name
        return token + _AS_MOMENT
    is_list = before != "not" and re.match(rf"(not )?in \( {_MOMENT}", " ".join(ahead))
    return f"{_AS_MOMENT} {token}" if is_list else token  # IN heeds the collation of its left side alone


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
