"""Makes patches in bytes."""

from collections.abc import Iterable

from unabridged.errors import UsageError
from unabridged.template.model import Patch


def applied(data: bytes, patches: Iterable[Patch]) -> bytes:
    """Insertions at one offset keep their order, and a replacement that is asked for twice is made once."""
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
