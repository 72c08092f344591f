"""Opens a file as a `Report`, in the format that its bytes show."""

from unabridged.detect import detect
from unabridged.document.opening import open_source
from unabridged.errors import EncryptedError, InputError, UnabridgedError, UnsupportedError
from unabridged.kinds import Kind
from unabridged.options import Options
from unabridged.source import Input
from unabridged.template.model import Report

_WORD_OPENS = frozenset({"doc", "rtf", "odt", "word2", "wordperfect", "mhtml"})


def open_report(file: Input, *, tracked: bool = False) -> Report:
    """Open a Word document or a web page, in memory, so nothing needs closing. With `tracked`, it marks its changes."""
    with open_source(file, Options(), None, snapshot=True) as source:
        kind = detect(source)
        if kind.name == "docx" and tracked:
            from unabridged.template.word.tracked import TrackedWordReport

            return TrackedWordReport(source)
        if kind.name == "html" and tracked:
            from unabridged.template.html.tracked import TrackedHtmlReport

            return TrackedHtmlReport(source)
        if kind.name == "docx":
            from unabridged.template.word.report import WordReport

            return WordReport(source)
        if kind.name == "html":
            from unabridged.template.html import HtmlReport

            return HtmlReport(source)
        raise _refusal(kind, source.cut_short)


def _refusal(kind: Kind, cut_short: str) -> UnabridgedError:
    what = f"this is {kind.description}"
    if kind.name == "empty":
        return InputError(f"{what}. {kind.advice}")
    if kind.name == "encrypted":
        return EncryptedError(f"{what}. Open it with its password, save a copy without one, and use that.")
    if cut_short:
        return UnsupportedError(f"{what}, and {cut_short}. Download or copy it again.")
    advice = "Save it as .docx, and use that" if kind.name in _WORD_OPENS else "Name the report that it comes from"
    return UnsupportedError(f"{what}, and a report must be a Word document (.docx) or a web page. {advice}.")
