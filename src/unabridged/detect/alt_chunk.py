"""Detects the kind of an altChunk: a part in another format, which Word merges into the document on opening."""

from unabridged.detect import detect
from unabridged.kinds import TEXT_KINDS
from unabridged.parsers.opc import Package
from unabridged.source import Source


def chunk_source(package: Package, part: str) -> tuple[Source, str] | None:
    """The altChunk as a source, with its kind. None unless it is HTML, MHTML, RTF or text."""
    if next(package.archive.chunks(part, 2), b"PK") == b"PK":
        return None
    package.limits.check("parsed_bytes", package.archive.size(part), f"the size of {part} in bytes")
    # Word goes by the content type, and such a page often lacks <html>.
    source = package.source.inner(package.archive.read(part), "chunk.html" if _is_page(package, part) else "chunk")
    kind = detect(source)
    if kind.name in ("html", "mhtml", "rtf"):
        return source, kind.name
    if kind.name == "eml":
        return source, "mhtml"
    return (source, "text") if kind in TEXT_KINDS else None


def _is_page(package: Package, part: str) -> bool:
    return "html" in package.content_type(part) or part.lower().endswith((".htm", ".html", ".xhtml"))
