"""The kinds of file that can be told apart, and which of them can be read."""

from typing import NamedTuple


class Kind(NamedTuple):
    name: str
    description: str
    suffixes: str
    reader: str = ""
    census: str = ""
    advice: str = ""


KINDS = {
    kind.name: kind
    for kind in [
        Kind("docx", "a Word document", "docx docm dotx dotm", "docx", "docx"),
        Kind("xlsx", "an Excel workbook", "xlsx xlsm", "xlsx", "xlsx"),
        Kind("pptx", "a PowerPoint presentation", "pptx pptm", "pptx", "pptx"),
        Kind("pdf", "a PDF document", "pdf", "pdf", "pdf"),
        Kind("text", "plain text", "txt", "text", "text"),
    ]
}
