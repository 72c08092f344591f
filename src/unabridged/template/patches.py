"""Applies patches to bytes."""

from collections.abc import Iterable, Sequence

from unabridged.errors import UsageError
from unabridged.template.model import Patch


def applied(data: bytes, patches: Iterable[Patch]) -> bytes:
    """The patched bytes. Insertions at one offset keep their order, and a repeated replacement is made once."""
    view = memoryview(data)
    pieces: list[bytes | memoryview] = []
    at, last = 0, None
    for patch in sorted(patches, key=lambda patch: (patch.start, patch.end)):
        if patch.start < at:
            if patch == last:
                continue
            raise UsageError(f"two changes overlap in {patch.part or 'the page'}. Give each place one new value.")
        pieces += (view[at : patch.start], patch.data)
        at, last = patch.end, patch
    return b"".join([*pieces, view[at:]])


def shared_start(old: Sequence[object], new: Sequence[object]) -> int:
    """The length of the prefix that both have in common."""
    unequal = (at for at, (one, other) in enumerate(zip(old, new, strict=False)) if one != other)
    return next(unequal, min(len(old), len(new)))


def spliced(data: bytes, patches: Iterable[Patch], start: int = 0, end: int | None = None) -> bytes:
    """`data[start:end]`, patched. A patch inside what another replaces is dropped."""
    pieces = []
    for patch in sorted(patches, key=lambda patch: (patch.start, patch.end > patch.start, -patch.end)):
        if patch.start >= start:
            pieces += [data[start : patch.start], patch.data]
            start = patch.end
    return b"".join([*pieces, data[start:end]])
