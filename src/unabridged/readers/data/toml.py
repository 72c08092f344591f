"""The shape of TOML. The parser gives no positions, so a scan of the statements finds each key's line."""

import datetime
import re
import tomllib
from typing import Any

from unabridged.limits import XML_DEPTH
from unabridged.readers.data.shape import ARRAY, DEEPEST, OBJECT, LineCounter, Shape, UnreadableError

_Path = tuple[str, ...]

_TYPES: dict[type, str] = {
    dict: OBJECT,
    list: ARRAY,
    str: "string",
    bool: "boolean",
    int: "number",
    float: "number",
    datetime.datetime: "date and time",
    datetime.date: "date",
    datetime.time: "time",
}
_STRING = r""""(?:[^"\\\n]|\\.)*+"?|'[^'\n]*+'?"""
_LONG_STRING = r'"""(?:[^"\\]|\\(?s:.)|"(?!""))*+"{0,5}' + r"|'''(?:[^']|'(?!''))*+'{0,5}"
_NAME = re.compile(rf"[\w-]++|{_STRING}")
_STATEMENT = re.compile(rf"\s*+(\[\[?)?((?:[ \t.]++|{_NAME.pattern})*+)")
_TOKEN = re.compile(rf"{_LONG_STRING}|{_STRING}|#[^\n]*+|[\[\]{{}}\n]")


def gather(text: str, top: Shape) -> None:
    lines = _key_lines(text)
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        found = re.search(r"\(at line (\d+)", str(error))
        raise UnreadableError(int(found[1]) if found else text.count("\n") + 1, "this is not valid TOML") from error
    _add(table, top, (), lines)


def _add(value: Any, shape: Shape, path: _Path, lines: dict[_Path, int]) -> None:
    shape.add(_TYPES[type(value)])
    if shape.depth >= DEEPEST:
        return
    if isinstance(value, dict):
        for key, member in value.items():
            _add(member, shape.key(key, lines.get((*path, key), shape.line)), (*path, key), lines)
    elif isinstance(value, list):
        for item in value:
            _add(item, shape.item(shape.line), path, lines)


def _key_lines(text: str) -> dict[_Path, int]:
    counter = LineCounter(text)
    lines: dict[_Path, int] = {}
    table: _Path = ()
    at = 0
    while at < len(text) and (statement := _STATEMENT.match(text, at)):
        line = counter.at(statement.start(2))
        names = tuple(name.strip("\"'") for name in _NAME.findall(statement[2]))
        if len(names) > XML_DEPTH:  # the parser's work grows with the square of this
            raise UnreadableError(line, f"keys nest more than {XML_DEPTH} deep")
        table, path = (names, names) if statement[1] else (table, table + names)
        for size in range(min(len(path), DEEPEST)):
            lines.setdefault(path[: size + 1], line)
        at = _statement_end(text, statement.end())
    return lines


def _statement_end(text: str, at: int) -> int:
    depth = 0
    for token in _TOKEN.finditer(text, at):
        depth += (token[0] in ("[", "{")) - (token[0] in ("]", "}"))
        if token[0] == "\n" and depth <= 0:
            return token.end()
    return len(text)
