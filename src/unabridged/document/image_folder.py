"""Writes a document's figures to a folder as image files, each picture once."""

import hashlib
import os
import re
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, count

from unabridged.coverage.ledger import Coverage
from unabridged.document.figures import stored_pictures
from unabridged.document.guard import as_refusal
from unabridged.document.images import displayable, shown_bytes
from unabridged.errors import InputError, UnabridgedError, UsageError, cause_of
from unabridged.limits import Limits
from unabridged.model import Block, Crop
from unabridged.parsers import vector
from unabridged.render.view import View

_ADDRESS_CHARS, _DIGEST_DIGITS = 48, 12
#: A name that we may have made, with its digest.
_OURS = re.compile(rf"[a-z0-9-]+-([0-9a-f]{{{_DIGEST_DIGITS}}})(?:-\d+)?\.[a-z]{{3,4}}")
_SUFFIXES = {"image/png": "png", "image/jpeg": "jpg", "image/gif": "gif", "image/webp": "webp"}


class ImageFolder:
    """The step that writes each figure that `view` shows into `folder`. `link` is the way there from the output."""

    def __init__(self, folder: str, link: str, view: View, limits: Limits) -> None:
        self.key = link
        self._folder, self._link, self._view, self._limits = folder, link, view, limits
        try:
            os.makedirs(folder, exist_ok=True)
            found = filter(None, map(_OURS.fullmatch, sorted(os.listdir(folder))))
        except OSError as error:
            raise UsageError(f"can't write images to {folder}: {error.strerror}. Choose another folder.") from error
        #: The files of earlier runs, by their digests.
        self._earlier = {name[1]: name[0] for name in found}
        self._names: dict[tuple[bytes, Crop | None], str] = {}
        #: For each cause, the addresses of the figures that were not written.
        self.failures: dict[str, dict[str, None]] = {}

    def applied(self, blocks: Iterable[Block]) -> Iterator[Block]:
        for block in blocks:
            for figure, read in stored_pictures(block, self._view):
                try:
                    with as_refusal(""):
                        data = shown_bytes(figure, read(), self._limits)
                    figure.file = f"{self._link.rstrip('/')}/{self._name_of(data, figure.crop, block.address)}"
                except (InputError, UsageError):
                    raise
                except (UnabridgedError, OSError) as error:
                    cause = error.strerror or str(error) if isinstance(error, OSError) else cause_of(error)
                    self.failures.setdefault(cause, {})[block.address] = None
            yield block

    def reported(self, coverage: Coverage, prefix: str) -> Coverage:
        return coverage

    def _name_of(self, stored: bytes, crop: Crop | None, address: str) -> str:
        if (key := (hashlib.sha256(stored).digest(), crop)) not in self._names:
            with as_refusal(""):
                data, suffix = _image_file(stored, crop, self._limits)
            self._names[key] = self._write(data, suffix, address)
        return self._names[key]

    def _write(self, data: bytes, suffix: str, address: str) -> str:
        """Makes a new file, unless one holds these bytes already, and gives its name."""
        digest = hashlib.sha256(data).hexdigest()[:_DIGEST_DIGITS]
        if (name := self._earlier.get(digest, "")).endswith(suffix) and self._holds(name, data):
            return name
        place = "-".join(re.findall("[a-z0-9]+", address.lower()))[:_ADDRESS_CHARS].strip("-") or "figure"
        for ending in chain([""], map("-{}".format, count(1))):
            name = f"{place}-{digest}{ending}.{suffix}"
            if _create(os.path.join(self._folder, name), data) or self._holds(name, data):
                break
        self._earlier[digest] = name
        return name

    def _holds(self, name: str, data: bytes) -> bool:
        """Whether an ordinary file, and no link, has this name and these bytes."""
        with suppress(OSError):
            status = os.lstat(path := os.path.join(self._folder, name))
            if stat.S_ISREG(status.st_mode) and status.st_size == len(data):
                with open(path, "rb") as file:
                    return file.read() == data
        return False


def _create(path: str, data: bytes) -> bool:
    """Writes a file, or gives False if anything has its name, even a link that leads nowhere."""
    try:
        with open(path, "xb") as file:
            try:
                file.write(data)
                file.flush()
            except OSError:
                os.remove(path)
                raise
    except FileExistsError:
        return False
    return True


def _image_file(stored: bytes, crop: Crop | None, limits: Limits) -> tuple[bytes, str]:
    """The bytes to write for a picture, and their suffix. A drawing, which we can't draw, stays one."""
    if not (name := vector.format_of(stored)):
        image = displayable(stored, crop, limits)
        return image.data, _SUFFIXES[image.media_type]
    from unabridged.document.inert_svg import inert_svg

    drawing = vector.unpacked(stored, limits)
    return inert_svg(drawing, limits) if name == "svg" else drawing, name
