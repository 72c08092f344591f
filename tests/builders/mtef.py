"""Equations in MathType's format, and the OLE objects that hold them."""

import struct

from unabridged.parsers.ole.writer import compound_file

TEXT, FUNCTION, VARIABLE, SYMBOL, VECTOR, FENCE, SPACE = 1, 2, 3, 6, 7, 22, 24
END = b"\0"


class Writer:
    """Records of version 3 or 5. Content that is a string becomes variables."""

    def __init__(self, version):
        self.version = version

    def tag(self, type, options=0):
        return bytes([type | options << 4] if self.version == 3 else [type, options])

    def chars(self, text, style=VARIABLE, options=0):
        return b"".join(self.tag(2, options) + struct.pack("<BH", 128 + style, ord(sign)) for sign in text)

    def accented(self, sign, *accents):
        listed = b"".join(self.tag(6) + bytes([accent]) for accent in accents)
        return self.chars(sign, options=2 if self.version == 3 else 1) + listed + END

    def line(self, *content):
        if content == ("",):
            return self.tag(1, 1)
        return self.tag(1) + b"".join(self.chars(c) if isinstance(c, str) else c for c in content) + END

    def lines(self, contents):
        return b"".join(map(self.line, contents))

    def template(self, selector, variation, *slots, signs=""):
        return self.tag(3) + bytes([selector, variation, 0]) + self.lines(slots) + self.chars(signs, FENCE) + END

    def pile(self, *lines):
        return self.tag(4) + b"\1\1" + self.lines(lines) + END

    def matrix(self, rows, columns, *cells):
        rules = bytes(rows // 4 + columns // 4 + 2)
        return self.tag(5) + bytes([1, 1, 1, rows, columns]) + rules + self.lines(cells) + END

    def equation(self, *content, definitions=b""):
        header = b"\3\1\1\3\x0a" if self.version == 3 else b"\5\1\0\6\0DSMT6\0\1"
        return header + definitions + b"\x0a" + self.line(*content) + END


V3, V5 = Writer(3), Writer(5)


def native(equation):
    return struct.pack("<HIHI16x", 28, 0x20000, 0, len(equation)) + equation


def ole_object(equation):
    return compound_file({"Equation Native": native(equation)})
