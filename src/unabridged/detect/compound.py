"""What an OLE compound file is, by its streams."""

from unabridged.errors import DamagedError
from unabridged.parsers.ole import Compound
from unabridged.source import Source

# In order: an encrypted package may come with a WordDocument stream that only asks for a newer Word.
_STREAMS = {
    "EncryptedPackage": "encrypted",
    "WordDocument": "doc",
    "Workbook": "xls",
    "Book": "xls",
    "PowerPoint Document": "ppt",
    "PP40": "ppt4",
    "__properties_version1.0": "msg",
    "__nameid_version1.0": "msg",
    "VisioDocument": "visio",
    "Quill": "publisher",
}


def compound_kind(source: Source) -> str:
    try:
        compound = source.shared(Compound)
    except DamagedError:
        return "ole"
    return next((kind for stream, kind in _STREAMS.items() if stream in compound), "ole")
