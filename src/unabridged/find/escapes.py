"""Backslash escapes, as JSON has them (RFC 8259, 7). Text is searched both as it is written and as it decodes."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache

#: A surrogate pair, or one code unit.
_LETTER = r"u[dD][89abAB][0-9a-fA-F]{2}\\u[0-9a-fA-F]{4}|u[0-9a-fA-F]{4}"
_OF_LETTERS = re.compile(rf"\\(?:{_LETTER}|\\)")
_OF_ALL = re.compile(rf'\\(?:{_LETTER}|["/\\]|[nrt](?:\\[nrt]| )*+)')
#: Without one of these signs of JSON, `\n` and `\t` are likelier the start of a folder's name or a TeX command.
_JSON = re.compile(r'"\s?:\s*["\[{]|\[\s*"|\\n\\n|\\r\\n|\.\\n')


def found_in(text: str) -> Iterator[tuple[int, int, str]]:
    """The start and end of each escape, and what it stands for. A run of white space counts as one."""
    if "\\" in text:
        is_json = _JSON.search(text)
        for escape in (_OF_ALL if is_json else _OF_LETTERS).finditer(text):
            if is_json or escape[0] != "\\\\":
                yield escape.start(), escape.end(), _decoded(escape[0])


def unescaped(text: str) -> str:
    pieces: list[str] = []
    at = 0
    for start, end, meaning in found_in(text):
        pieces += text[at:start], meaning
        at = end
    return "".join(pieces) + text[at:]


@lru_cache(maxsize=4096)
def _decoded(escape: str) -> str:
    meaning: str = json.loads(f'"{escape}"')
    return meaning.encode(errors="replace").decode()  # half of a surrogate pair
