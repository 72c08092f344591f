"""The content inside an opaque S/MIME signature (RFC 5652, 5). The signature is not verified."""

_SIGNED_DATA = bytes.fromhex("2a864886f70d010702")
_DATA = bytes.fromhex("2a864886f70d010701")
_OCTETS, _IDENTIFIER, _EXPLICIT, _CONSTRUCTED = 0x04, 0x06, 0xA0, 0x20
_HEAD_BYTES = 32


def is_signed(data: bytes) -> bool:
    return _SIGNED_DATA in data[:_HEAD_BYTES]


def signed_content(data: bytes) -> bytes:
    """The octet strings after the identifier of plain data. Nothing if the signature holds no content."""
    pieces: list[bytes] = []
    at, inside = 0, False
    while at + 2 <= len(data):
        tag, size, at = _opening(data, at)
        if inside and tag & ~_CONSTRUCTED != _OCTETS and (tag != _EXPLICIT or pieces):
            break
        if not tag & _CONSTRUCTED:
            if inside:
                pieces.append(data[at : at + size])
            inside = inside or (tag == _IDENTIFIER and data[at : at + size] == _DATA)
            at += size
    return b"".join(pieces)


def _opening(data: bytes, at: int) -> tuple[int, int, int]:
    """The tag, size and start of a value (X.690, 8.1)."""
    tag, size = data[at : at + 2]
    if size < 0x80:
        return tag, size, at + 2
    start = at + 2 + size - 0x80
    return tag, int.from_bytes(data[at + 2 : start]), start
