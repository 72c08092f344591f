"""What the bytes are."""

from unabridged.errors import UnsupportedError
from unabridged.kinds import KINDS, Kind
from unabridged.source import Source


def detect(source: Source) -> Kind:
    if source.head.startswith(b"PK"):
        from unabridged.containers.opc import Package

        main = source.container(Package).main
        return KINDS[{"word": "docx", "xl": "xlsx", "ppt": "pptx"}[main.partition("/")[0]]]
    if b"%PDF-" in source.head[:1024]:
        return KINDS["pdf"]
    if b"\0" in source.head:
        raise UnsupportedError("this is binary data of no known kind.")
    return KINDS["text"]
