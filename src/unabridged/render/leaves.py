"""The Markdown of blocks that are one line wherever they stand."""

from unabridged.model import Block, DoubtMark, Figure, Gap, Label, Note, Reason
from unabridged.render import escape, phrases


def ours(text: str) -> str:
    """Text that stands inside markup of ours, on one line."""
    return escape.inline(escape.one_line(text), alone=False, brackets=True)


def remark(block: Block) -> str:
    """The bracketed line for a picture, a label, a gap or a doubt; nothing for any other block."""
    if isinstance(block, Figure):
        return f"[{block.subject}: {ours(block.alt)}]" if block.alt.strip() else f"[{block.subject}]"
    if isinstance(block, Label):
        return f"[{ours(block.text)}]"
    if isinstance(block, Gap) and block.visible:
        verdict = "degraded" if block.omission.reason is Reason.DEGRADED else "not read"
        return f"[{verdict}: {ours(phrases.explanation(block.omission))}]"
    if isinstance(block, DoubtMark):
        return f"[doubt: {ours(phrases.why_in_doubt(block.doubt))}]"
    return ""


def note_label(note: Note) -> str:
    return ours(f"{note.label or 'Note'} by {note.author}" if note.author else note.label)
