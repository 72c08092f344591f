"""Patterns for what starts a list item or a numbered section, and for what ends a clause."""

import re

#: What starts an item: a bullet, a dash, a number or letter, or the number of a section.
MARKER = re.compile(
    r"""(?P<bullet>[•◦▪▫■●○‣⁃∙◆◇❖➢➤►▶⬥⬩⧫❑❒])\ ?(?=\S)
      | (?P<dash>[-–*·])\ (?![-–*·])
      | (?P<label>\(?(?:\d{1,3}|[a-z]|[ivx]{2,5})\)|\([A-Z]\)|(?:\d{1,3}|[a-z]|[ivx]{2,5})\.|\[\d{1,3}\])\ (?=\S)
      | (?:[☐☑☒]|\[[xX]\])\ (?=\S)
      | (?:\d{1,2}(?:\.\d{1,2})+\.?|[□✓✔✗\ufffd])\ (?=[^\W\da-z])""",
    re.VERBOSE,
)
#: What is a marker only when a tab follows it. Word's second bullet is the letter "o" of Courier.
TABBED_MARKER = re.compile(r"(?:(?P<bullet>o)|(?P<label>(?:[A-Z]|[IVX]{2,5})[.)]|\d{1,2}(?:\.\d{1,2})+\.?)) (?=\S)")
#: What is a marker only when the file's tags call it one: any sign, or any number or letter with its stop.
TAGGED_MARKER = re.compile(r"(?:(?P<bullet>[^\w\s☐☑☒✓✔✗])|(?P<label>\S{1,12}[.):\]]|\d[\d.]*)) (?=\S)")
#: The number before a heading: "2", "2.1.", "A.3", "IV.".
_SECTION = re.compile(r"(\d{1,2}(?:\.\d{1,2})*|[A-Z](?:\.\d{1,2})+|(?:[IVX]{1,5}|[A-Z])(?=\.))\.? (?=[^\W\d])")

#: The dots that lead from an entry to its page.
_LEADER_DOTS = 5
LEADER = re.compile(rf" ?(?:[.·…] ?){{{_LEADER_DOTS},}}")
_CLAUSE_END = re.compile(r"""(?:[.!?:;。！？：；؟]["'”’)\]]*|[;,] (?:and|or))$""")
_CLAUSE_END_LENGTH = 8
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_NO_LETTERS = re.compile(r"[\W_]+")


def ends_clause(text: str) -> bool:
    return bool(_CLAUSE_END.search(text[-_CLAUSE_END_LENGTH:]))


def is_dated(text: str) -> bool:
    """Whether it names a year."""
    return bool(_YEAR.search(text))


def has_leader(text: str) -> bool:
    return (text.count(".") >= _LEADER_DOTS or "·" in text or "…" in text) and bool(LEADER.search(text))


def title_key(text: str) -> str:
    """The key by which a heading is matched to its bookmark: its letters and digits, without the section number."""
    number = _SECTION.match(text)
    return _NO_LETTERS.sub("", text[number.end() if number else 0 :]).casefold()
