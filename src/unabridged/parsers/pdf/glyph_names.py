"""What a glyph shows, by its name or by its place in a font whose order is known."""

import re
import string
import unicodedata
from contextlib import suppress


def _table(entries: str) -> dict[str, str]:
    """Characters by name, from entries that are a character followed by its name."""
    return {entry[1:]: entry[0] for entry in entries.split()}


#: The names in TeX's fonts that the Adobe Glyph List lacks, or gives a private code or another meaning.
#: The ends of a horizontal brace are corners. The tail of ↦ and the hooks of ↪ and ↩ stand as the whole arrow.
_NAMES = _table(
    """
    ⋄diamondmath ∓minusplus ⊖circleminus ⊘circledivide ⊙circledot ◯circlecopyrt ≍equivasymptotic ⪯precedesequal
    ⪰followsequal ≪lessmuch ≫greatermuch ≻follows ↗arrownortheast ↘arrowsoutheast ↖arrownorthwest ↙arrowsouthwest
    ≃similarequal ′prime ∋owner △triangle ▽triangleinv \u0338negationslash ↦mapsto ↦mapstochar ℜRfractur ℑIfractur
    ⊤latticetop ⊢turnstileleft ⊣turnstileright ‖bardbl ↕arrowbothv ⇕arrowdblbothv ≀wreathproduct ∇nabla
    ⊑subsetsqequal ⊒supersetsqequal ⊎unionmulti ⊔unionsq ⊓intersectionsq ⨿coproduct ϵepsilon1 ϖpi1 ϱrho1
    ↽arrowleftbothalf ⇀arrowrighttophalf ⇁arrowrightbothalf ↪arrowhookleft ↩arrowhookright ▷triangleright ◁triangleleft
    ⋆star ♭flat ♮natural ♯sharp ⌣slurbelow ⌢slurabove ℓlscript ȷdotlessj \u20d7vector $dollarsign
    ↼arrowlefttophalf

    ⌊floorleft ⌋floorright ⌈ceilingleft ⌉ceilingright ⟨angbracketleft ⟩angbracketright ⟨angleleft ⟩angleright
    ⟦dblbracketleft ⟧dblbracketright |vextendsingle ‖vextenddouble |barex ‖bardblex |arrowvertex ‖arrowvertexdbl
    ↑arrowtp ↓arrowbt ⇑arrowdbltp ⇓arrowdblbt ˆhat ⎷radicalbt ⏐radicalvertex ⌜radicaltp
    ⎛parenlefttp ⎜parenleftex ⎝parenleftbt ⎞parenrighttp ⎟parenrightex ⎠parenrightbt
    ⎡bracketlefttp ⎢bracketleftex ⎣bracketleftbt ⎤bracketrighttp ⎥bracketrightex ⎦bracketrightbt
    ⎧bracelefttp ⎨braceleftmid ⎩braceleftbt ⎫bracerighttp ⎬bracerightmid ⎭bracerightbt ⎪braceex ⎮integralex
    ╭bracehtipdownleft ╮bracehtipdownright ╰bracehtipupleft ╯bracehtipupright ⎯bracehext ⎯arrowhorizex
    ∮contintegral ∬iinteg ∭iiinteg ∯dblcontinteg

    ⊡squaredot ⊞squareplus ⊠squaremultiply ⊟squareminus □square ■squaresolid ▪squaresmallsolid ⧫diamondsolid
    ↻clockwise ↺anticlockwise ⇌harpoonleftright ⇋harpoonrightleft ⊩forces ⊪forcesbar ⊨satisfies ↠dblarrowheadright
    ↞dblarrowheadleft ⇉dblarrowright ⇇dblarrowleft ↾harpoonupright ↣arrowtailright ⇆arrowparrleftright
    ⇄arrowparrrightleft ⇝squiggleright ≗circleequal ≳greaterorsimilar ≲lessorsimilar ⪆greaterorapproxeql
    ⪅lessorapproxeql ⊸multimap ≑equalsdots ≜defines ≼precedesorcurly ≽followsorcurly ≦lessdblequal ≧greaterdblequal
    ⩽lessorequalslant ⩾greaterorequalslant ≶lessorgreater ≷greaterorless ⊏squareimage ⊐squareoriginal
    ⊵trianglerightequal ⊴triangleleftequal ▼triangledownsld ▶trianglerightsld ◀triangleleftsld ▲trianglesolid ✓check
    ⊻orunderscore ⊼nand ∡measuredangle ∢sphericalangle ⌣smile ⌢frown ⋐subsetdbl ⋑supersetdbl ⫅subsetdblequal
    ⫆supersetdblequal ⌜rightanglenw ⌝rightanglene ®circleR ⋔fork ∔dotplus ∽revsimilar ✠maltesecross ∁complement
    ⊺intercal ⊚circlering ⊛circleasterisk ≰notlessequal ≱notgreaterequal ≁notsimilar ⊈notsubseteql ⊉notsuperseteql
    ⊊subsetnoteql ⊋supersetnoteql ⊊notsubsetoreql ∤notbar ⊬notturnstile ⊭notsatisfies ↛notarrowright ⇏notdblarrowright
    ∄notexistential ℧Omegainv ℶbeth ⋖lessdot ⋗greaterdot ⋉multicloseleft ⋊multicloseright ≊approxorequal
    ↷archrightdown ℏplanckover2pi ℏplanckover2pi1 ℏhbar ≅simequal ≠nequal ≢nequivalence ≁nsimilar ≉napproxequal
    ⊄npropersubset ∉nelement ∌nowner ≐doteq ≔colonequal ≕equalcolon ⇝leadsto
    """
)
#: The ending that tells a bracket's or an accent's size, or the form of a figure or a letter.
_VARIANT = re.compile(r"(?:[bB]ig+|wide(?:r|st)?|low|oldstyle|small)\d?$")
_OPERATOR = re.compile(r"(.+)(?:text|display)")
_LARGE = dict(zip("∪∩⊎⊔∧∨⊙⊕⊗⨿", "⋃⋂⨄⨆⋀⋁⨀⨁⨂∐", strict=True))
_STYLED = re.compile(r"([A-Z])(cal|bbb)")
_PRESENTATION_FORM = re.compile("[\ufb00-\ufefc]")
#: A name that only repeats a code.
NUMBERED = re.compile(r"[Cca](\d{1,3})")

