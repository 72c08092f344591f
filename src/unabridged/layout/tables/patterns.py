"""Patterns for what a phrase may be: a figure, a year, a bullet, a page number or the start of a caption."""

import re
from functools import partial

CURRENCIES = frozenset("$€£¥₹₩") | {"US$", "R$", "C$", "A$", "S$", "HK$", "NZ$", "NT$", "($", "-$"}
#: The currency signs that stand before their amounts, and what a font without a map makes of them.
LEADING_SIGNS = "$£¥₹₩\ufffd"
CLOSERS = frozenset({"%", ")", "%)", ")%"})
#: What may follow a number in a cell of its own.
UNITS = frozenset({"pts", "pt", "bps", "bp", "pp", "x", "years", "yrs", "months", "days"})
#: No label ends with one of these.
JOINING_WORDS = frozenset({"and", "of", "or", "for", "the", "in", "to", "with", "from", "by", "on"})
LEADER_END = ("...", "…")
BULLETS = frozenset("•◦▪▫■□●○◆◇❖➢➤►▶‣⁃·∙\ufffd")
BOXES = frozenset("☐☑☒❏❑")
OPENERS = CURRENCIES | BULLETS

#: A number with its signs and marks, a range, or what stands for a missing number.
is_figure = re.compile(
    r"[^\w]{0,4}\d[\d\W]*(?:(?:[a-zA-Z]{1,2}|bps|pts)\W*|[eE][-+−]?\d+)?|(?:[$€£¥\ufffd] ?)?[-–—−.…*†‡#]{1,5}(?: ?%)?"
    r"|\(?(?:[nN][./]?[aAmM]\.?|[XZ])\)?"
).fullmatch
#: An amount after what may be the letters of a currency: "C$ 300", "CHF 1'200.50".
lettered_sum = re.compile(r"([A-Z]{1,2}\$|[A-Z]{3}) ?(?:[-−(]?\d[\d,.' ]*\)?|[-–—])").fullmatch
is_plain_amount = re.compile(r"\d{1,3}(?:,\d{3})*(?:\.\d+)?%?").fullmatch
#: A figure that heads a column: "12/31/24", "$000".
is_date_or_scale = re.compile(
    r"\d\d?([./-])\d\d?\1\d{2,4}\W*|\d{4}-\d\d-\d\d|\d\d?,(?: \d{4}\W*)?|\W+000s?\W*|000s"
).fullmatch
opens_measure = re.compile(r"\d+\.\d+ ?(?:%|[a-z])|\d+ ?% [a-z]").match
#: An amount of money, or one with its thousands grouped: no page number or label of a chart looks so.
is_sum = re.compile(rf"\(?(?:[{LEADING_SIGNS}€] ?\(?\d|\d{{1,3}},\d{{3}}\b)").match
has_word = re.compile(r"[^\W\d_]{3}").search
has_year = re.compile(r"\b(?:19|20)\d\d\b").search
without_digits = partial(re.compile(r"\d+").sub, "")
#: What a raised mark of a note may be.
is_mark = re.compile(r"(?:\(?(?:\d\d?|[a-zA-Z]|[*†‡§]+)\)?,? ?){1,4}").fullmatch
ends_with_sign = re.compile(rf"[\d)%—][{LEADING_SIGNS}]$").search
has_sign_or_leader = re.compile(rf"[ \d)%—][{LEADING_SIGNS}]|[.…]\.\. |… ").search
is_year = re.compile(r"(?:19|20)\d\d(?:[-–/]\d{2,4})?\W?").fullmatch
#: What opens an item of a list, a footnote or a numbered heading.
is_marker = re.compile(
    r"[^\w]{1,3}|[(\[]?(?:\d{1,3}(?:\.\d{1,2})*|[a-zA-Z]|[ivxIVX]{1,5})[.)\]]{0,2}|\[\S{1,14}\]"
).fullmatch
#: A label with its value: "Date: 3 May".
is_field = re.compile(r"[^\W\d][^:：]{0,30}(?:: |：)\S").match
is_section_number = re.compile(r"[A-Z][A-Za-z]{2,9} (?:\d{1,3}[A-Z]?|[IVX]{1,5})(?:\.\d\d?)?[.:]").fullmatch
is_page_number = re.compile(r"\d{1,4}|[ivxlc]{1,6}|[A-Z]{1,2}-\d{1,3}|\d{1,2}-\d{1,3}").fullmatch
is_equation_number = re.compile(r"\((?:[A-Z]\.?)?\d{1,3}(?:\.\d{1,3})?[a-z]?\)").fullmatch
is_dashes = re.compile(r"[-_=─━—+|\s]{8,}").fullmatch
has_mathematics = re.compile(r"[=∑∏∫√∂∈≡≈⊂⊆∀∃{}\u239b-\u23b3\U0001d400-\U0001d7ff]").search
#: What opens a table's caption, or a note under it.
opens_label = re.compile(
    r"(?:Tab(?:le|elle|leau|la|ella|ela|el|\.)|Exhibit|Fig(?:ure|\.)|Chart|Cuadro|Таблица|表)\s*[A-Z]{0,3}[-.]?[\dIVX]"
    r"|(?:Sources?|Notes?|Abbreviations?|Quelle|Fuente|Fonte)\s?[:.]",
    re.IGNORECASE,
).match
