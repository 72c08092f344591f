"""Reads Jupyter notebooks (nbformat 4 and 3): a part for each cell, with what it printed, raised and displayed."""

import base64
from collections import deque
from collections.abc import Iterator
from functools import partial
from itertools import groupby
from typing import Any

import pyromark

from unabridged.errors import Option, Remedy
from unabridged.model import (
    Block,
    Code,
    Contents,
    Figure,
    Gap,
    Heading,
    Label,
    Lines,
    Omission,
    PartKind,
    PartPlan,
    Reason,
    Text,
    descend,
)
from unabridged.model.gaps import damaged
from unabridged.parsers.notebook import DATA_URL, FORMS, forms_of, member, notebook_of, on_screen, text_of
from unabridged.readers.families.text.lines import encoding_doubts, whole_text
from unabridged.readers.registry import blocks_in_place
from unabridged.source import Source

_SCRIPTS = ("application/javascript", "text/javascript", "javascript")


def read(source: Source) -> Contents:
    cells, metadata = source.shared(notebook_of)
    language = text_of(member(metadata, "language_info", "name") or member(metadata, "kernelspec", "language"))
    names = [f"cell{number}" for number in range(1, len(cells) + 1)]
    parts = [
        PartPlan(name, PartKind.CELL, partial(_cell_blocks, source, name, cell, language), (name,))
        for name, cell in zip(names, cells, strict=True)
    ]
    return Contents(parts, lambda: _properties(metadata))


def _properties(metadata: Any) -> dict[str, str]:
    authors = member(metadata, "authors")
    names = [text_of(member(author, "name") or author) for author in authors] if isinstance(authors, list) else []
    found = {
        "title": text_of(member(metadata, "title")),
        "author": ", ".join(names),
        "kernel": text_of(member(metadata, "kernelspec", "display_name")),
    }
    return {key: value for key, value in found.items() if value}


def _cell_blocks(source: Source, name: str, cell: Any, language: str) -> Iterator[Block]:
    if (doubts := encoding_doubts(source)) and not text_of(cell).isascii():
        yield from doubts
    for distance, block in enumerate(_content(source, cell, language)):
        block.address = f"{name}+{distance}" if distance else name
        if isinstance(block, Lines):
            block.within = f"{name}/"
        yield block
    if name == "cell1":
        yield from (remark for remark in whole_text(source)[1] if isinstance(remark, Gap))


def _content(source: Source, cell: Any, language: str) -> Iterator[Block]:
    if not isinstance(cell, dict):
        yield damaged("cell", "it is not a JSON object")
        return
    yield from _input_blocks(source, cell, language)
    if isinstance(attachments := cell.get("attachments"), dict):
        for file_name, forms in attachments.items():
            if isinstance(forms, dict) and forms:
                yield _picture(*next(iter(forms.items())), name=text_of(file_name))
    outputs = cell.get("outputs") or []
    yield from _output_blocks(source, outputs if isinstance(outputs, list) else [outputs])


def _input_blocks(source: Source, cell: dict[str, Any], language: str) -> Iterator[Block]:
    text, kind = text_of(cell.get("source", cell.get("input"))), cell.get("cell_type")
    if not text.strip():
        return
    if kind == "markdown":
        yield from _markdown(source, text)
    elif kind == "heading":
        yield Heading(text, level=level if isinstance(level := cell.get("level"), int) else 1)
    elif kind == "code":
        own = cell.get("language") or member(cell, "metadata", "vscode", "languageId")
        yield Code(text, language=text_of(own) or language)
    else:
        yield Code(text)


def _output_blocks(source: Source, outputs: list[Any]) -> Iterator[Block]:
    for stream, group in groupby(outputs, _stream_name):
        if stream:  # a stream is stored in the pieces in which it was flushed
            text = on_screen("".join(text_of(output.get("text")) for output in group))
            if text.strip():
                yield from (Label("stderr" if stream == "stderr" else "output"), Code(text))
        else:
            for output in group:
                yield from _output(source, output)


