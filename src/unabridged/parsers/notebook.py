"""A Jupyter notebook's JSON, and the rules for which of its stored text a person sees."""

import json
import re
from typing import Any, NamedTuple

from unabridged.errors import DamagedError, Option, Remedy
from unabridged.parsers.text import decode_whole
from unabridged.source import Source

#: The forms of a result, the best first. One is shown, and the others are copies.
PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml", "application/pdf")
FORMS = (*PICTURES, "text/html", "text/markdown", "text/latex", "application/json", "text/plain")
#: A picture that is pasted into Markdown or HTML (RFC 2397).
DATA_URL = re.compile(r"data:(image/[\w.+-]+);base64,([A-Za-z0-9+/=]++)")

# nbformat 3 keeps the forms in the output itself, under short names.
_SHORT_NAMES = {form.partition("/")[2].removesuffix("+xml"): form for form in FORMS} | {"text": "text/plain"}
# ECMA-48, 5.4 and 5.6: control sequences, control strings, and the choice of a character set.
_TERMINAL_CODE = re.compile(r"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|\][^\x07\x1b]*+(?:\x07|\x1b\\)|[()][0-B])")
_SURROGATE = re.compile("[\ud800-\udfff]")


class Notebook(NamedTuple):
    """A notebook's cells and metadata as they are stored, so any value may be of any type."""

    cells: list[Any]
    metadata: Any


def notebook_of(source: Source) -> Notebook:
    """Reads nbformat 4 or 3. Use `source.shared`."""
    text, bad_bytes, _ = source.shared(decode_whole)
    parser = json.JSONDecoder(strict=False)
    try:
        # Binary data after the JSON may leave scraps.
        book = parser.raw_decode(text.lstrip())[0] if bad_bytes else parser.decode(text.rstrip("\0"))
    except json.JSONDecodeError as error:
        raise _invalid(f"its JSON breaks at line {error.lineno}") from error
    except (ValueError, RecursionError) as error:
        raise _invalid("its JSON holds a value that is too long or nests too deep") from error
    holders = book.get("worksheets", [book]) if isinstance(book, dict) else None
    if not isinstance(holders, list) or not all(isinstance(member(sheet, "cells"), list) for sheet in holders):
        raise _invalid("it has no list of cells")
    return Notebook([cell for sheet in holders for cell in sheet["cells"]], book.get("metadata"))


def member(value: Any, *path: str) -> Any:
    """What lies under the keys, or None."""
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text_of(value: Any) -> str:
    """A stored value as text. A string may be whole or a list of lines, and any other value is given as JSON."""
    if isinstance(value, list) and all(isinstance(line, str) for line in value):
        value = "".join(value)
    if not isinstance(value, str):
        value = "" if value is None else json.dumps(value, ensure_ascii=False, indent=1)
    return _SURROGATE.sub("\ufffd", value).replace("\r\n", "\n")


def on_screen(text: str) -> str:
    """The text as a terminal leaves it: without its codes, and with only the last state of a redrawn line."""
    text = _TERMINAL_CODE.sub("", text).replace("\b", "")
    if "\r" not in text:
        return text
    return "\n".join(line.rstrip("\r ").rpartition("\r")[2] for line in text.split("\n"))


def forms_of(output: dict[str, Any]) -> dict[str, Any]:
    if isinstance(output.get("data"), dict):
        return dict(output["data"])
    return {_SHORT_NAMES.get(key, key): value for key, value in output.items() if key in _SHORT_NAMES or "/" in key}


def _invalid(cause: str) -> DamagedError:
    return DamagedError(
        f"this is not a valid notebook: {cause}. Pass --type json to read it as text.",
        remedy=Remedy(Option.TYPE, "json"),
    )
