"""What the words of a line say of it as a heading, in any format: its number, and whether it reads as a title."""

import re
from typing import NamedTuple

#: In characters. A line of more is running text, however it is set.
LONGEST_TITLE = 200
#: In words. A line of more that ends in a full stop is a sentence, unless it has a title's capitals.
_LONGEST_STOPPED_TITLE = 8

_ROMAN = {
    tens + units: 10 * ten + unit
    for ten, tens in enumerate(("", "X", "XX", "XXX", "XL"))
    for unit, units in enumerate(("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"))
    if tens or units
}
_SPELLED = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_NUMBER_WORDS = {word: number for number, word in enumerate(_SPELLED.split(), 1)}
_HAN_DIGITS = "〇一二三四五六七八九"
_MONTHS = "january february march april may june july august september october november december"
#: Before a number, these make a date or a phrase of it.
_NO_DIVISIONS = frozenset(f"{_MONTHS} the a an in on at of for to by and or top page all about over under".split())
#: After any other word, a letter with a stop is a person's initial.
_LETTERED = "part section article chapter title book appendix annex annexe exhibit schedule attachment addendum"
_LETTERED_DIVISIONS = frozenset(f"{_LETTERED} anhang anlage teil anexo partie parte".split())
_INITIAL = re.compile(r"[A-Z]\. ?[A-Z]")

_DIGITS = r"\d{1,3}(?:\.\d{1,3})*[A-Z]?|[A-Z](?:\.\d{1,2})+"
_NUMBERING = re.compile(
    rf"""\s*+(?:
        (?P<word>[^\W\d_]{{2,14}}+\.?|§)\s{{0,8}}+(?P<named>{_DIGITS}|(?<=\s)(?=[A-Z])(?:[IVXL]{{1,7}}|[A-Z]|(?i:{"|".join(_NUMBER_WORDS)})))
            (?:\s*[.:)](?!\d)|(?!-[A-Z]{{1,2}}\b)\s*[-–—](?!\d)|(?=\s|$))
      | (?P<open>\()?(?P<bare>{_DIGITS}|[IVXL]{{1,7}}|[ivx]{{1,6}}|[A-Za-z])
            (?:(?P<close>\))|\.(?=\s|$|[^\W\d_]{{2}})|(?<=[\dA-Z])(?P<unstopped>)(?=\s|$))
      | (?P<han>第)?(?P<counted>[{_HAN_DIGITS}十]{{1,3}}|(?<=第)\d{{1,3}})(?P<unit>(?(han)[章节節条條部编編篇款]|、))
    )[\s\-–—]*""",
    re.VERBOSE,
)
_CAPTION_NUMBER = r"\.? ?(?:[A-Z]{0,2}[-.]?\d|[IVX]+\b)"
TABLE_CAPTION = re.compile(rf"(?i:tab(?:le|leau|elle|la|ella|ela|el)?|cuadro|таблица|表){_CAPTION_NUMBER}")
#: A figure may be called by more words than those that surely start a caption. "Exhibit 10.2" is a filing's.
FIGURE_CAPTION = re.compile(
    r"(?i:fig(?:ure|ura|uur)?|abb(?:ildung)?|chart|graph(?:ique)?|gr[aá]fi(?:co|k)|diagram|illustration|map|scheme"
    rf"|exhibit(?! ?\d+[.(]\w)|рис(?:унок)?|[图図圖]表?){_CAPTION_NUMBER}"
)
CAPTION = re.compile(
    rf"{TABLE_CAPTION.pattern}|(?i:fig(?:ure|ura)?|abb(?:ildung)?|chart|рис(?:унок)?|[图図圖]){_CAPTION_NUMBER}"
)
_WORD = r"[^\W\d_]{3}|[^\W\d_a-z][^\W\d_]"
#: An equation, an address, a blank to fill in, a signature, leader dots, or the end of a clause or a greeting.
_NOT_A_TITLE = r"[=@☐☑☒]|://|www\.|___|/s/|\.{4}|(?:\. ){4}|……|[,;，；]$"
_SENTENCE_BREAK = r"[a-z]{4}[.!?] +[A-Z]|[。！？]."
_CONTINUED = r"(?i)(?:[(\[]\s*|[-–—,]\s*)(?:continued|cont(?:'|’)?d?\.?|concluded|suite|fortsetzung)[)\]]?$"
_BULLETS = "•◦▪▫■●○‣⁃∙◆◇❖➢➤►▶-–—*·†‡"
#: In letters. Shorter words, such as "of" and "with", have no capital in a title.
_SHORTEST_MAJOR_WORD = 5


