"""Whether bytes are text, and which kind."""

import codecs
import re

from unabridged.kinds import KINDS, TEXT_KINDS, Kind
from unabridged.source import Source

# Tab, line ends, form feed, and the backspace, bell and escape of a terminal's log are at home in text.
_CONTROL = re.compile("[\x00-\x06\x0e-\x19\x1c-\x1f]")
#: Random bytes have nine control codes in a hundred. Text has none, or a few strays.
_MOST_CONTROLS = 0.02
#: Separators of fields and records in some exports.
_SEPARATORS = "\x01\x1c\x1d\x1e\x1f"

_PROLOG = r"(?:\s|<\?[^>]*>|<!--(?:(?!-->).)*-->)*+"
_MARKUP = {
    "html": _PROLOG + r"<(?:!doctype\s+html|html|head|body)[\s>]",
    "xml": r"\s*<\?xml\s",
}


def is_text(source: Source) -> bool:
    head = _head(source)
    controls = [code for code in _CONTROL.findall(head.rstrip("\0") or head) if code not in _SEPARATORS]
    return len(controls) <= _MOST_CONTROLS * len(head) or (len(controls) == 1 and controls != ["\0"])


def text_kind(source: Source) -> Kind:
    """A suffix that names a kind of text stands, but `.txt` gives way to markup that declares itself."""
    named = next((kind for kind in TEXT_KINDS if kind.has_suffix(source.suffix)), KINDS["text"])
    if named.name == "text":
        head = _head(source)
        if head.lstrip().startswith("<"):
            for name, pattern in _MARKUP.items():
                if re.match(pattern, head, re.IGNORECASE | re.DOTALL):
                    return KINDS[name]
    return named


def _head(source: Source) -> str:
    """Good enough to find control codes and ASCII markup in. Only UTF-16 needs a real decoder for that."""
    if source.options.encoding or source.head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        from unabridged.containers.text import encoding_of

        return source.container(encoding_of).codec.decode(source.head, "replace")[0].removeprefix("\ufeff")
    return source.head.removeprefix(codecs.BOM_UTF8).decode("latin-1")
