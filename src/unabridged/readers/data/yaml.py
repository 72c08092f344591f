"""The shape of YAML, from the parser's events: no alias is followed, and no tag is run."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import yaml

from unabridged.limits import XML_DEPTH
from unabridged.readers.data.shape import ARRAY, OBJECT, Shape, UnreadableError

# YAML 1.2.2, 10.3.2: the core schema. Any other plain scalar is a string.
_PLAIN = re.compile(
    r"(?P<null>null|Null|NULL|~|)|(?P<boolean>true|True|TRUE|false|False|FALSE)|(?P<number>0o[0-7]+|0x[0-9a-fA-F]+"
    r"|[-+]?(?:\.\d++|\d++(?:\.\d*+)?)(?:[eE][-+]?\d+)?|[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))"
)


@dataclass(slots=True)
class _OpenCollection:
    shape: Shape
    is_mapping: bool
    value: Shape | None = None  # where the value goes, once its key is read

    def place(self, event: Any, line: int) -> Shape:
        """The shape that the node which starts with `event` belongs to."""
        if not self.is_mapping:
            return self.shape.item(line)
        if value := self.value:
            self.value = None
            return value
        self.value = self.shape.key(getattr(event, "value", "?"), line)
        return Shape()


def gather(text: str, top: Shape) -> None:
    stack: list[_OpenCollection] = []
    documents = 0
    for event in _events(text):
        if isinstance(event, yaml.CollectionEndEvent):
            stack.pop()
        elif isinstance(event, yaml.NodeEvent):
            line = _line(event.start_mark)
            documents += not stack
            shape = stack[-1].place(event, line) if stack else top.key(f"document {documents}", line)
            shape.add(type := _type(event))
            if isinstance(event, yaml.CollectionStartEvent):
                stack.append(_OpenCollection(shape, type == OBJECT))
            if len(stack) > XML_DEPTH:
                raise UnreadableError(line, f"values nest more than {XML_DEPTH} deep")


def _events(text: str) -> Iterator[object]:
    try:
        yield from yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except yaml.YAMLError as error:
        raise UnreadableError(_line(getattr(error, "problem_mark", None)), "this is not valid YAML") from error


def _line(mark: Any) -> int:
    return int(mark.line) + 1 if mark else 1


def _type(event: Any) -> str:
    if isinstance(event, yaml.CollectionStartEvent):
        return OBJECT if isinstance(event, yaml.MappingStartEvent) else ARRAY
    if isinstance(event, yaml.AliasEvent):
        return "alias"
    found = _PLAIN.fullmatch(event.value) if event.implicit[0] else None
    return (found and found.lastgroup) or "string"
