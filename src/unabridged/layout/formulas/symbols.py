"""Makes a box of each symbol: of one glyph, or of the several that draw a tall bracket, a long arrow or a word."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter

from unabridged.latex import ALPHABETS, FUNCTIONS, SYMBOLS, WEIGHTS, joined, plain_letter, symbol
from unabridged.layout.formulas.boxes import AXIS, LEFT, Box, Plane, Role, centred, merged
from unabridged.layout.formulas.glyph import FontKind, Glyph
from unabridged.layout.geometry import Rule

UPRIGHT = r"\mathrm"
OPENING, CLOSING, BARS = "([{⟨⌊⌈⟦", ")]}⟩⌋⌉⟧", "|‖"
ARROWS = "→←↔⇒⇐⇔↦⟶⟵⟷⟹⟸⟺⟼"
INTEGRALS = "∫∬∭∮∯∰"

#: Characters that fonts use for one another.
_SAME = str.maketrans(
    "\u2329\u3008\u232a\u3009∣∥‐‑–-◦∶⁄∕µ\u2126∆ħ⋅∙’^~\u0302\u0303\u0304\u0305‾ˉ\u0306\u0307\u0308\u030a\u030c\u0300\u0301︷︸⊧",
    "⟨⟨⟩⟩|‖−−−−∘://μΩΔℏ··′ˆ˜ˆ˜¯¯¯¯˘˙¨˚ˇ`´⏞⏟⊨",
)
_ROLES = {
    character: role
    for role, characters in {
        Role.LARGE: INTEGRALS + "∑∏∐⋀⋁⋂⋃⨀⨁⨂⨄⨆",
        Role.BINARY: "+−±∓×÷·∘•∗*⋆⊕⊖⊗⊙⊘∩∪∧∨∖⊎⊔⊓⋄⋉⋊≀◁▷",
        Role.RELATION: ARROWS + "=<>≤≥⩽⩾≦≧≠≈≡≅≃∼∝≪≫≺≻⪯⪰≐≜≔≲≳≍∈∉∋⊂⊃⊆⊇⊊⊑⊒⊢⊣⊨⊩∤⇌↪↩↠⇝⇀↽",
        Role.PUNCTUATION: ",;",
        Role.BRACKET: OPENING + CLOSING + BARS,
        Role.ROOT: "√",
        Role.ACCENT: "ˆ˜¯˘˙¨˚ˇ`´\u20d6\u20d7\u20e1\u20db\u20dc",
        Role.BRACE: "⏞⏟",
    }.items()
    for character in characters
}
_ANY_SIZE = (Role.LARGE, Role.BRACKET, Role.ROOT, Role.BRACE)
_ALPHABETS = {
    FontKind.CALLIGRAPHIC: (ALPHABETS["script"], "[A-Z]"),
    FontKind.BLACKBOARD: (ALPHABETS["double-struck"], "[A-Za-z1]"),
    FontKind.FRAKTUR: (ALPHABETS["fraktur"], "[A-Za-z]"),
}
_GREEK = re.compile("[Α-ϵ∂∇]")

_PIECES = "⎛⎜⎝⎞⎟⎠⎡⎢⎣⎤⎥⎦⎧⎨⎩⎪⎫⎬⎭⎰⎱⌠⎮⌡⎷⏐⌜"
#: Some programs call each piece of these by the character of the whole.
_STRETCHED = OPENING + CLOSING + BARS + "√↑↓"
_LAST_PIECES = "⎝⎠⎣⎦⎩⎭⌡⎷"
#: A tall symbol by the pieces that it has. The first that fits holds.
_ASSEMBLIES = {
    "⎛": "(", "⎝": "(", "⎞": ")", "⎠": ")", "⎡⎣": "[", "⎤⎦": "]", "⎡": "⌈", "⎣": "⌊", "⎤": "⌉", "⎦": "⌋",
    "⎧": "{", "⎰": "{", "⎫": "}", "⎱": "}", "⎷": "√", "⌠": "∫", **{whole: whole for whole in _STRETCHED}, "⏐": "|",
}  # fmt: skip
#: A horizontal brace and its curves, by the first of those.
_BRACES = {"╭": "⏞╭╯╰╮", "╰": "⏟╰╮╭╯"}
_CURVES = frozenset("╭╮╰╯")
#: These grow wide by repeating.
_WIDENED = "\u20d6\u20d7\u20e1⏞⏟→←"
#: Two glyphs that run into each other on one line, and the symbol that they draw.
_JOINED = {
    "−−": "−", "==": "=", "−→": "⟶", "←−": "⟵", "⟵−": "⟵", "←→": "⟷", "⟵→": "⟷", "=⇒": "⟹", "⇐=": "⟸", "⟸=": "⟸",
    "⇐⇒": "⟺", "⟸⇒": "⟺", "↦→": "↦", "↦−": "⟼", "⟼−": "⟼", "⟼→": "⟼", "↪→": "↪", "←↩": "↩", "|=": "⊨", "▷◁": "⋈",
    "∫∫": "∬", "∬∫": "∭", "¯h": "ℏ", "h¯": "ℏ", "ℏh": "ℏ", "hℏ": "ℏ",
    "−⇀": "⇀", "→−": "⟶", "⟶−": "⟶", **{2 * piece: piece for piece in _WIDENED},
    "↽−": "↽", "⎯⎯": "⎯", "⎯→": "⟶", "←⎯": "⟵", "⟵⎯": "⟵",
}  # fmt: skip
_FIRST_STROKES = {pair[0] for pair in _JOINED}
#: Two glyphs, one over the other, and the symbol that they draw.
_STACKED = {"∼=": "≅", ".=": "≐", "⇀↽": "⇌", "△=": "≜"}
#: The glyphs with which MathML draws a line over or under something.
_LINES = ("―", "\u0332")
_SLASH = "\u0338"
_UNPLACED = frozenset(_PIECES + _SLASH + "╭╮╰╯⎯\ufffd")

#: In ems: the least height of a box above its baseline; the height from which a bracket has grown; and the height
#: that tells ϕ from φ, which fonts confuse.
_LEAST_HEIGHT, _GROWN, _TALL_PHI = 0.6, 1.15, 0.58
#: In ems: how far two measures differ that are meant to be the same, and how far the letters of a word lie apart.
_SLACK, _LETTER_GAP = 0.06, 0.11
#: In ems: the longest step from one dot of an ellipsis to the next.
_DOT_STEP = 0.65
#: In ems: an accent lies at least this far above its own baseline.
_LEAST_ACCENT = 0.4
#: No more dots than this are tried for one ellipsis.
_MOST_DOTS = 12
#: A script's type is at least this share of its base's.
_SCRIPT_SIZE = 0.65
#: In ems: the widest horizontal brace.
_WIDEST_BRACE = 60


def type_size(glyphs: Sequence[Glyph]) -> float:
    """The size of a formula's type. A bracket or a large operator may have any, but may be all that is no script."""
    letters: list[Glyph] = []
    signs: list[Glyph] = []
    for glyph in glyphs:
        is_sign = glyph.font.kind is FontKind.EXTENSION or _ROLES.get(glyph.text.translate(_SAME)) in _ANY_SIZE
        (signs if is_sign else letters).append(glyph)
    size = max(glyph.size for glyph in letters or signs)
    sign = max(signs, key=attrgetter("size"), default=None)
    if not sign or not size < sign.size < size / _SCRIPT_SIZE:
        return size
    baseline = (sign.top + sign.bottom) / 2 + AXIS * size
    is_beside = any(abs(glyph.baseline - baseline) < 2 * _SLACK * size for glyph in letters if glyph.size == size)
    return size if is_beside else sign.size