# The characters of codes 0 to 127 in TeX's three encodings for mathematics (The TeXbook, appendix F).
_ITALIC = (
    "ΓΔΘΛΞΠΣΥΦΨΩαβγδϵζηθικλμνξπρστυϕχψωεϑϖϱςφ↼↽⇀⇁↪↩▷◁0123456789.,</>⋆∂"
    f"{string.ascii_uppercase}♭♮♯⌣⌢ℓ{string.ascii_lowercase}ıȷ℘\u20d7⁀"
)
_SYMBOLS = (
    "−·×∗÷⋄±∓⊕⊖⊗⊘⊙◯∘•≍≡⊆⊇≤≥⪯⪰∼≈⊂⊃≪≫≺≻←→↑↓↔↗↘≃⇐⇒⇑⇓⇔↖↙∝′∞∈∋△▽\u0338↦∀∃¬∅ℜℑ⊤⊥ℵ"
    f"{string.ascii_uppercase}∪∩⊎∧∨⊢⊣⌊⌋⌈⌉{{}}⟨⟩|‖↕⇕\\≀√⨿∇∫⊔⊓⊑⊒§†‡¶♣♢♡♠"
)
_EXTENSION = (
    "()[]⌊⌋⌈⌉{}⟨⟩|‖/\\()()[]⌊⌋⌈⌉{}⟨⟩/\\()[]⌊⌋⌈⌉{}⟨⟩/\\/\\⎛⎞⎡⎤⎣⎦⎢⎥⎧⎫⎩⎭⎨⎬⎪|⎝⎠⎜⎟⟨⟩⨆⨆∮∮⨀⨀⨁⨁⨂⨂"
    "∑∏∫⋃⋂⨄⋀⋁∑∏∫⋃⋂⨄⋀⋁∐∐ˆˆˆ˜˜˜[]⌊⌋⌈⌉{}√√√√⎷⏐⌜‖↑↓╭╮╰╯⇑⇓"
)
#: The typesetting program 3B2 adds these to its copy of the symbols.
_ADDED_SYMBOLS = {0xBC: "=", 0xFE: "+", 0xF0: "(", 0xDE: ")", 0xBD: "[", 0x8A: "]"}
ENCODINGS = {
    "italic": dict(enumerate(_ITALIC)),
    "symbols": dict(enumerate(_SYMBOLS)) | _ADDED_SYMBOLS,
    "extension": dict(enumerate(_EXTENSION)),
}

#: Cambria Math as Word embeds it has no names, but keeps its order. For each alphabet: its first glyph's number, its
#: first character, and its length. The second is the italic for scripts.
_CAMBRIA_ALPHABETS = (1775, 0x1D400, 104), (3002, 0x1D434, 52)
#: The STIX fonts have their calligraphic capitals from this private code on.
_STIX_CAPITALS = 0xE22D
#: Adobe's private codes for the pieces of brackets, which the Adobe Glyph List gives.
_ADOBE_PIECES = dict(zip(map(chr, range(0xF8EB, 0xF8FF)), "⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪⎮⎞⎟⎠⎤⎥⎦⎫⎬⎭", strict=True))


def by_name(name: str) -> str:
    """The text of a glyph; nothing if its name does not tell."""
    name = name.partition(".")[0]
    if name in _NAMES:
        return _NAMES[name]
    if styled := _STYLED.fullmatch(name):
        return _capital("SCRIPT" if styled[2] == "cal" else "DOUBLE-STRUCK", styled[1])
    if operator := _OPERATOR.fullmatch(name):
        sign = by_name(operator[1])
        return _LARGE.get(sign, sign)
    if (stem := _VARIANT.sub("", name)) != name and (text := by_name(stem)):
        return text

    from fontTools.agl import toUnicode

    # A ligature, or a form of an Arabic letter, is given as its letters.
    text = _PRESENTATION_FORM.sub(lambda form: unicodedata.normalize("NFKC", form[0]), toUnicode(name))
    return text if text.isprintable() else ""


def by_private_code(character: str, font: str) -> str:
    """The text of a private code whose meaning is published; nothing for any other."""
    if "STIX" in font and 0 <= (at := ord(character) - _STIX_CAPITALS) < len(string.ascii_uppercase):
        return _capital("SCRIPT", string.ascii_uppercase[at])
    return _ADOBE_PIECES.get(character, "")


def by_cambria_number(number: int) -> str:
    """The letter of a glyph of Cambria Math; nothing if it is not known."""
    found = (chr(code + number - first) for first, code, count in _CAMBRIA_ALPHABETS if first <= number < first + count)
    return next(found, "").replace("\U0001d455", "ℎ")


def _capital(style: str, letter: str) -> str:
    with suppress(KeyError):
        return unicodedata.lookup(f"MATHEMATICAL {style} CAPITAL {letter}")
    return unicodedata.lookup(f"{style} CAPITAL {letter}")
