"""The pieces of LaTeX that every format of equations needs."""

import re
import unicodedata
from collections.abc import Iterable

from unabridged.readers.families.equations.symbols import ALPHABETS, SYMBOLS

WEIGHTS = {"b": r"\mathbf", "bi": r"\boldsymbol"}
_LETTERLIKE = frozenset("ℂℍℕℙℚℝℤℬℰℱℋℐℒℳℛℯℊℴℭℌℑℜℨ")
_COMMAND_AT_END = re.compile(r"\\[A-Za-z]+\Z")
ATOM = re.compile(r"[^\\]|\d+|\\[A-Za-z]+|\\(?:math[a-z]+|operatorname)\{\w+\}")
_LONGEST_COMMAND = 24
# Stands for an alignment point until it is known whether an equation array holds it. XML can't hold this character.
ALIGN = "\0"


def joined(pieces: Iterable[str]) -> str:
    """A space keeps a letter from running into the command before it."""
    out: list[str] = []
    for piece in filter(None, pieces):
        if out and piece[0].isalpha() and _COMMAND_AT_END.search(out[-1][-_LONGEST_COMMAND:]):
            out.append(" ")
        out.append(piece)
    return "".join(out)


def plain_letter(character: str, alphabet: str) -> tuple[str, str]:
    """The alphabet's command and the ordinary letter. PowerPoint stores x as U+1D465, and ℝ is R in an alphabet."""
    if not ("\U0001d400" <= character <= "\U0001d7ff" or character in _LETTERLIKE):
        return alphabet if character.isalnum() or character in " ." else "", character
    name = unicodedata.name(character, "").lower().replace("black-letter", "fraktur")
    weight = "bi" if "bold italic" in name else "b" if "bold" in name else ""
    command = next((command for word, command in ALPHABETS.items() if word in name), WEIGHTS.get(weight, ""))
    # One step of decomposition: NFKC would go on, and turn ϕ into φ.
    code = unicodedata.decomposition(character).rpartition(" ")[2]
    return command, chr(int(code, 16)) if code else character


def in_alphabet(command: str, text: str) -> str:
    latex = joined(ALIGN if character == "&" else SYMBOLS.get(character, character) for character in text)
    # LaTeX ignores a space in mathematics, which would run words together.
    if " " in text and "\\" not in latex:
        latex = re.sub(r"(?<=\w\w) +(?=\w)|(?<=\w) +(?=\w\w)", r"\\ ", latex)
    return f"{command}{{{latex}}}" if command and text.strip(" .") else latex


def symbol(text: str) -> str:
    return joined(SYMBOLS.get(character, character) for character in text)


def scripts(below: str, above: str) -> str:
    return (f"_{{{below}}}" if below else "") + (f"^{{{above}}}" if above else "")


def root(base: str, degree: str) -> str:
    degree = f"{{{degree}}}" if "]" in degree else degree
    return r"\sqrt" + (f"[{degree}]" if degree else "") + f"{{{base}}}"


def slashed(top: str, bottom: str) -> str:
    """A fraction on one line."""
    return "/".join(side if ATOM.fullmatch(side) else f"({side})" for side in (top, bottom))


def environment(name: str, rows: Iterable[str]) -> str:
    # A bracket at the start of a row would be taken for an optional argument.
    body = r" \\ ".join("{}" + row if row.startswith("[") else row for row in rows)
    return rf"\begin{{{name}}} {body} \end{{{name}}}"
