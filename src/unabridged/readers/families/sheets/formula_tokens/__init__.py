"""A formula's text, as .xlsx would store it, from the tokens that .xls and .xlsb store in postfix order."""

from collections.abc import Callable, Mapping

from unabridged.errors import DamagedError
from unabridged.parsers.biff.fields import BIFF8, BIFF12, Fields
from unabridged.readers.families.sheets.formula_tokens.functions import function
from unabridged.readers.families.sheets.formula_tokens.operands import OPERANDS, Tokens
from unabridged.readers.families.sheets.formula_tokens.scope import Scope
from unabridged.readers.families.sheets.markup import Position

_BINARY = dict(enumerate(["+", "-", "*", "/", "^", "&", "<", "<=", "=", ">=", ">", "<>", " ", ",", ":"], 0x03))
_UNARY = {0x12: "+{}", 0x13: "-{}", 0x14: "{}%", 0x15: "({})"}
_POINTER = b"\x01"
_CHOOSE, _SUM = 0x04, 0x10
_NAMED_BY_ARGUMENT = 255
_SIZE_BYTES = {2: 1, BIFF12: 4}
#: Excel takes 16,384 bytes of tokens at most. The time to join them grows faster than their number.
_MOST_BYTES = 1 << 16

#: The shared and array formulas of a sheet by their first cell, each with whether it is shared.
Groups = Mapping[Position, tuple[bytes, bool]]


def formula_text(stored: Fields, scope: Scope, at: Position, groups: Groups, shared: bool = False) -> str:
    """The formula with its equals sign, or "" when it can't be told. `stored` starts with the size of its tokens."""
    version = stored.version
    try:
        code = Fields(stored.take(stored.number(_SIZE_BYTES.get(version, 2))), version, stored.codec)
        stored.skip(4 if version == BIFF12 else 0)  # the size of the extra data
        if code.data.startswith(_POINTER):
            row = code.skip(1).number(4 if version == BIFF12 else 2)
            column = stored.number(4) if version == BIFF12 else code.number(1)
            data, shared = groups.get((row + 1, column + 1), (b"", False))
            return formula_text(Fields(data, version, stored.codec), scope, at, {}, shared)
        return "=" + _infix(Tokens(code, stored, scope, at, shared)) if code.left <= _MOST_BYTES else ""
    except DamagedError:
        return ""


def _infix(tokens: Tokens) -> str:
    stack: list[str] = []
    while tokens.code.left:
        type = tokens.code.number(1)
        type = type & 0x1F | 0x20 if type >= 0x20 else type  # the two bits above give the class of the value
        if type in OPERANDS:
            stack.append(OPERANDS[type](tokens))
        elif type in _BINARY:
            stack.append(_BINARY[type].join(_pop(stack, 2)))
        elif type in _UNARY:
            stack.append(_UNARY[type].format(*_pop(stack, 1)))
        elif type in _OTHERS:
            _OTHERS[type](tokens, stack)
        else:
            raise DamagedError("the formula has a token of no known kind")
    if len(stack) != 1:
        raise DamagedError("the formula does not give one value")
    return stack[0]


def _pop(stack: list[str], count: int) -> list[str]:
    if count > len(stack):
        raise DamagedError("the formula lacks an operand")
    taken = stack[len(stack) - count :]
    del stack[len(stack) - count :]
    return taken


def _call(tokens: Tokens, stack: list[str], count: int | None = None) -> None:
    number = tokens.code.number(1 if tokens.code.version <= 3 else 2)
    if number == _NAMED_BY_ARGUMENT and count:
        name, *arguments = _pop(stack, count)
    elif (found := function(number)) and (count := found[1] if count is None else count) is not None:
        name, arguments = found[0], _pop(stack, count)
    else:
        raise DamagedError("the formula calls a function of no known number")
    stack.append(f"{name}({','.join(arguments)})")


def _counted_call(tokens: Tokens, stack: list[str]) -> None:
    count = tokens.code.number(1)
    _call(tokens, stack, count if tokens.code.version == BIFF12 else count & 0x7F)


def _attribute(tokens: Tokens, stack: list[str]) -> None:
    """Jumps and white space, which leave no text, or a SUM of one argument."""
    size = 1 if tokens.code.version == 2 else 2
    kind, count = tokens.code.number(1), tokens.code.number(size)
    if kind & _CHOOSE:
        tokens.code.skip(size * (count + 1))
    elif kind & _SUM:
        stack.append(f"SUM({_pop(stack, 1)[0]})")


def _cached_areas(tokens: Tokens, stack: list[str]) -> None:
    _cached(tokens, stack)
    count_bytes, area_bytes = {BIFF8: (2, 8), BIFF12: (4, 16)}.get(tokens.code.version, (2, 6))
    if tokens.extra.left:
        tokens.extra.skip(area_bytes * tokens.extra.number(count_bytes))


def _cached(tokens: Tokens, stack: list[str]) -> None:
    tokens.code.skip(4 if tokens.code.version == 2 else 6)


def _subexpression(tokens: Tokens, stack: list[str]) -> None:
    tokens.code.skip(1 if tokens.code.version == 2 else 2)


_OTHERS: dict[int, Callable[[Tokens, list[str]], None]] = {
    0x19: _attribute,
    0x21: _call,
    0x22: _counted_call,
    0x26: _cached_areas,
    **dict.fromkeys([0x27, 0x28], _cached),
    **dict.fromkeys([0x29, 0x2E, 0x2F], _subexpression),
}
