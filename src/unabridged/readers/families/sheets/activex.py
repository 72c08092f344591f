"""The state and caption of an ActiveX check box, option button or toggle button ([MS-OFORMS] 2.2.5)."""

from unabridged.parsers.biff.fields import BIFF8, Fields

#: How their class ids start.
_CLASSES = ("8BD21D40", "8BD21D50", "8BD21D60")
#: The bytes that each property takes in the data block, in the order of their bits, as far as the group's name.
_SIZES = (4, 4, 4, 4, 1, 1, 1, 1, 0, 2, 4, 2, 2, 2, 2, 2, 1, 1, 1, 0, 1, 1, 4, 4, 4, 4, 4, 2, 2, 2, 0, 0, 4)
_SIZE, _VALUE, _CAPTION = 8, 22, 23
_COMPRESSED = 1 << 31


def is_switch(class_id: str) -> bool:
    """Whether the class id is that of a check box, an option button or a toggle button."""
    return class_id.lstrip("{").upper().startswith(_CLASSES)


def state_of(value: str) -> int:
    """The state that a control's Value property stands for: 0 for off, 1 for on, and 2 for mixed."""
    return {"0": 0, "1": 1}.get(value, 2)


def from_stream(data: bytes) -> tuple[int, str] | None:
    """The state and caption in a control's stream, which starts with its class id. None for another class."""
    if not is_switch(data[:4][::-1].hex()):
        return None
    fields = Fields(data, BIFF8, at=20)
    mask, properties = fields.number(8), {}
    for bit, size in enumerate(_SIZES):
        if mask >> bit & 1 and size:
            properties[bit] = fields.skip(-fields.at % size).number(size)
    fields.skip(-fields.at % 4 + 8 * (mask >> _SIZE & 1))
    value, caption = (_string(fields, properties.get(bit, 0)) for bit in (_VALUE, _CAPTION))
    return state_of(value), caption


def _string(fields: Fields, count: int) -> str:
    data = fields.skip(-fields.at % 4).take(count & ~_COMPRESSED)
    return data.decode("latin-1" if count & _COMPRESSED else "utf-16-le", "replace")