class Numbering(NamedTuple):
    """The number that starts a line. Lines of one `scheme` are of one series."""

    #: The series, written as its first number is: "1", "1.1", "I", "(a)", "article I", "section 1.1".
    scheme: str
    #: A number for each level: (4, 2) for "4.2", and (4,) for "IV" and "(d)".
    ordinal: tuple[int, ...]
    #: Where the title starts in the line.
    end: int
    #: The word before the number, in lower case.
    word: str = ""
    #: The letter of a section that was put in later, as in "1A".
    insert: str = ""
    #: The place in the alphabet of a Roman numeral that may be a letter, as "I" may.
    letter: int = 0

    @property
    def depth(self) -> int:
        return len(self.ordinal)

    @property
    def is_first(self) -> bool:
        return self.ordinal[-1] <= 1 and not self.insert

    def as_letter(self) -> "Numbering":
        """The other reading of a number that has a `letter`."""
        head, numeral, tail = self.scheme.rpartition("I" if "I" in self.scheme else "i")
        return self._replace(scheme=head + ("A" if numeral == "I" else "a") + tail, ordinal=(self.letter,), letter=0)

    def follows(self, earlier: "Numbering") -> bool:
        """Whether it is the very next of the same series: 5 after 4 or 4B, 4A after 4, and 5.1 after 4.7."""
        if self.scheme != earlier.scheme or (self.ordinal, self.insert) <= (earlier.ordinal, earlier.insert):
            return False
        if self.ordinal[:-1] != earlier.ordinal[:-1]:
            return self.is_first
        return self.ordinal[-1] - earlier.ordinal[-1] <= 1


def numbering(text: str) -> Numbering | None:
    """The number that starts a line or is all of it: "12.", "4.2", "(b)", "Article IV", "Note 1A:", "第三章".

    Any word may stand before a number, so "Windows 11" has one too. Only a series of them tells it from "Schedule 2".
    """
    if not (found := _NUMBERING.match(text)):
        return None
    if found["counted"]:
        return Numbering(f"{found['han'] or ''}1{found['unit']}", (_han_number(found["counted"]),), found.end())
    word, written = (found["word"] or "").lower(), found["named"] or found["bare"]
    if word in _NO_DIVISIONS or (word and found["word"].islower()):
        return None
    if word and word not in _LETTERED_DIVISIONS and len(written) == 1 and _INITIAL.match(text, found.start("named")):
        return None
    if found["unstopped"] is not None and (found["open"] or written.isalpha()):
        return None
    if not (parsed := _parsed(written)):
        return None
    form, ordinal, insert = parsed
    scheme = f"{word} {form}" if word else f"{found['open'] or ''}{form}{found['close'] or ''}"
    letter = _place(written) if len(written) == 1 and form in "Ii" else 0
    return Numbering(scheme, ordinal, found.end(), word, insert, letter)


def _parsed(written: str) -> tuple[str, tuple[int, ...], str] | None:
    """A number's form, its value for each level, and its inserted letter."""
    if not written.isalpha():
        insert = written[-1] if written[-1].isalpha() else ""
        levels = written.removesuffix(insert).split(".")
        form = ".".join("A" if level.isalpha() else "1" for level in levels)
        return form, tuple(_place(level) if level.isalpha() else int(level) for level in levels), insert
    if roman := _ROMAN.get(written.upper()):
        return "I" if written.isupper() else "i", (roman,), ""
    if len(written) == 1:
        return "A" if written.isupper() else "a", (_place(written),), ""
    spelled = _NUMBER_WORDS.get(written.lower())
    return ("1", (spelled,), "") if spelled else None


def _place(letter: str) -> int:
    return ord(letter.lower()) - ord("a") + 1


def _han_number(written: str) -> int:
    if written.isdecimal():
        return int(written)
    tens, ten, units = written.rpartition("十")
    return (10 * max(_HAN_DIGITS.find(tens), 1) if ten else 0) + max(_HAN_DIGITS.find(units), 0)


def may_be_title(text: str) -> bool:
    """Whether a line could be a title if its series vouched for it: it has a word, and is no caption or form."""
    return bool(
        re.search(_WORD, text)
        and text[0] not in _BULLETS
        and not (text[0] in "([" and text[-1] in ")]" and not numbering(text))
        and not re.search(_NOT_A_TITLE, text)
        and not CAPTION.match(text)
    )


def reads_as_title(text: str) -> bool:
    """Whether a line, without its number, reads as a title on its own, and not as a sentence or a label."""
    if (
        len(text) > LONGEST_TITLE
        or not may_be_title(text)
        or text[-1] in ":：!！。"
        or re.search(_SENTENCE_BREAK, text)
    ):
        return False
    first = text.split(None, 1)[0]
    if first.islower() and first[0].isalpha():
        return False
    if text.rstrip("\"'”’)")[-1:] != ".":
        return True
    return has_title_case(text) and (not text.isupper() or len(text.split()) <= _LONGEST_STOPPED_TITLE)


def has_title_case(text: str) -> bool:
    """Whether all the longer words start with a capital, and most of all the words do."""
    words = [word for word in text.split() if word[0].isalpha()]
    small = [word for word in words if word.islower()]
    return 2 * len(small) < len(words) and all(len(word.rstrip(".,;")) < _SHORTEST_MAJOR_WORD for word in small)


def is_continuation(text: str) -> bool:
    """Whether a title says that it only repeats an earlier one: "Notes (continued)"."""
    return bool(re.search(_CONTINUED, text))
