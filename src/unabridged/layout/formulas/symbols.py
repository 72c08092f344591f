"""Makes a box of each symbol: of one glyph, or of the several that draw a tall bracket, a long arrow or a word."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter

from unabridged.latex import ALPHABETS, FUNCTIONS, SYMBOLS, WEIGHTS, joined, plain_letter, symbol
from unabridged.layout.formulas.boxes import LEFT, Box, Plane, Role, centred, merged
from unabridged.layout.formulas.glyph import FontKind, Glyph
from unabridged.layout.geometry import Rule

UPRIGHT = r"\mathrm"
OPENING, CLOSING, BARS = "([{⟨⌊⌈⟦", ")]}⟩⌋⌉⟧", "|‖"
ARROWS = "→←↔⇒⇐⇔↦⟶⟵⟷⟹⟸⟺⟼"
INTEGRALS = "∫∬∭∮∯∰"

#: Characters that fonts use for one another.
_SAME = str.maketrans(
    "\u2329\u3008\u232a\u3009∣∥‐‑–-◦∶⁄∕µ\u2126∆ħ⋅∙’^~\u0302\u0303\u0304\u0305‾ˉ\u0306\u0307\u0308\u030a\u030c\u0300\u0301︷︸",
    "⟨⟨⟩⟩|‖−−−−∘://μΩΔℏ··′ˆ˜ˆ˜¯¯¯¯˘˙¨˚ˇ`´⏞⏟",
)
_ROLES = {
    character: role
    for role, characters in {
        Role.LARGE: INTEGRALS + "∑∏∐⋀⋁⋂⋃⨀⨁⨂⨄⨆",
        Role.BINARY: "+−±∓×÷·∘•∗*⋆⊕⊖⊗⊙⊘∩∪∧∨∖⊎⊔⊓⋄⋉⋊≀",
        Role.RELATION: ARROWS + "=<>≤≥⩽⩾≦≧≠≈≡≅≃∼∝≪≫≺≻⪯⪰≐≜≔≲≳≍∈∉∋⊂⊃⊆⊇⊊⊑⊒⊢⊣⊨⊩∤⇌↪↩↠⇝⇀↽",
        Role.PUNCTUATION: ",;",
        Role.BRACKET: OPENING + CLOSING + BARS,
        Role.ROOT: "√",
        Role.ACCENT: "ˆ˜¯˘˙¨˚ˇ`´\u20d6\u20d7\u20e1\u20db\u20dc",
        Role.BRACE: "⏞⏟",
    }.items()
    for character in characters
}
_ALPHABETS = {
    FontKind.CALLIGRAPHIC: (ALPHABETS["script"], "[A-Z]"),
    FontKind.BLACKBOARD: (ALPHABETS["double-struck"], "[A-Za-z1]"),
    FontKind.FRAKTUR: (ALPHABETS["fraktur"], "[A-Za-z]"),
}
_GREEK = re.compile("[Α-ϵ∂∇]")

#: A tall symbol by the pieces that it has. The first that fits holds.
_ASSEMBLIES = {
    "⎛": "(", "⎝": "(", "⎞": ")", "⎠": ")", "⎡⎣": "[", "⎤⎦": "]", "⎡": "⌈", "⎣": "⌊", "⎤": "⌉", "⎦": "⌋",
    "⎧": "{", "⎰": "{", "⎫": "}", "⎱": "}", "⎷": "√", "⌠": "∫", "↑": "↑", "↓": "↓", "‖": "‖", "|": "|", "⏐": "|",
}  # fmt: skip
_PIECES = "⎛⎜⎝⎞⎟⎠⎡⎢⎣⎤⎥⎦⎧⎨⎩⎪⎫⎬⎭⎰⎱⌠⎮⌡⎷⏐"
_LAST_PIECES = "⎝⎠⎣⎦⎩⎭⌡⎷"
_BRACE_ENDS = {"╭": "╮", "╰": "╯"}
#: Two glyphs that run into each other on one line, and the symbol that they draw.
_JOINED = {
    "−−": "−", "==": "=", "−→": "⟶", "←−": "⟵", "⟵−": "⟵", "←→": "⟷", "⟵→": "⟷", "=⇒": "⟹", "⇐=": "⟸", "⟸=": "⟸",
    "⇐⇒": "⟺", "⟸⇒": "⟺", "↦→": "↦", "↦−": "⟼", "⟼−": "⟼", "⟼→": "⟼", "↪→": "↪", "←↩": "↩", "|=": "⊨", "▷◁": "⋈",
    "∫∫": "∬", "∬∫": "∭", "¯h": "ℏ", "h¯": "ℏ", "ℏh": "ℏ", "hℏ": "ℏ",
    "−⇀": "⇀", "↽−": "↽", "⎯⎯": "⎯", "⎯→": "⟶", "←⎯": "⟵", "⟵⎯": "⟵",
}  # fmt: skip
_FIRST_STROKES = {pair[0] for pair in _JOINED}
#: Two glyphs, one over the other, and the symbol that they draw.
_STACKED = {"∼=": "≅", ".=": "≐", "⇀↽": "⇌", "△=": "≜"}
_SLASH = "\u0338"
_UNPLACED = frozenset(_PIECES + _SLASH + "╭╮╰╯⎯\ufffd")

#: In ems: the least height of a box above its baseline; the height from which a bracket has grown; and the height
#: that tells ϕ from φ, which fonts confuse.
_LEAST_HEIGHT, _GROWN, _TALL_PHI = 0.6, 1.15, 0.58
#: In ems: how far two measures differ that are meant to be the same, and how far the letters of a word lie apart.
_SLACK, _LETTER_GAP = 0.06, 0.11
#: In ems: the longest step from one dot of an ellipsis to the next.
_DOT_STEP = 0.65


def type_size(glyphs: Sequence[Glyph]) -> float:
    """The size of a formula's type. Brackets and large operators may have any."""
    sizes = [
        glyph.size
        for glyph in glyphs
        if glyph.font.kind is not FontKind.EXTENSION
        and _ROLES.get(glyph.text.translate(_SAME)) not in (Role.LARGE, Role.BRACKET, Role.ROOT, Role.BRACE)
    ]
    return max(sizes or [glyph.size for glyph in glyphs])