def symbols(glyphs: Sequence[Glyph], rules: Sequence[Rule], em: float) -> Plane:
    """The symbols and rules of a formula."""
    lines = [_rule(rule.start, rule.end, rule.at, em) for rule in rules]
    plane = Plane([*(_box(glyph, em) for glyph in _with_ligatures(glyphs)), *lines], em)
    for box in plane.each(sorted(plane, key=lambda box: box.ink_top)):
        if box.text and box.text in _PIECES + _STRETCHED:
            _join_pieces(plane, box)
    for step in (_join_brace, _join_strokes, _join_stacked, _join_dots, _negate):
        for box in plane.each(sorted(plane, key=LEFT)):
            step(plane, box)
    for box in plane:
        box.is_sound &= box.text not in _UNPLACED
    return plane


def as_stored(glyphs: Sequence[Glyph]) -> str:
    """The symbols of some glyphs, one after the other in the order of the file."""
    return joined(_box(glyph, glyph.size).latex for glyph in sorted(glyphs, key=attrgetter("at")))


def join_words(plane: Plane) -> None:
    """Makes one box of each run of upright letters."""
    for first in plane.each(sorted((box for box in plane if box.role is Role.WORD), key=LEFT)):
        letters = [first]
        while following := _next(plane, letters[-1], _LETTER_GAP, lambda box, other: box.alphabet == other.alphabet):
            if following.role is not Role.WORD:
                break
            letters.append(following)
        text = "".join(letter.text for letter in letters)
        if text in FUNCTIONS:
            word = merged(letters, "\\" + text, first, Role.FUNCTION)
        else:
            command = first.alphabet if text.isascii() else r"\text"
            word = merged(letters, f"{command}{{{text}}}", first, Role.WORD)
        word.text, word.alphabet = text, first.alphabet
        plane.replace(letters, word)


