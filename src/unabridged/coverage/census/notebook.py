"""The census of a notebook: the text under each cell's keys, whatever type the cell or its outputs claim."""

import html
import re
from functools import partial
from typing import Any

from unabridged.coverage.census import Census
from unabridged.coverage.tally import Tally, of_text
from unabridged.parsers.notebook import DATA_URL, FORMS, PICTURES, forms_of, member, notebook_of, on_screen, text_of
from unabridged.source import Source

_INDEPENDENCE = "The census shares the reader's JSON parser, its order of a result's forms, and its terminal rules."
_MARKUP = re.compile(r"<(script|style)\b.*?(?:</\1\s*>|\Z)|<!--.*?(?:-->|\Z)|<[^<>]*>", re.DOTALL | re.IGNORECASE)


def survey(source: Source) -> Census:
    cells = enumerate(source.shared(notebook_of).cells, 1)
    return Census({f"cell{number}": partial(_cell, source, cell) for number, cell in cells}, _INDEPENDENCE)


def _cell(source: Source, cell: Any) -> Tally:
    text = text_of(member(cell, "source")) + text_of(member(cell, "input"))
    tally = _markdown(text) if member(cell, "cell_type") == "markdown" else of_text(text)
    attachments, outputs = member(cell, "attachments"), member(cell, "outputs")
    tally.images += len(attachments) if isinstance(attachments, dict) else 0
    outputs = [output for output in outputs if isinstance(output, dict)] if isinstance(outputs, list) else []
    printed = ""
    for output in outputs:
        if output.get("output_type") == "stream":
            printed += text_of(output.get("text"))
        else:
            tally += _result(source, output)
    return tally + of_text(on_screen(printed))


def _result(source: Source, output: dict[str, Any]) -> Tally:
    if raised := output.get("traceback") or [output[key] for key in ("ename", "evalue") if key in output]:
        lines = raised if isinstance(raised, list) else [raised]
        return of_text(*[on_screen(text_of(line)) for line in lines])
    forms = forms_of(output)
    for media_type in filter(forms.__contains__, FORMS):
        text = text_of(forms[media_type])
        count = _form(source, media_type, text)
        if count.weight or count.images or _has_signs(media_type, text):
            return count
    return Tally()


def _has_signs(media_type: str, text: str) -> bool:
    """Whether a form of an output has any visible text. Punctuation counts, since such a form is the one shown."""
    return bool((html.unescape(_MARKUP.sub("", text)) if media_type == "text/html" else text).strip())


def _form(source: Source, media_type: str, text: str) -> Tally:
    if media_type in PICTURES:
        return Tally(images=1)
    if media_type == "text/html":
        from unabridged.coverage.census.html import count_fragment

        return count_fragment(source.inner(text.encode(), declared_encoding="utf-8"))
    return _markdown(text) if media_type == "text/markdown" else of_text(on_screen(text))


def _markdown(text: str) -> Tally:
    bare, pictures = DATA_URL.subn("", text)
    return of_text(bare, images=pictures)
