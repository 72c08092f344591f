"""One web page that shows a source beside its text, with the losses marked."""

from collections.abc import Iterator

from unabridged.document.document import Document
from unabridged.viewer import losses, page
from unabridged.viewer.sections import sections_of


def view(document: Document, text: str | None = None, text_name: str = "the text") -> Iterator[str]:
    """The page's HTML in pieces. Without `text`, the source stands beside our own Markdown."""
    sections = sections_of(document)
    coverage = document.finish()
    verdict = losses.from_ledger(sections, coverage) if text is None else losses.from_audit(sections, document, text)
    title = document.name or "standard input"
    return page.html(title, "Markdown by unabridged" if text is None else text_name, sections, verdict)
