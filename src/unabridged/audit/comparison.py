"""Sets a text against a document."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import repeat
from typing import Any

from unabridged import api
from unabridged.audit import changes, dialect, losses, numbers
from unabridged.audit.matching import Matcher
from unabridged.audit.passages import Passage, Walk
from unabridged.audit.report import Missing, Report, Share
from unabridged.coverage.ledger import Coverage
from unabridged.detect import detect
from unabridged.document.collector import collector_paused
from unabridged.document.document import Document
from unabridged.document.guard import as_refusal
from unabridged.document.part import Part
from unabridged.errors import UsageError
from unabridged.kinds import TEXT_KINDS
from unabridged.model import Reason
from unabridged.options import Options
from unabridged.parsers.text import decode
from unabridged.source import Input, Source, label_of

Text = str | os.PathLike[str]

#: What is assumed of something unread whose size is not known: about a page.
_UNKNOWN_SIZE = 1500


def check(source: Input, text: Text | None = None, **options: Any) -> Report:
    """How much of `source` the text holds. `text` is the text itself, or a Path to it; `options` are those of `open`.

    Without a text, the document's own Markdown is checked.
    """
    with api.open(source, **options) as document:
        return compare(document, text)


def compare(document: Document, text: Text | None = None) -> Report:
    """`check` for a document that is open."""
    with collector_paused():
        return _compare(document, text)


def _compare(document: Document, text: Text | None) -> Report:
    content, figures, in_order = (document.markdown(), "", "") if text is None else _content(text, document.kind)
    plain = dialect.plain(content)
    matcher, walk = Matcher(plain._replace(text=f"{plain.text}\n{figures}")), Walk()
    addresses: list[str] = []
    dropped: dict[str, list[Missing]] = {}
    passages: list[tuple[str, Passage]] = []
    for part in _leaves(document):
        addresses.append(part.address)
        texts, extras = len(matcher.texts), len(walk.extras)
        of_part = list(walk.passages(part.blocks()))
        matcher.offer(of_part)
        passages += zip(repeat(part.address), of_part)
        if text is None:
            dropped[part.address] = _dropped_by_reader(part, matcher.texts[texts:], walk.extras[extras:])
        walk.extras += [part.address, part.label]
    sought = matcher.finish()
    missing = losses.merged(sought, addresses) + _unread(document.finish(), dropped)

    source = dialect.plain("\n".join([*matcher.texts, *walk.extras, *document.metadata.values()]))
    ways = (way for one in sought for way in one.spellings())
    invented = numbers.invented(plain.text, "\n".join([source.text, *source.markup]), ways)
    shares = _shares(dict(zip(addresses, matcher.sizes, strict=True)), missing)
    order = {share.address: index for index, share in enumerate(shares)}
    size = sum(share.characters for share in shares)
    ratio = sum(share.held for share in shares) / size if size else 1.0
    changed = changes.find(passages, dialect.plain(in_order).text if figures else plain.text)
    return Report(ratio, sorted(missing, key=lambda entry: order[entry.part]), invented, shares, changed)


def _content(text: Text, kind: str) -> tuple[str, str, str]:
    """The text; and of a JSON text, its bare numbers apart, and all its values in their order."""
    content = text.replace("\r\n", "\n").replace("\r", "\n") if isinstance(text, str) else read_text(text)
    return (None if kind.startswith("json") else dialect.from_json(content)) or (content, "", "")


def read_text(file: Input) -> str:
    """The text that is to be checked. It may be empty, as a tool that failed leaves it."""
    with as_refusal(label_of(file)), closing(Source.open(file, Options())) as source:
        kind = detect(source)
        if kind not in TEXT_KINDS and kind.name not in ("empty", "binary"):
            raise UsageError(f"this is {kind.description}, not a text to check. Name the source first.")
        # A tool may leave control codes in its text, but not in every other byte as UTF-16 does.
        if kind.name == "binary" and sum(byte < ord("\t") for byte in source.head) > len(source.head) / 3:
            raise UsageError("this is binary data, or UTF-16 without its mark. If it is text, save it as UTF-8.")
        return "".join(piece.text for piece in decode(source))


def _leaves(document: Document) -> Iterator[Part]:
    for part in document.parts:
        child = part.document
        yield from _leaves(child) if child else [part]


def _dropped_by_reader(part: Part, texts: Sequence[str], extras: Sequence[str]) -> list[Missing]:
    """The passages of the census's own text that are in no block."""
    if (counted := part.source_text()) is None:
        return []
    source, read = "".join(counted), "\n".join([*texts, *extras])
    lacking = Counter(dialect.key_of(dialect.composed(source))) - Counter(dialect.key_of(dialect.composed(read)))
    if not lacking:
        return []
    matcher = Matcher(dialect.Plain(dialect.composed(read), []), is_raw=True)
    matcher.offer(Passage(part.address, "source text", line) for line in source.splitlines())
    return losses.merged(matcher.finish(), [part.address])


def _unread(coverage: Coverage, dropped: dict[str, list[Missing]]) -> list[Missing]:
    found: list[Missing] = []
    for line in coverage.parts:
        # OCR may have been read in place of the stored text.
        found += losses.of_ledger(line, [] if line.uncounted else dropped.pop(line.part, []))
    in_parts = {id(omission) for line in coverage.parts for omission in line.omissions}
    of_whole = (o for o in coverage.omissions if id(o) not in in_parts and o.reason is not Reason.POLICY)
    return found + [losses.unread(omission, omission.address) for omission in of_whole]


def _shares(sizes: dict[str, int], missing: Iterable[Missing]) -> list[Share]:
    lacking: dict[str, int] = defaultdict(int)
    for entry in missing:
        size = entry.characters or _UNKNOWN_SIZE
        lacking[entry.part] += size
        sizes[entry.part] = sizes.get(entry.part, 0) + size * entry.unread
    return [Share(address, size, size - lacking[address]) for address, size in sizes.items()]