def _with_ligatures(glyphs: Sequence[Glyph]) -> Iterator[Glyph]:
    """The glyphs, with the letters of a ligature as one. pdfium gives each of them the box of the whole."""
    for _, (first, *others) in groupby(sorted(glyphs, key=attrgetter("at")), attrgetter("box")):
        yield first._replace(text=first.text + "".join(other.text for other in others))


def _rule(start: float, end: float, at: float, em: float) -> Box:
    return Box("", Role.RULE, start, end, at, at, at, em)


def _box(glyph: Glyph, em: float) -> Box:
    if glyph.text in _LINES:
        return _rule(glyph.left, glyph.right, (glyph.top + glyph.bottom) / 2, em)
    letters = [plain_letter(character, "") for character in glyph.text]
    text = "".join(letter for _, letter in letters)
    alphabet = letters[0][0] if text != glyph.text else _alphabet(glyph)
    text = text.translate(_SAME)
    if text in ("ϕ", "φ"):
        text = "ϕ" if glyph.baseline - glyph.top > _TALL_PHI * glyph.size else "φ"
    if glyph.text == "~" and glyph.baseline - glyph.bottom < _LEAST_ACCENT * glyph.size:
        text = "∼"
    if glyph.text in ("ℜ", "ℑ"):
        text, alphabet = glyph.text, ""
    is_word = alphabet in (UPRIGHT, *map(ALPHABETS.get, ("sans-serif", "monospace"))) and text.isalpha()
    role = Role.WORD if is_word else _ROLES.get(text, Role.ORDINARY)
    latex = f"{alphabet}{{{symbol(text)}}}" if alphabet else symbol(text)
    if text not in SYMBOLS and (parts := unicodedata.normalize("NFD", text))[1:] == _SLASH:
        latex, role = joined([r"\not", symbol(parts[0])]), Role.RELATION
    end = (
        glyph.right if glyph.right > glyph.end + glyph.size / 2 else glyph.end
    )  # a long arrow has the advance of a piece
    box = Box(latex, role, glyph.x, max(end, glyph.x), glyph.top, glyph.bottom, glyph.baseline, glyph.size)
    box.text, box.alphabet, box.ink = text, alphabet, (glyph.top, glyph.bottom, (glyph.left + glyph.right) / 2)
    is_extension = glyph.font.kind is FontKind.EXTENSION
    has_grown = text in OPENING + CLOSING + BARS + "/\\" and (is_extension or box.height > _GROWN * em)
    if role in (Role.ACCENT, Role.ROOT, Role.BRACE) or text in (_SLASH, *_CURVES):
        box.left, box.right = glyph.left, glyph.right
    elif role is Role.LARGE or has_grown:
        box.role = Role.TALL if has_grown else role
        centred(box, (box.top + box.bottom) / 2, min(box.size, em))
    elif text not in _PIECES + "⎯":
        box.top, box.bottom = min(box.top, box.baseline - _LEAST_HEIGHT * box.size), max(box.bottom, box.baseline)
    return box


