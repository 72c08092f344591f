"""The control words that the reader knows. Most set a property, which holds until its group ends."""

from functools import lru_cache
from typing import Any

from unabridged.parsers.rtf import words

#: The properties in force, by their control words.
State = dict[str, Any]
#: Properties to set, or a control word that acts, with its parameter.
Step = State | tuple[str, int]

#: Each of these may make text visible whatever its colour.
EFFECTS = ("outl", "shad", "embo", "impr")
_TOGGLES: tuple[str, ...] = (
    "b",
    "i",
    "strike",
    "striked",
    "v",
    "deleted",
    "revised",
    "mvf",
    "mvt",
    "mnor",
    "ul",
    "caps",
    "scaps",
    *EFFECTS,
)
PLAIN: State = {
    **dict.fromkeys((*_TOGGLES, "revauth", "revauthdel", "mvauth", "super", "sub", "up", "dn"), 0),
    **dict.fromkeys(("cf", "cb", "highlight", "chcbpat", "chshdng", "lang"), 0),
    **dict.fromkeys(("f", "cs", "msty", "mscr")),
    "fs": 24,
}
PARAGRAPH: State = {
    **dict.fromkeys(("s", "ls", "ilvl", "li", "intbl", "itap", "dropcapli", "cbpat", "shading", "qc"), 0),
    **dict.fromkeys(("outlinelevel", "pn")),
}
START: State = {**PLAIN, **PARAGRAPH, "uc": 1, "link": None, "boxed": False}

_RESETS: dict[str, State] = {
    "plain": PLAIN,
    "pard": PARAGRAPH,
    "nosupersub": {"super": 0, "sub": 0},
    "ulnone": {"ul": 0},
}
_RESETS |= {word: {"qc": 0} for word in ("ql", "qr", "qj")}
_NUMBERS = START.keys() - {"pn", "link", "boxed"}
#: The parameter of a word that is written without one, where that is not 0.
_DEFAULTS = {**dict.fromkeys((*_TOGGLES, "super", "sub", "intbl", "itap", "uc", "qc"), 1), "up": 6, "dn": 6}

CHARACTERS = {
    "tab": "\t", "line": "\n", "page": "\n", "column": "\n", "emdash": "—", "endash": "–", "bullet": "•",
    "lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”", "emspace": "\u2003", "enspace": "\u2002",
    "qmspace": "\u2005", "zwj": "\u200d", "zwnj": "\u200c", "ltrmark": "\u200e", "rtlmark": "\u200f",
    **dict.fromkeys(("pmartabql", "pmartabqc", "pmartabqr", "pindtabql", "pindtabqc", "pindtabqr"), "\t"),
}  # fmt: skip
#: A backslash at the end of a line is a paragraph mark, and the only one that TextEdit writes.
BREAKS = frozenset({"par", "\n", "\r", "sect", "cell", "nestcell", "row", "nestrow"})
CELL_COLORS, CELL_PATTERNS = ("clcbpat", "clcbpatraw", "trcbpat"), ("clshdng", "clshdngraw", "trshdng")
ROW_WORDS = frozenset({"trowd", "trleft", "trhdr", "cellx", "clmrg", "clvmrg", *CELL_COLORS, *CELL_PATTERNS})
#: How footnotes are numbered. The prefix "a" makes a word one for endnotes, and "s" before that one for a section.
NOTE_SETTINGS: dict[str, tuple[str, str | int | None]] = {
    "ftnnar": ("style", "decimal"), "ftnnalc": ("style", "lowerLetter"), "ftnnauc": ("style", "upperLetter"),
    "ftnnrlc": ("style", "lowerRoman"), "ftnnruc": ("style", "upperRoman"), "ftnnchi": ("style", "chicago"),
    "ftnnchosung": ("style", "chosung"), "ftnnganada": ("style", "ganada"), "ftnndbar": ("style", "decimalFullWidth"),
    "ftnncnum": ("style", "decimalEnclosedCircle"), "ftnndbnum": ("style", "ideographDigital"),
    "ftnnzodiac": ("style", "ideographTraditional"), "ftnnzodiacd": ("style", "ideographZodiac"),
    "ftnstart": ("start", None), "ftnrstcont": ("restart", 0), "ftnrestart": ("restart", 1), "ftnrstpg": ("restart", 2),
}  # fmt: skip
NOTE_WORDS = frozenset({"sectd", *(prefix + word for prefix in ("", "a", "s", "sa") for word in NOTE_SETTINGS)})
_ACTIONS = CHARACTERS.keys() | BREAKS | ROW_WORDS | NOTE_WORDS


@lru_cache(maxsize=4096)
def steps(controls: str) -> tuple[Step, ...]:
    """Parses a run of control words into steps. It is cached, since a writer repeats the same few runs."""
    found: list[Step] = []
    for word, number in words(controls):
        if word in _ACTIONS:
            found.append((word, number or 0))
        elif word in _NUMBERS or word in _RESETS:
            if not found or not isinstance(settings := found[-1], dict):
                found.append(settings := {})
            settings.update(_RESETS.get(word) or {word: _DEFAULTS.get(word, 0) if number is None else number})
    return tuple(found)
