"""Turns Markdown into the words of the full-text index, and a query into an FTS5 expression."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache

from unabridged.find.escapes import unescaped
from unabridged.find.folding import letters

#: The words come folded. Marks (M*) belong to them, or Indic words would fall apart at each vowel sign.
FTS_OPTIONS = "content='', tokenize=\"unicode61 remove_diacritics 0 categories 'L* N* M* Co'\""
#: What FTS5 takes for a token, in text that `tokens` has spaced.
TOKEN = re.compile(r"[a-zA-Z0-9\x80-\U0010ffff]+")

# CommonMark 2.4: a backslash escapes any ASCII punctuation.
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")
_LINK = re.compile(r"\[(?<!\\\[)((?:[^\[\]\\\n]|\\.)*+)\]\((<[^<>\n]*+>|(?:[^\s()\\]|\\.|\([^\s()]*+\))*+)\)")
_NOTE_OR_ADDRESS = re.compile(r"\[(?<!\\\[)\^[\w-]++\]:?|<(?<!\\<)!-- \S++ -->")
_SCRIPT = re.compile(r"<(?<!\\<)/?su[bp]>")
_BREAK = re.compile(r"<(?<!\\<)br>")
#: The innermost pair of each delimiter. Emphasis nests, so stars go in several rounds.
_PAIRS = {
    "`": re.compile(r"`(?<!\\`)([^`\n]++)`"),
    "~~": re.compile(r"~~(?<!\\~~)([^~\n]++)~~"),
    "*": re.compile(r"\*(?<!\\\*)(?!\s)((?:[^*\\\n]++|\\.)++)(?<!\s)\*"),
}
_ROUNDS = 3
#: Markup between two letters, which may as well be a product in code, or the number of a note after a word.
_INSIDE_A_WORD = re.compile(r"[*`~<\[\]](?<=\w.)(?:[*`~^]*+|/?su[bp]>)\w")
#: Superscripts, fractions, and signs such as ™, ₨, № and ㎏ fold into letters and digits, which would join a word.
_RAISED = re.compile("[²³¹¼-¾⁰-₉℠™₨№℡\ufdfc\u3371-\u33df]+")
_NO_LETTER = re.compile(r"[^\w\x00-\x7f]")

# Scripts without spaces between words: Thai, Lao, Myanmar, Khmer, kana and Han; and Hangul, whose particles join the
# word. Each character is a token and a word is a phrase of them, so a word of any length is found.
UNSPACED_LETTERS = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U000323af"
)
_UNSPACED = re.compile(f"[{UNSPACED_LETTERS}]+")
#: The signs of C++ and C# become tokens, from the private use area.
_SIGNS = {
    "++": (re.compile(r"\+\+(?<=[a-z]..)"), " \U000f0000 "),
    "#": (re.compile(r"#(?<=[a-z].)(?!\w)"), " \U000f0001 "),
}
_TERM = re.compile(r'["“”„]([^"“”„]*)["“”]|(\S+)')


def plain(markdown: str, to_show: bool = False) -> tuple[str, str]:
    """Split Markdown into its plain text, and the link targets and references that would break its phrases.

    Text `to_show` keeps the markup that changes its meaning: what is struck, raised or lowered.
    """
    text, asides = markdown, []

    def label(link: re.Match[str]) -> str:
        asides.append(link[2])
        return link[1]

    if "<" in text or "[" in text:
        asides += _NOTE_OR_ADDRESS.findall(text)
        text = _NOTE_OR_ADDRESS.sub("", text)
        text = _LINK.sub(label, _BREAK.sub(" ", text if to_show else _SCRIPT.sub("", text)))
    for delimiter, pair in _PAIRS.items():
        for _ in range(_ROUNDS):
            if delimiter in text and not (to_show and delimiter == "~~"):
                text = pair.sub(_inside, text)
    return _ESCAPE.sub(_inside, text) if "\\" in text else text, " ".join(asides)


def _inside(match: re.Match[str]) -> str:
    return match[1]


def indexed(markdown: str, stemmed: Callable[[str], str] = str) -> str:
    """The words to index for some Markdown. Text with backslash escapes is indexed both as written and decoded."""
    return " ".join(tokens(stemmed(_words(text))) for text in dict.fromkeys([markdown, unescaped(markdown)]))


def _words(markdown: str) -> str:
    """The words of a text. One that markup or a raised sign may have joined to another is also given in pieces."""
    text, asides = plain(markdown)
    pieces = [text, asides]
    if text != markdown and _INSIDE_A_WORD.search(markdown):
        pieces += (_BREAK.sub(" ", _SCRIPT.sub(" ", word)) for word in markdown.split() if _INSIDE_A_WORD.search(word))
    if not text.isascii() and _RAISED.search(text):
        pieces[0] = _RAISED.sub(r" \g<0> ", text)
        pieces += filter(_RAISED.search, text.split())
    return " ".join(pieces)


def tokens(text: str) -> str:
    """Fold the text's case and accents, and space it so that FTS5's tokenizer cuts it in the right places."""
    text = letters(text.replace("\u200b", " "))  # a zero-width space parts words
    for sign, (pattern, token) in _SIGNS.items():
        if sign in text:
            text = pattern.sub(token, text)
    if text.isascii():
        return text
    text = _NO_LETTER.sub(lambda found: _in_a_word(found[0]), text)
    return _UNSPACED.sub(lambda run: f" {' '.join(run[0])} ", text)


@cache
def _in_a_word(character: str) -> str:
    """The character, or a space for a sign such as ₽, which FTS5 takes for a letter if Unicode 6.1 lacks it."""
    return character if unicodedata.category(character) in ("Mn", "Mc", "Me", "Co") else " "


def terms(query: str) -> list[str]:
    """A query's words and quoted phrases, without those that are only punctuation."""
    found = (phrase or word for phrase, word in _TERM.findall(query))
    return list(dict.fromkeys(term for term in found if any(map(str.isalnum, letters(term)))))


def expression(wanted: list[str]) -> str:
    # FTS5, 3.1: inside double quotes nothing is syntax, and strings side by side must all match.
    return " ".join('"' + re.sub('["\0]', " ", tokens(term)) + '"' for term in wanted)
