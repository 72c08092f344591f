"""pdfium's C interface, and the little that makes it safe and quick to call.

The raw bindings are used alone: pypdfium2's helper classes add more than half to the time of the import.
"""

import ctypes
import re
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import repeat
from typing import Any

import pypdfium2_raw

#: The bindings, under the name by which all other modules import them.
raw: Any = pypdfium2_raw


#: A pointer to an object of pdfium's. It is false when null, and a light one is never null.
Handle = Any

#: pdfium is not thread-safe, even across documents. Re-entrant, because the collector may close a document at any time.
LOCK = threading.RLock()

with LOCK:
    raw.FPDF_InitLibrary()  # does nothing when the host program has done it


class _Unchecked(ctypes.PYFUNCTYPE(None)):  # type: ignore[misc]
    """It declares no types, so ctypes passes its arguments as they are, and takes its result for an int."""

    _flags_ = ctypes.PYFUNCTYPE(None)._flags_


def unchecked(function: Any, *, address: bool = False) -> Callable[..., Any]:
    """`function` without conversion of arguments, in a quarter of the time. Pass handles, pointers and ints only.

    With `address`, a handle is returned as a number, which can be compared, and passed on after `from_address`.
    """
    quick = ctypes.cast(function, _Unchecked)
    if address or function.restype is not ctypes.c_int:
        quick.restype = ctypes.c_void_p if address else function.restype
    return quick


#: An address as an argument of an `unchecked` function.
from_address: Callable[[int | None], Handle] = ctypes.c_void_p.from_param

_Reference = type(ctypes.byref(ctypes.c_int()))


def address_of(handle: Handle) -> int:
    if type(handle) is _Reference:
        return ctypes.cast(handle, ctypes.c_void_p).value or 0
    return ctypes.addressof(handle.contents) if handle else 0


def light_handles(function: Any) -> Callable[[Handle, Iterable[int]], list[Handle]]:
    """A function that gives the children of a parent by their indexes, where `function` gives one.

    They are references at an offset from null, which any function takes for pointers of its type. Those are quicker
    to pass than pointers, and less work for the collector, on a page with thousands.
    """
    offset, null = ctypes.cast(function, _Unchecked), function.restype._type_.from_address(0)
    offset.restype = ctypes.c_ssize_t
    return lambda parent, indexes: list(map(ctypes.byref, repeat(null), map(offset, repeat(parent), indexes)))


@contextmanager
def left_out(objects: Sequence[Handle]) -> Iterator[None]:
    """Keeps pdfium from drawing or reading these objects of a page, until the block ends."""
    for handle in objects:
        raw.FPDFPageObj_SetIsActive(handle, False)
    try:
        yield
    finally:
        for handle in objects:
            raw.FPDFPageObj_SetIsActive(handle, True)


def read_bytes(function: Any, *arguments: object) -> bytes:
    """The result of a function that ends in a buffer and its length, and returns the length that it needs."""
    size = function(*arguments, None, 0)
    if not size:
        return b""
    buffer = bytearray(size)  # ctypes would make a class for each length
    function(*arguments, ctypes.cast(ctypes.byref(ctypes.c_char.from_buffer(buffer)), function.argtypes[-2]), size)
    return bytes(buffer)


def wide_string(function: Any, *arguments: object) -> str:
    return read_bytes(function, *arguments).decode("utf-16-le", "replace").replace("\0", "")


def narrow_string(function: Any, *arguments: object) -> str:
    return read_bytes(function, *arguments).decode("latin-1").rstrip("\0")


def has_program(font: Handle) -> bool:
    """Whether a font has a font program. Every font but a Type 3 has one, if only a substitute."""
    size = ctypes.c_size_t()
    return bool(raw.FPDFFont_GetFontData(font, None, 0, size) and size.value)


def without_surrogates(text: str) -> str:
    """Each pair of surrogates as its character, and a lone one as U+FFFD."""
    return text if text.isascii() else text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


#: A page's text has one character for each index, so unassigned codes stand for the texts of other lengths.
STAND_INS = {
    text: chr(code)
    for code, text in enumerate(["", "ff", "fi", "fl", "ffi", "ffl", "fj", "ft", "ct", "st", "ti", "tt", "Th"], 0xE0002)
}
_SPELLINGS = {ord(stand_in): text for text, stand_in in STAND_INS.items()}
_STAND_IN = "[\U000e0002-\U000e001f]"


def spelled_out(text: str) -> str:
    """Some of a page's characters as ordinary text, without surrogates or stand-ins."""
    text = without_surrogates(text)
    return text.translate(_SPELLINGS) if not text.isascii() and re.search(_STAND_IN, text) else text
