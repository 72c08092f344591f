"""Small PDFs, written by hand. A page is 600 by 800 points, and places are measured from its top left corner."""

import hashlib
import random
import zlib

HEIGHT = 800
# ISO 32000-1, 7.6.3.3.
PADDING = bytes.fromhex("28bf4e5e4e758a4164004e56fffa01082e2e00b6d0683e802f0ca9fe6453697a")


def text(words, x=50, y=100, size=10, font="Mono", mode=0):
    """One line. `Mono` is Courier, whose every character is 0.6 em wide."""
    return f"BT /{font} {size} Tf {mode} Tr {x} {HEIGHT - y} Td <{words.encode('cp1252').hex()}> Tj ET\n"


def lines(*rows, x=50, y=100, pitch=12, size=10, font="Mono"):
    """Lines one under another. Leading spaces indent a line, and an empty one leaves a gap."""
    return "".join(
        text(row.lstrip(), x + 0.6 * size * (len(row) - len(row.lstrip())), y + pitch * at, size, font)
        for at, row in enumerate(rows)
        if row
    )


def draw(name, x=0, y=0, width=600, height=800):
    return f"q {width} 0 0 {height} {x} {HEIGHT - y - height} cm /{name} Do Q\n"


def box(x, y, width, height, paint="1 g", operator="f"):
    """A rectangle, white unless `paint` says otherwise."""
    return f"q {paint} {x} {HEIGHT - y - height} {width} {height} re {operator} Q\n"


def rule(x, y, length, paint="0.5 w"):
    return f"q {paint} {x} {HEIGHT - y} m {x + length} {HEIGHT - y} l S Q\n"


def clipped(content, x, y, width, height):
    return f"q {x} {HEIGHT - y - height} {width} {height} re W n {content} Q\n"


def strokes():
    """The left, top, width and height of the stems in twenty lines of make-believe writing."""
    chance = random.Random(1)
    return [(x, y, 1, chance.choice([5, 7])) for y in range(150, 450, 15) for x in range(60, 540, 4) if x % 28]


def outlines():
    """Writing as filled shapes, each of more segments than a rectangle has."""
    shapes = []
    for x, y, width, height in strokes():
        side = [(x, HEIGHT - y - height * step / 4) for step in range(5)]
        points = [*side, *((px + width, py) for px, py in reversed(side))]
        shapes.append(" ".join(f"{px} {py} {'l' if at else 'm'}" for at, (px, py) in enumerate(points)) + " f\n")
    return "".join(shapes)


def rc4(key, data):
    state, j = list(range(256)), 0
    for i in range(256):
        j = (j + state[i] + key[i % len(key)]) % 256
        state[i], state[j] = state[j], state[i]
    result, i, j = bytearray(), 0, 0
    for byte in data:
        i = (i + 1) % 256
        j = (j + state[i]) % 256
        state[i], state[j] = state[j], state[i]
        result.append(byte ^ state[(state[i] + state[j]) % 256])
    return bytes(result)