def _alphabet(glyph: Glyph) -> str:
    """The command that gives a letter or a figure the look that its font gives it."""
    font, text = glyph.font, glyph.text.translate(_SAME)
    if font.kind in _ALPHABETS and re.fullmatch(_ALPHABETS[font.kind][1], text):
        return _ALPHABETS[font.kind][0]
    if _GREEK.match(text):
        return WEIGHTS["bi"] if font.bold else ""
    if not text.isalnum() or text in _ROLES or text in SYMBOLS:
        return ""
    if font.bold:
        return WEIGHTS["bi" if font.italic else "b"]
    return "" if font.italic or not text.isalpha() else ALPHABETS.get(font.family, UPRIGHT)


def _symbol(plane: Plane, parts: Sequence[Box], text: str, like: Box) -> Box:
    box = merged(parts, symbol(text), like, _ROLES.get(text, Role.ORDINARY))
    box.text = text
    return plane.replace(parts, box)


def _next(plane: Plane, box: Box, gap: float, fits: Callable[[Box, Box], bool]) -> Box | None:
    """The nearest box that fits, follows on the same baseline, and starts less than `gap` ems after this one ends."""
    found = [
        other
        for other in plane.around(box, max(gap, 0), 0)
        if abs(other.baseline - box.baseline) < _SLACK * box.size > abs(other.size - box.size)
        and box.left < other.left < box.right + gap * box.size
        and fits(box, other)
    ]
    return min(found, key=LEFT, default=None)


def _join_pieces(plane: Plane, first: Box) -> None:
    """Joins the pieces of a tall bracket, from its top down."""
    pieces = [first]
    while (last := pieces[-1]).text not in _LAST_PIECES:
        below = [other for other in plane.around(last, 0, 1) if _continues(last, other, plane.em)]
        if not below:
            break
        pieces.append(min(below, key=lambda other: other.ink_top))
    texts = {piece.text for piece in pieces}
    if len(pieces) > 1 and (text := next((text for needed, text in _ASSEMBLIES.items() if texts >= set(needed)), "")):
        box = _symbol(plane, pieces, text, first)
        centred(box, (box.ink_top + box.ink_bottom) / 2, plane.em)
        box.role = box.role if box.role in (Role.ROOT, Role.LARGE) else Role.TALL


def _continues(piece: Box, other: Box, em: float) -> bool:
    """Whether a glyph is the next piece below another."""
    if not other.text or other.text not in _PIECES + _STRETCHED or other.ink_top <= piece.ink_top:
        return False
    if (
        abs(other.left - piece.left) > 2 * _SLACK * em
        and not other.left < piece.left < piece.right < other.right + _SLACK * em
    ):
        return False
    gap = (other.ink_top - piece.ink_bottom) / em
    if piece.text in _PIECES and other.text in _PIECES:
        return gap < 1  # pdfium drops a piece that mostly covers the one before
    # The brackets of two lines may touch, where pieces overlap.
    is_bar = piece.text in BARS + "↑" and other.text in BARS + "↓"
    is_alike = piece.text == other.text or piece.text in _PIECES or other.text in _PIECES
    return gap < 0 if is_bar else is_alike and gap < -_SLACK / 2


