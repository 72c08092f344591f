"""Checks a folder of landing pages. It needs neither the store nor the sources."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from unabridged.errors import DamagedError
from unabridged.store.export.front_matter import MARK, VERSION, body_digest, open_page, read_body, read_fields
from unabridged.store.records import Status
from unabridged.store.verify.figures import Amount, Figures, Omitted, contradictions
from unabridged.store.verify.verdict import Finding, Verdict, verdict

_Digest = Annotated[str, Meta(pattern="^[0-9a-f]{64}$")]


class _Page(Struct):
    """The keys that a page can't do without. People and other programs may add their own."""

    sources: Annotated[list[_Digest], Meta(min_length=1)]
    extraction: Status
    extraction_estimate: Amount
    extraction_yield: Amount
    extraction_ratio: Annotated[float, Meta(ge=0, le=1)]
    extraction_ocr: bool
    extraction_omissions: list[Omitted]
    body_sha256: _Digest
    #: Pages of the first release lack it.
    extraction_doubts: list[Any] = []


def verify_pages(place: Path) -> Verdict:
    """`place` is a folder, or one page."""
    faults: list[Finding] = []
    checked = 0
    for path in _pages_in(place, faults) if place.is_dir() else [place]:
        checked += 1
        faults += (Finding(str(path), fault) for fault in _faults(path))
    if not checked:
        faults.append(Finding(str(place), "it holds no store and no landing page"))
    return verdict("pages", checked, faults)


def _pages_in(folder: Path, faults: list[Finding]) -> Iterator[Path]:
    """What is hidden is no page: a draft, `.git`, or the `._` files that macOS leaves."""

    def unlisted(error: OSError) -> None:
        faults.append(Finding(str(error.filename), f"it can't be listed ({error.strerror})"))

    for parent, folders, names in os.walk(folder, onerror=unlisted):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        shown = (name for name in sorted(names) if not name.startswith("."))
        yield from (Path(parent, name) for name in shown if name.lower().endswith((".md", ".markdown")))


def _faults(path: Path) -> Iterator[str]:
    try:
        if not path.is_file():
            raise DamagedError("it is not a regular file")
        with open_page(path) as file:
            page = _page(read_fields(file))
            digest = body_digest(read_body(file))
    except DamagedError as error:
        yield str(error)
    except UnicodeError:
        yield "it is not UTF-8: it was cut, or saved in another encoding"
    except OSError as error:
        yield f"it can't be read ({error.strerror})"
    else:
        estimate, extracted, omissions = page.extraction_estimate, page.extraction_yield, page.extraction_omissions
        figures = Figures(
            estimate, extracted, page.extraction_ratio, page.extraction_ocr, omissions, page.extraction_doubts
        )
        yield from contradictions(page.extraction, figures)
        if digest != page.body_sha256:
            yield "its body was cut or changed, since it does not match body_sha256"


def _page(fields: Mapping[str, Any]) -> _Page:
    if isinstance(version := fields.get(MARK), int) and version > VERSION:
        raise DamagedError(f"it has format {version}, which needs a newer unabridged")
    known = {key: fields[key] for key in _Page.__struct_fields__ if fields.get(key) is not None}
    if lacking := [field.name for field in msgspec.structs.fields(_Page) if field.required and field.name not in known]:
        raise DamagedError(f"it lacks {', '.join(lacking)}")
    try:
        return msgspec.convert(known, _Page)
    except msgspec.ValidationError as error:
        raise DamagedError(f"its front matter has a bad value ({error})") from error
