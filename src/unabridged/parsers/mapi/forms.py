"""The names of an Outlook item's voting buttons and custom fields, which it stores in binary properties."""

import io
from collections.abc import Callable, Iterator

from unabridged.errors import DamagedError
from unabridged.parsers.mapi import Properties

_VERBS, _FIELD_DEFINITIONS = 0x8520, 0x8540  # PidLidVerbStream, PidLidPropertyDefinitionStream
_VOTE = 4  # the other verbs are Reply, Forward and the like
_VERB_TAIL_BYTES = 29
_WITH_SKIP_BLOCKS = 0x0103
_IS_CUSTOM = 1
#: The internal type of a field that is shown as a percentage.
PERCENT = 2


class _Stream(io.BytesIO):
    def take(self, size: int) -> bytes:
        if len(data := self.read(size)) < size:
            raise DamagedError("the list of its voting buttons or custom fields is cut short")
        return data

    def number(self, size: int) -> int:
        return int.from_bytes(self.take(size), "little")

    def wide_text(self, length_bytes: int) -> str:
        return self.take(2 * self.number(length_bytes)).decode("utf-16-le", "replace")


def voting_buttons(properties: Properties) -> list[str]:
    return [name for name, kind in _listed(properties, _VERBS, _verbs) if kind == _VOTE]


def custom_fields(properties: Properties) -> list[tuple[str, int]]:
    """The name and internal type of each custom field. Its value is the property of that name."""
    return _listed(properties, _FIELD_DEFINITIONS, _definitions)


def _listed(
    properties: Properties, key: int, parse: Callable[[_Stream], Iterator[tuple[str, int]]]
) -> list[tuple[str, int]]:
    found: list[tuple[str, int]] = []
    try:
        if data := properties.data(key):
            found += parse(_Stream(data))
    except DamagedError as error:
        properties.damage.append(str(error))
    return found


def _verbs(stream: _Stream) -> Iterator[tuple[str, int]]:
    """[MS-OXOMSG] 2.2.1.74: each verb with four 8-bit strings, and then each verb's name twice in UTF-16."""
    stream.take(2)
    kinds = []
    for _ in range(stream.number(4)):
        kinds.append(stream.number(4))
        for _ in range(4):
            stream.take(stream.number(1))
        stream.take(_VERB_TAIL_BYTES)
    if _VOTE in kinds:
        stream.take(2)
        for kind in kinds:
            yield stream.wide_text(1), kind
            stream.wide_text(1)


def _definitions(stream: _Stream) -> Iterator[tuple[str, int]]:
    """The custom fields in a "FieldDefinition stream structure" (the Outlook MAPI reference)."""
    version = stream.number(2)
    for _ in range(stream.number(4)):
        flags, kind = stream.number(4), 0
        stream.take(6)  # the variant type and the dispatch id
        name = stream.wide_text(2)
        for _ in range(5):  # the name, two formulas and two messages, as 8-bit strings
            size = stream.number(1)
            stream.take(stream.number(2) if size == 0xFF else size)
        if version == _WITH_SKIP_BLOCKS:
            kind = stream.number(4)
            while size := stream.number(4):
                stream.take(size)
        if flags & _IS_CUSTOM:
            yield name, kind
