"""Jupyter notebooks (nbformat 4 and 3), a part for each cell."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from unabridged.model import Block, Code, Contents, Gap, Heading, Lines, PartKind, PartPlan
from unabridged.model.gaps import damaged
from unabridged.parsers.notebook import member, notebook_of, text_of
from unabridged.readers.families.text.lines import encoding_doubts, whole_text
from unabridged.readers.notebook.forms import markdown, picture
from unabridged.readers.notebook.outputs import output_blocks
from unabridged.source import Source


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
                yield picture(*next(iter(forms.items())), name=text_of(file_name))
    outputs = cell.get("outputs") or []
    yield from output_blocks(source, outputs if isinstance(outputs, list) else [outputs])


def _input_blocks(source: Source, cell: dict[str, Any], language: str) -> Iterator[Block]:
    text, kind = text_of(cell.get("source", cell.get("input"))), cell.get("cell_type")
    if not text.strip():
        return
    if kind == "markdown":
        yield from markdown(source, text)
    elif kind == "heading":
        yield Heading(text, level=level if isinstance(level := cell.get("level"), int) else 1)
    elif kind == "code":
        own = cell.get("language") or member(cell, "metadata", "vscode", "languageId")
        yield Code(text, language=text_of(own) or language)
    else:
        yield Code(text)
