"""Source code, line for line. With `docs_only`, all but its docstrings and comments is boilerplate."""

from collections.abc import Iterable, Iterator

from unabridged.model import Block, Contents, Label, Lines, Notice, PartKind, PartPlan, Role
from unabridged.readers.families.text.lines import read_lines, whole_text
from unabridged.source import Source


def read(source: Source) -> Contents:
    blocks = _documentation if source.options.docs_only else read_lines
    return Contents([PartPlan("body", PartKind.BODY, lambda: blocks(source), ("text",))])


def _documentation(source: Source) -> Iterator[Block]:
    from unabridged.readers.code.comments import documentation, language_of

    text, remarks = whole_text(source)
    yield from remarks
    if not (language := language_of(source.suffix, text)):
        yield Notice("the language is not known, so the code is shown too; give the file its usual suffix")
        yield Lines(text, 1)
        return
    ranges = list(_widened(text, documentation(text, language)))
    if not ranges:
        yield Label("the file has no docstrings or comments", blank=True)
    at, line = 0, 1
    for start, end in [*ranges, (len(text), len(text))]:
        if code := text[at:start]:
            yield Lines(code, line, role=Role.BOILERPLATE)
        if prose := text[start:end]:
            # Code may follow a comment on its line. The comment still ends a line of the output.
            yield Lines(prose.removesuffix("\n") + "\n", line + code.count("\n"))
        at, line = end, line + text.count("\n", at, end)


def _widened(text: str, ranges: Iterable[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """Joins the ranges that only white space parts, and gives each its indent and the blank rest of its line."""
    joined: list[list[int]] = []
    for start, end in ranges:
        if joined and not text[joined[-1][1] : start].strip():
            joined[-1][1] = end
        else:
            joined.append([start, end])
    for start, end in joined:
        start += len(text[start:end]) - len(text[start:end].lstrip())
        end = start + len(text[start:end].rstrip())
        indent, rest = start, end
        while indent and text[indent - 1] in " \t":
            indent -= 1
        while rest < len(text) and text[rest] in " \t":
            rest += 1
        if start < end:
            starts_line, ends_line = not indent or text[indent - 1] == "\n", text[rest : rest + 1] in ("", "\n")
            yield indent if starts_line else start, min(rest + 1, len(text)) if ends_line else end