def _stream_name(output: Any) -> str:
    if member(output, "output_type") != "stream":
        return ""
    return text_of(output.get("name") or output.get("stream")) or "stdout"


def _output(source: Source, output: Any) -> list[Block]:
    if not isinstance(output, dict):
        return [damaged("output", "it is not a JSON object")]
    if "traceback" in output or "ename" in output:
        return [Label("error"), Code(_error(output))]
    forms = forms_of(output)
    for media_type in FORMS:
        if media_type in forms and _shows(blocks := _form_blocks(source, media_type, forms[media_type])):
            return [Label("output"), *blocks]
    unknown = [type for type in forms if type not in FORMS and type not in _SCRIPTS and forms[type]]
    return [_unknown(text_of(unknown[0]))] if unknown else []


def _error(output: dict[str, Any]) -> str:
    frames = output.get("traceback")
    traceback = on_screen("\n".join(map(text_of, frames)) if isinstance(frames, list) else text_of(frames))
    name, message = (on_screen(text_of(output.get(key))) for key in ("ename", "evalue"))
    if traceback.strip() and message.strip() in traceback:
        return traceback
    return f"{traceback}\n{name}: {message}".lstrip("\n")


def _shows(blocks: list[Block]) -> bool:
    """Whether the blocks show anything. HTML that is only a script does not, and gives way to the next form."""
    return any(
        block.text.strip() if isinstance(block, Text | Lines) else isinstance(block, Figure | Gap)
        for block in descend(blocks)
    )


def _unknown(media_type: str) -> Gap:
    cause = f"it is stored only as {media_type}"
    advice, remedy = "pass --type json to see its data", Remedy(Option.TYPE, "json")
    return Gap(Omission("output", Reason.UNSUPPORTED, cause=cause, advice=advice, remedy=remedy))


def _form_blocks(source: Source, media_type: str, stored: Any) -> list[Block]:
    if media_type == "text/html":
        from unabridged.readers.families.web import read_fragment

        return read_fragment(source.inner(text_of(stored).encode(), declared_encoding="utf-8"))
    if media_type == "text/markdown":
        return list(_markdown(source, text_of(stored)))
    if media_type in ("text/plain", "text/latex", "application/json"):
        language = "" if media_type == "text/plain" else media_type.partition("/")[2]
        return [Code(on_screen(text_of(stored)), language=language)]
    return [_picture(media_type, stored)]


def _picture(media_type: str, stored: Any, name: str = "") -> Figure | Gap:
    text = text_of(stored)
    try:
        data = text.encode() if text.lstrip().startswith("<") else base64.b64decode(text + "==")
    except ValueError:
        return damaged("picture", "it is not valid base64")
    return Figure(media_type=text_of(media_type), size=len(data), name=name, read=lambda: data)


def _markdown(source: Source, text: str) -> Iterator[Block]:
    """The text as it is, in sections. Pictures that are pasted into it follow it."""
    bare = DATA_URL.sub("", text).rstrip("\n") + "\n"
    inner = source.inner((bare + _missing_fence(bare)).encode(), declared_encoding="utf-8")
    yield from (block for block in blocks_in_place(inner, "markdown") if isinstance(block, Lines))
    yield from (_picture(*found) for found in DATA_URL.findall(text))


def _missing_fence(text: str) -> str:
    """The line that closes a code fence which the cell leaves open, as a cell's end does (CommonMark 4.5)."""
    if "```" not in text and "~~~" not in text:
        return ""
    probe = text + "\n."
    [(event, place)] = deque(pyromark.events_with_range(probe), maxlen=1)
    if event != {"End": "CodeBlock"}:
        return ""
    opening = probe.encode()[place["start"] :].lstrip()
    return opening[: len(opening) - len(opening.lstrip(opening[:1]))].decode() + "\n"
