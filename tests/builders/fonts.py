"""Small font programs, in which each glyph is a rectangle, and PDF fonts that embed them."""

import io

from fontTools.fontBuilder import FontBuilder
from fontTools.misc.eexec import encrypt
from fontTools.misc.psCharStrings import T1CharString, T2CharString
from fontTools.pens.ttGlyphPen import TTGlyphPen


def _steps(box):
    left, bottom, right, top = box
    return [left, bottom, "rmoveto", right - left, "hlineto", top - bottom, "vlineto", left - right, "hlineto"]


def type1(boxes, encoding):
    """`boxes` has each glyph's ink by its name, in thousandths of an em, and `encoding` the names by code."""
    glyphs = b""
    for name, box in {".notdef": None, **boxes}.items():
        charstring = T1CharString(program=[0, 600, "hsbw", *([*_steps(box), "closepath"] if box else []), "endchar"])
        charstring.compile()
        code = encrypt(b"salt" + charstring.bytecode, 4330)[0]
        glyphs += b"/%s %d RD %s ND\n" % (name.encode(), len(code), code)
    codes = "".join(f"dup {code} /{name} put\n" for code, name in encoding.items())
    clear = (
        "%!PS-AdobeFont-1.0: Test\n/FontName /Test def\n/FontType 1 def\n/FontMatrix [0.001 0 0 0.001 0 0] def\n"
        f"/FontBBox {{0 -2000 1000 1000}} def\n/Encoding 256 array\n{codes}readonly def\ncurrentfile eexec\n"
    )
    private = b"salt dup /Private 2 dict dup begin\n2 index /CharStrings %d dict dup begin\n" % (len(boxes) + 1)
    return clear.encode() + encrypt(private + glyphs + b"end end\nmark currentfile closefile\n", 55665)[0]


def cff(boxes, subroutines=()):
    """A glyph may be given as its program, which may call the global `subroutines`."""
    builder = FontBuilder(1000, isTTF=False)
    builder.setupGlyphOrder([".notdef", *boxes])
    programs = {".notdef": [], **{name: box if isinstance(box, list) else _steps(box) for name, box in boxes.items()}}
    builder.setupCFF(
        "Test", {}, {name: T2CharString(program=[*each, "endchar"]) for name, each in programs.items()}, {}
    )
    for program in subroutines:
        builder.font["CFF "].cff.GlobalSubrs.append(T2CharString(program=program))
    builder.font.recalcBBoxes = False
    return builder.font["CFF "].compile(builder.font)


def truetype(boxes, *, has_names=True):
    """A glyph whose box is None is empty."""
    builder = FontBuilder(1000)
    builder.setupGlyphOrder([".notdef", *boxes])
    glyphs = {}
    for name, box in {".notdef": None, **boxes}.items():
        pen = TTGlyphPen(None)
        if box:
            pen.moveTo(box[:2])
            for point in ((box[0], box[3]), box[2:], (box[2], box[1])):
                pen.lineTo(point)
            pen.closePath()
        glyphs[name] = pen.glyph()
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics({name: (600, (boxes.get(name) or [0])[0]) for name in glyphs})
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupPost(keepGlyphNames=has_names)
    builder.save(saved := io.BytesIO())
    return saved.getvalue()


def embed(file, program, base="Test", differences="", meanings=None):
    """Adds the font `F` to a `Pdf`. A TrueType font's codes are two bytes, and are the numbers of its glyphs."""
    is_truetype, is_cff = program.startswith(b"\0\1"), program.startswith(b"\1\0")
    stream = file.stream(program, "/Subtype/Type1C" if is_cff else "")
    key = "FontFile2" if is_truetype else "FontFile3" if is_cff else "FontFile"
    font = f"/BaseFont/{base}/FontDescriptor<</FontName/{base}/Flags 4/Ascent 800/Descent -200/{key} {stream}>>"
    if is_truetype:
        system = "/CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)/Supplement 0>>"
        inner = f"<</Type/Font/Subtype/CIDFontType2{font}{system}/DW 600/CIDToGIDMap/Identity>>"
        font = f"/Subtype/Type0/BaseFont/{base}/Encoding/Identity-H/DescendantFonts[{inner}]"
    else:
        font += f"/Subtype/Type1/FirstChar 0/LastChar 255/Widths[{'600 ' * 256}]"
        font += f"/Encoding<</Differences[{differences}]>>" if differences else ""
    if meanings:
        digits = 4 if is_truetype else 2
        pairs = "".join(f"<{code:0{digits}x}> <{text.encode('utf-16-be').hex()}>\n" for code, text in meanings.items())
        font += f"/ToUnicode {file.stream(f'begincmap {len(meanings)} beginbfchar {pairs} endbfchar endcmap')}"
    file.fonts["F"] = file.add(f"<</Type/Font{font}>>")