class Pdf:
    """With a `password`, which may be empty, the streams are encrypted (revision 2, 40 bits)."""

    def __init__(self, password=None):
        self.objects = [b"", b""]  # the catalog and the page tree
        self.pages = []
        self.fonts = {"Mono": self.add("<</Type/Font/Subtype/Type1/BaseFont/Courier/Encoding/WinAnsiEncoding>>")}
        self.xobjects = {}
        self.other_resources = ""
        self._key = None
        self._trailer = ""
        if password is not None:
            self._encrypt(password)

    def add(self, body):
        self.objects.append(body.encode("latin-1") if isinstance(body, str) else body)
        return f"{len(self.objects)} 0 R"

    def upcoming(self, ahead=1):
        return f"{len(self.objects) + ahead} 0 R"

    def stream(self, data, entries=""):
        data = data.encode("latin-1") if isinstance(data, str) else data
        if self._key:
            number = (len(self.objects) + 1).to_bytes(5, "little")
            data = rc4(hashlib.md5(self._key + number).digest()[:10], data)
        return self.add(f"<<{entries}/Length {len(data)}>>\nstream\n".encode() + data + b"\nendstream")

    def resources(self):
        fonts, xobjects = ("".join(f"/{k} {v}" for k, v in named.items()) for named in (self.fonts, self.xobjects))
        return f"/Resources<</Font<<{fonts}>>/XObject<<{xobjects}>>{self.other_resources}>>"

    def page(self, content="", entries="", stream_entries=""):
        contents = self.stream(content, stream_entries)
        page = f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 {HEIGHT}]{self.resources()}/Contents {contents}{entries}>>"
        self.pages.append(self.add(page))
        return self

    def mapped_font(self, name, meanings, base="Courier", space=600):
        """A font in which each key of `meanings` stands for its value."""
        pairs = "".join(
            f"<{ord(code):02x}> <{meaning.encode('utf-16-be').hex()}>\n" for code, meaning in meanings.items()
        )
        cmap = self.stream(
            f"begincmap 1 begincodespacerange <00> <ff> endcodespacerange {len(meanings)} beginbfchar\n{pairs}"
            "endbfchar endcmap"
        )
        widths = f"/FirstChar 32/LastChar 126/Widths[{space} {'600 ' * 94}]"
        self.fonts[name] = self.add(f"<</Type/Font/Subtype/Type1/BaseFont/{base}{widths}/ToUnicode {cmap}>>")

    def type3_font(self, name, shapes):
        """A font that says nothing of its meaning. Each key of `shapes` is drawn as tall as its value would be."""
        procedures, differences = "", ""
        for code, letter in shapes.items():
            bottom, top = -200 * (letter in "gpqy"), 480 if letter in "acemnorsuvwxzgpqy" else 700
            glyph = self.stream(f"600 0 50 {bottom} 550 {top} d1 50 {bottom} 500 {top - bottom} re f")
            procedures += f"/g{ord(code)} {glyph}"
            differences += f" {ord(code)}/g{ord(code)}"
        self.fonts[name] = self.add(
            "<</Type/Font/Subtype/Type3/FontBBox[0 -200 600 800]/FontMatrix[.001 0 0 .001 0 0]"
            f"/FirstChar 0/LastChar 127/Widths[{'600 ' * 128}]"
            f"/CharProcs<<{procedures}>>/Encoding<</Differences[{differences}]>>>>"
        )

    def image(self, name, data, width, height, coding="FlateDecode", space="DeviceGray"):
        entries = f"/Subtype/Image/Width {width}/Height {height}/BitsPerComponent 8/ColorSpace/{space}/Filter/{coding}"
        self.xobjects[name] = self.stream(zlib.compress(data) if coding == "FlateDecode" else data, entries)

    def scan(self, name):
        paper = bytearray(b"\xf0" * 600 * HEIGHT)
        for x, y, _, height in strokes():
            paper[y * 600 + x : (y + height) * 600 + x : 600] = bytes(height)
        self.image(name, bytes(paper), 600, HEIGHT)

    def gradient(self, name):
        self.image(name, bytes(range(256)), 16, 16)

    def form(self, name, content, entries=""):
        self.xobjects[name] = self.stream(content, f"/Subtype/Form/BBox[0 0 600 {HEIGHT}]{self.resources()}{entries}")
        return self.xobjects[name]

    def build(self, catalog="", info=""):
        self.objects[0] = f"<</Type/Catalog/Pages 2 0 R{catalog}>>".encode()
        self.objects[1] = f"<</Type/Pages/Count {len(self.pages)}/Kids[{' '.join(self.pages)}]>>".encode()
        trailer = self._trailer + (f"/Info {self.add(f'<<{info}>>')}" if info else "")
        file, index = b"%PDF-1.7\n", "0000000000 65535 f \n"
        for number, body in enumerate(self.objects, 1):
            index += f"{len(file):010} 00000 n \n"
            file += b"%d 0 obj\n%s\nendobj\n" % (number, body)
        size = len(self.objects) + 1
        end = f"xref\n0 {size}\n{index}trailer\n<</Size {size}/Root 1 0 R{trailer}>>\nstartxref\n{len(file)}\n%%EOF\n"
        return file + end.encode()

    def _encrypt(self, password):
        user = (password.encode() + PADDING)[:32]
        owner = rc4(hashlib.md5((b"owner" + PADDING)[:32]).digest()[:5], user)
        self._key = hashlib.md5(user + owner + (-64).to_bytes(4, "little", signed=True) + b"id").digest()[:5]
        entries = f"/Filter/Standard/V 1/R 2/P -64/O<{owner.hex()}>/U<{rc4(self._key, PADDING).hex()}>"
        self._trailer = f"/Encrypt {self.add(f'<<{entries}>>')}/ID[(id)(id)]"


def pdf(*pages):
    """A file with a page for each content stream."""
    file = Pdf()
    for content in pages:
        file.page(content)
    return file.build()


def losses(document):
    return [(o.subject, o.count, o.unit) for o in document.coverage.omissions if o.reason != "policy"]
