"""A landing page's front matter, and the digest that binds it to the body. A field is never renamed or taken away."""

import hashlib
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from enum import StrEnum
from pathlib import Path
from typing import IO, Any

import msgspec

from unabridged.errors import DamagedError
from unabridged.render.schema import Doubt, Omission
from unabridged.store.export.selection import Exported

VERSION = 1
#: The first key, whose value is the format's version. A file that has it is one of ours.
MARK = "unabridged_page"
ID_DIGITS = 16

_FENCE = "---"
_RATIO_STEPS = 10_000
_MOST_CHARACTERS = 1 << 24
_DEEPEST = 32
_BATCH_CHARACTERS = 1 << 16
# YAML 1.1, 5.1 and 5.4: what is not printable or breaks a line. Also a fence, for programs that split a page at one.
_UNSAFE = re.compile(r'["\\\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]|(?<=-)-(?=-)')


def front_matter(file: Exported, body: Iterable[str]) -> str:
    """A key to a line, so that no value can reach the start of one."""
    coverage = file.coverage
    fields = {
        MARK: VERSION,
        "page_id": page_id(file),
        "title": file.reading.metadata.get("title", "").strip() or file.name,
        "path": file.path,
        "sources": [file.sha256],
        "media_type": file.reading.media_type,
        "reader": file.reader.name,
        "reader_version": file.reader.version,
        "tenant": file.store.scope.tenant,
        "profile": file.store.scope.profile,
        "extraction": file.reading.status,
        "extraction_outdated": file.entry.outdated,
        "extraction_estimate": msgspec.structs.asdict(coverage.estimate),
        "extraction_yield": msgspec.structs.asdict(coverage.extracted),
        # Rounded down, so that it crosses no threshold.
        "extraction_ratio": math.floor(coverage.ratio * _RATIO_STEPS) / _RATIO_STEPS,
        "extraction_ocr": coverage.ocr,
        "extraction_omissions": _summed(coverage.omissions),
        "extraction_doubts": _first_of_each(coverage.doubts),
        "body_sha256": body_digest(body),
    }
    return "\n".join([_FENCE, *(f"{key}: {_flow(value)}" for key, value in fields.items()), _FENCE, ""])


def page_id(file: Exported) -> str:
    return file.identity[:ID_DIGITS]


def body_digest(texts: Iterable[str]) -> str:
    """White space is left out, since editors and Git change line ends and trim lines."""
    digest = hashlib.sha256()
    for text in texts:
        digest.update("".join(text.split()).encode())
    return digest.hexdigest()


def open_page(path: Path) -> IO[str]:
    return path.open(encoding="utf-8-sig")


def read_fields(page: IO[str]) -> Mapping[str, Any]:
    """Leaves `page` at the start of the body. The message of a `DamagedError` is a clause."""
    if page.readline(_BATCH_CHARACTERS).strip() != _FENCE:
        raise DamagedError("it has no front matter, so it lacks extraction_estimate and extraction_yield")
    lines, room = [], _MOST_CHARACTERS
    while (line := page.readline(room)).rstrip() != _FENCE:
        if not line:
            raise DamagedError("its front matter is never closed")
        lines.append(line)
        room -= len(line)
    fields = _parsed("".join(lines))
    if not isinstance(fields, dict):
        raise DamagedError("its front matter has no keys, so it lacks extraction_estimate and extraction_yield")
    return fields


def read_body(page: IO[str]) -> Iterator[str]:
    return iter(lambda: page.read(_BATCH_CHARACTERS), "")


def _parsed(text: str) -> object:
    import yaml

    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        depth = 0
        for event in yaml.parse(text, loader):  # libyaml's composer recurses with no bound
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > _DEEPEST:
                raise DamagedError(f"its front matter is nested more than {_DEEPEST} deep")
        return yaml.load(text, loader)
    except (yaml.YAMLError, ValueError) as error:
        raise DamagedError(f"its front matter is not YAML ({getattr(error, 'problem', error)})") from error


def _summed(omissions: Iterable[Omission]) -> list[dict[str, object]]:
    counts: Counter[tuple[str, str, str]] = Counter()
    firsts: dict[tuple[str, str, str], str] = {}
    for omission in omissions:
        key = omission.subject, omission.reason, omission.unit
        counts[key] += omission.count
        firsts.setdefault(key, omission.address)
    names = "subject", "reason", "unit", "count", "address"
    return [dict(zip(names, (*key, count, firsts[key]), strict=True)) for key, count in counts.items()]


def _first_of_each(doubts: Iterable[Doubt]) -> list[dict[str, str]]:
    firsts: dict[tuple[str, str], str] = {}
    for doubt in doubts:
        firsts.setdefault((doubt.code, doubt.cause), doubt.address)
    return [{"code": code, "cause": cause, "address": address} for (code, cause), address in firsts.items()]


def _flow(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_flow(inner)}" for key, inner in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_flow, value)) + "]"
    if isinstance(value, str) and not isinstance(value, StrEnum):
        return '"' + _UNSAFE.sub(_escaped, value) + '"'
    return str(value).lower()


def _escaped(match: re.Match[str]) -> str:
    return "\\" + match[0] if match[0] in '"\\' else f"\\u{ord(match[0]):04x}"