def _join_brace(plane: Plane, first: Box) -> None:
    """Joins the four curves and the two rules with which TeX draws a horizontal brace."""
    if first.text not in _BRACES:
        return
    level = plane.touching(first.left, first.top, first.right + _WIDEST_BRACE * plane.em, first.bottom)
    curves = sorted((box for box in level if box.text in _CURVES and box.left >= first.left), key=LEFT)[:4]
    if "".join(curve.text for curve in curves) == _BRACES[first.text][1:]:
        lines = [
            box
            for box in level
            if (box.role is Role.RULE or box.text == "⎯") and first.left < box.left < curves[-1].left
        ]
        _symbol(plane, curves + lines, _BRACES[first.text][0], first)


def _join_strokes(plane: Plane, box: Box) -> None:
    """Joins the glyphs that run into each other to draw one symbol, such as a long arrow."""
    while box.text in _FIRST_STROKES:
        found = [
            other
            for other in plane.around(box, _SLACK, 0)
            if box.text + other.text in _JOINED
            and (box.role is not Role.ACCENT or box.right > other.left)
            and abs(other.baseline - box.baseline) < _SLACK * box.size
            and _runs_into(box, other)
        ]
        if not found:
            return
        other = min(found, key=LEFT)
        box = _symbol(plane, [box, other], _JOINED[box.text + other.text], other)


def _runs_into(box: Box, other: Box) -> bool:
    slack = _SLACK * box.size
    if "¯" in (box.text, other.text):  # the bar of ℏ crosses the letter, where an accent stands over it
        return min(box.ink_bottom, other.ink_bottom) > max(box.ink_top, other.ink_top) and other.left < box.right
    may_only_touch = box.text in ("↦", "∫", "∬") or box.role in (Role.ACCENT, Role.BRACE)
    return box.left - slack <= other.left < box.right + (slack if may_only_touch else -slack)


def _join_stacked(plane: Plane, box: Box) -> None:
    if box.text not in ("=", "↽"):
        return
    for other in plane.around(box, 0, 0.1):
        is_over = box.ink_top - other.ink_top > 0 and box.ink_top - other.ink_bottom < 0.3 * box.size
        if is_over and other.text + box.text in _STACKED and abs(other.middle - box.middle) < 2 * _SLACK * box.size:
            whole = _symbol(plane, [box, other], _STACKED[other.text + box.text], box)
            if whole.text in "≅⇌":  # both halves are moved off the baseline
                centred(whole, (whole.ink_top + whole.ink_bottom) / 2, box.size)
            return


def _join_dots(plane: Plane, first: Box) -> None:
    """Joins three dots in a row, a column or a diagonal."""
    if first.text not in (".", "·"):
        return
    slack, step = _SLACK * first.size, _DOT_STEP * first.size
    dots = [box for box in plane.around(first, 2 * _DOT_STEP, 2 * _DOT_STEP) if box.text == first.text]
    dots = sorted(dots, key=LEFT)[:_MOST_DOTS]
    for second in dots:
        across, down = second.left - first.left, second.baseline - first.baseline
        if not (-slack < across < step > abs(down)) or max(across, abs(down)) < slack:
            continue
        for third in dots:
            if abs(third.left - second.left - across) < slack > abs(third.baseline - second.baseline - down):
                level = "…" if first.text == "." else "⋯"
                text = level if abs(down) < slack else "⋮" if across < slack else "⋱" if down > 0 else "⋰"
                box = _symbol(plane, [first, second, third], text, first if down < 0 else third)
                box.is_centred = text != level
                return


def _negate(plane: Plane, slash: Box) -> None:
    """Joins a slash to the symbol that it strikes through."""
    if slash.text not in (_SLASH, "/"):
        return
    struck = [
        box
        for box in plane.around(slash, 0, 0)
        if box.left < slash.ink_middle < box.right
        and (slash.text == _SLASH or box.role is Role.RELATION)
        and slash.ink_top < box.axis < slash.ink_bottom
        and box.text
    ]
    if box := min(struck, key=lambda box: abs(box.middle - slash.ink_middle), default=None):
        text = unicodedata.normalize("NFC", box.text.replace("|", "∣") + _SLASH)
        whole = merged([box], SYMBOLS.get(text) or joined([r"\not", box.latex]), box, Role.RELATION)
        plane.replace([slash, box], whole)
