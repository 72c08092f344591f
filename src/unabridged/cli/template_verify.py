"""The command that proves that a refreshed report differs from the old one in its data alone."""

from argparse import Namespace
from collections.abc import Iterator
from typing import TYPE_CHECKING

from unabridged.cli.arguments import Commands, add_command
from unabridged.cli.output import DONE, NEGATIVE, shown, write
from unabridged.cli.template_shared import add_names, given_names, numbered

if TYPE_CHECKING:
    from unabridged.template.verifying.verdict import Verdict

_SAVED_AGAIN = (
    "FAILED: the new file seems to have been saved again by a word processor, which rewrites every part. "
    "Verify the file that `template refresh` wrote."
)
_SHOWN_IF_SAVED_AGAIN = 3


def add_commands(commands: Commands) -> None:
    summary = "prove that two reports differ in their slots, rows, charts and pictures alone"
    examples = "q2.docx q3.docx", "q2.docx q3.docx --values q3.json --json"
    parser = add_command(commands, "verify", _verify, summary, *examples)
    parser.add_argument("old", metavar="OLD", help="the report that was refreshed")
    parser.add_argument("new", metavar="NEW", help="the result")
    parser.add_argument("--values", metavar="VALUES", help="the intended changes: these must be made, and no others")
    parser.add_argument("--json", action="store_true", help="the changes and differences as JSON")
    add_names(parser)


def _verify(arguments: Namespace) -> int:
    from unabridged.render import json
    from unabridged.template.verifying import verify

    verdict = verify(arguments.old, arguments.new, arguments.values, given_names(arguments))
    lines = [json.dumps(verdict.to_dict())] if arguments.json else map(shown, _lines(verdict))
    write(line + "\n" for line in lines)
    return DONE if verdict.passed else NEGATIVE


def _lines(verdict: "Verdict") -> Iterator[str]:
    for change in () if verdict.saved_again else verdict.changes:
        yield f"{change.kind} {change.id}: {change.old} -> {change.new}"
    for difference in verdict.differences[: _SHOWN_IF_SAVED_AGAIN if verdict.saved_again else None]:
        yield f"{difference.place}: {difference.problem}"
        if difference.old or difference.new:
            yield f"  old: {difference.old}"
            yield f"  new: {difference.new}"
    if verdict.saved_again:
        yield _SAVED_AGAIN
    elif verdict.passed:
        yield f"Verified: {numbered(len(verdict.changes), 'change')}, and all else is identical."
    else:
        yield f"FAILED: {numbered(len(verdict.differences), 'difference')}."
