"""Drop capitals: a large first letter, beside the first lines of its paragraph."""

from collections.abc import Sequence

from unabridged.layout.geometry import Line

#: An initial is this many times the size of its paragraph, which starts within that many of its own ems.
_LEAST_SCALE, _REACH = 1.9, 1.5
#: The height of a capital, as a share of the size of the type.
_CAPITAL_HEIGHT = 0.75
#: A page with more large single letters is a chart or an alphabet.
_MOST_INITIALS = 8
#: Letters that are words by themselves.
_WORDS = frozenset("AIOYEÀÉ")


def with_initials(lines: Sequence[Line]) -> Sequence[Line]:
    """The lines, with each drop capital as the start of its word."""
    letters = [line for line in lines if len(line.words) == 1 and _is_capital(line.words[0])]
    if not letters:
        return lines
    usual = sorted(line.size for line in lines)[(len(lines) - 1) // 2]
    initials = [line for line in letters if line.size >= _LEAST_SCALE * usual]
    for initial in initials if len(initials) <= _MOST_INITIALS else ():
        lines = _set_in(initial, lines)
    return lines


def _is_capital(word: str) -> bool:
    letter = word.lstrip("“‘\"'«")
    return len(letter) == 1 and letter.isupper()


def _set_in(initial: Line, lines: Sequence[Line]) -> Sequence[Line]:
    beside = {at: line for at, line in enumerate(lines) if _is_beside(initial, line)}
    if len(beside) < 2:
        return lines
    top = min(beside, key=lambda at: beside[at].baseline)
    first, left = beside[top], initial.left
    # The lines that make room for it are not indented.
    moved = {at: line.changed(starts=[left, *line.starts[1:]]) for at, line in beside.items()}
    space = " " if _is_a_word(initial.words[0], first, lines) else ""
    moved[top] = moved[top].changed(words=[initial.words[0] + space + first.words[0], *first.words[1:]])
    return [moved.get(at, line) for at, line in enumerate(lines) if line is not initial]


def _is_beside(initial: Line, line: Line) -> bool:
    near = -line.size < line.left - initial.right < _REACH * line.size
    level = initial.baseline - _CAPITAL_HEIGHT * initial.size < line.baseline < initial.baseline + line.size / 2
    return near and level and initial.size >= _LEAST_SCALE * line.size


def _is_a_word(letter: str, first: Line, lines: Sequence[Line]) -> bool:
    """Whether it is "A long" and not "Along", by how the rest of the page spells."""
    if letter[-1] not in _WORDS:
        return False
    words = {word.lower() for line in lines if line is not first for word in line.words}
    return first.words[0].lower() in words and (letter[-1] + first.words[0]).lower() not in words