def symbols(glyphs: Sequence[Glyph], rules: Sequence[Rule], em: float) -> Plane:
    """The symbols and rules of a formula."""
    lines = [Box("", Role.RULE, rule.start, rule.end, rule.at, rule.at, rule.at, em) for rule in rules]
    plane = Plane([*(_box(glyph, em) for glyph in _with_ligatures(glyphs)), *lines], em)
    for box in plane.each(sorted(plane, key=lambda box: box.ink_top)):
        if box.text and box.text in _PIECES + BARS + "⌜↑":
            _join_pieces(plane, box)
    for step in (_join_brace, _join_strokes, _join_stacked, _join_dots, _negate):
        for box in plane.each(sorted(plane, key=LEFT)):
            step(plane, box)
    for box in plane:
        box.is_sound &= box.text not in _UNPLACED
    return plane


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


def _box(glyph: Glyph, em: float) -> Box:
    letters = [plain_letter(character, "") for character in glyph.text]
    text = "".join(letter for _, letter in letters)
    alphabet = letters[0][0] if text != glyph.text else _alphabet(glyph)
    text = text.translate(_SAME)
    if text in ("ϕ", "φ"):
        text = "ϕ" if glyph.baseline - glyph.top > _TALL_PHI * glyph.size else "φ"
    if glyph.text in SYMBOLS and glyph.text in "ℜℑ":
        text, alphabet = glyph.text, ""
    is_word = alphabet in (UPRIGHT, *map(ALPHABETS.get, ("sans-serif", "monospace"))) and text.isalpha()
    role = Role.WORD if is_word else _ROLES.get(text, Role.ORDINARY)
    latex = f"{alphabet}{{{symbol(text)}}}" if alphabet else symbol(text)
    box = Box(latex, role, glyph.x, max(glyph.end, glyph.x), glyph.top, glyph.bottom, glyph.baseline, glyph.size)
    box.text, box.alphabet, box.ink = text, alphabet, (glyph.top, glyph.bottom, (glyph.left + glyph.right) / 2)
    is_extension = glyph.font.kind is FontKind.EXTENSION
    has_grown = text in OPENING + CLOSING + BARS + "/\\" and (is_extension or box.height > _GROWN * em)
    if role in (Role.ACCENT, Role.ROOT, Role.BRACE) or text in (_SLASH, *"╭╮╰╯"):
        box.left, box.right = glyph.left, glyph.right
    elif role is Role.LARGE or has_grown:
        box.role = Role.TALL if has_grown else role
        centred(box, (box.top + box.bottom) / 2, min(box.size, em))
    elif text not in _PIECES:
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
        # pdfium drops a piece that mostly covers the one before, which leaves a gap. Two bars must touch.
        kinds, reach = (last.text + "↓", _SLACK) if last.text in BARS else (_PIECES + "|↓", 1)
        below = [
            other
            for other in plane.around(last, 0, reach)
            if other.text
            and other.text in kinds
            and abs(other.left - last.left) < 2 * _SLACK * plane.em
            and last.ink_top < other.ink_top < last.ink_bottom + (reach if other.text in _PIECES else _SLACK) * plane.em
        ]
        if not below:
            break
        pieces.append(min(below, key=lambda other: other.ink_top))
    texts = {piece.text for piece in pieces}
    if len(pieces) > 1 and (text := next((text for needed, text in _ASSEMBLIES.items() if texts >= set(needed)), "")):
        box = _symbol(plane, pieces, text, first)
        centred(box, (box.ink_top + box.ink_bottom) / 2, plane.em)
        box.role = box.role if box.role in (Role.ROOT, Role.LARGE) else Role.TALL


def _join_brace(plane: Plane, first: Box) -> None:
    """Joins the four curves and the two rules with which TeX draws a horizontal brace."""
    if first.text not in _BRACE_ENDS:
        return
    parts = [first]
    while sum(part.text in ("╭", "╮", "╰", "╯") for part in parts) < 4:
        near = [box for box in plane.around(parts[-1], 0.2, 0.1) if box.middle > parts[-1].middle]
        if not (near := [box for box in near if box.role is Role.RULE or box.text in tuple("╭╮╰╯⎯")]):
            return
        parts.append(min(near, key=lambda box: box.middle))
    if parts[-1].text == _BRACE_ENDS[first.text]:
        _symbol(plane, parts, "⏞" if first.text == "╭" else "⏟", first)


def _join_strokes(plane: Plane, box: Box) -> None:
    """Joins the glyphs that run into each other to draw one symbol, such as a long arrow."""
    while box.text in _FIRST_STROKES:
        found = [
            other
            for other in plane.around(box, _SLACK, 0)
            if box.text + other.text in _JOINED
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
    may_only_touch = box.text in ("↦", "∫", "∬")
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
