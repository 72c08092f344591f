"""What a code cell printed, raised and displayed."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from unabridged.errors import Option, Remedy
from unabridged.model import Block, Code, Figure, Gap, Label, Lines, Omission, Reason, Text, descend
from unabridged.model.gaps import damaged
from unabridged.parsers.notebook import FORMS, forms_of, member, on_screen, text_of
from unabridged.readers.notebook.forms import form_blocks
from unabridged.source import Source

_SCRIPTS = ("application/javascript", "text/javascript", "javascript")


def output_blocks(source: Source, outputs: list[Any]) -> Iterator[Block]:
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
        if media_type in forms and _shows(blocks := form_blocks(source, media_type, forms[media_type])):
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
    """HTML that is only a script shows nothing, and gives way to the next form."""
    return any(
        block.text.strip() if isinstance(block, Text | Lines) else isinstance(block, Figure | Gap)
        for block in descend(blocks)
    )


def _unknown(media_type: str) -> Gap:
    cause = f"it is stored only as {media_type}"
    advice, remedy = "pass --type json to see its data", Remedy(Option.TYPE, "json")
    return Gap(Omission("output", Reason.UNSUPPORTED, cause=cause, advice=advice, remedy=remedy))
