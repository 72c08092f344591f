"""The census of HTML: the letters that are left when the tags are struck out. It builds no tree."""

import html
import re

from unabridged.coverage.census import Census
from unabridged.coverage.tally import Tally, of_text
from unabridged.parsers.html import ATTRIBUTES, markup
from unabridged.source import Source

INDEPENDENCE = (
    "The census strikes out the tags by a pattern, and uses no HTML parser. It shares the reader's decoder, "
    "so it can't see a wrong encoding, and it can't tell whether boilerplate was rightly chosen."
)

_NAME_ENDS = r"(?=[\s/>])"
# Whole elements that are not content, or whose text the reader replaces with a mark of its own.
_UNSEEN = "script|style|title|iframe|noembed|xml|desc|metadata|select|datalist|video|audio"
_NOTE_LINK = r"(?-i:[aA]\s(?:[^<>nbm]*+[nbm])+?(?:oteref|acklink|so-(?:foot|end)note-id))"
# The commonest tags come first, and a run of them is one match, which halves the time.
_ORDINARY = rf"(?-i:(?:/(?!te)[a-z]++|div|li|ul|p|h[1-6]|meta|link|t[dr]){_NAME_ENDS}{ATTRIBUTES}>)"
_MARKUP = re.compile(
    rf"""<(?:
        {_ORDINARY}(?:\s*+<{_ORDINARY})*+
      | !--(?:-?>|.*?(?:--!?>|\Z))
      | (?P<name>(?:\w++:)?annotation(?:-xml)?|{_UNSEEN}){_NAME_ENDS}
        (?:[^<>]*/>|(?P<inside>(?:[^<]++|<(?!/(?P=name)))*+))
      | (?={_NOTE_LINK})(?:[^<]++|<(?!/?a[\s>]))*+
      | (?:r[tp]|option){_NAME_ENDS}(?:[^<]++|<(?!/?(?:r[tpb]|ruby|option|p|div){_NAME_ENDS}))*+
      | span\s(?:[^<>:]*+:)+?(?<=mso-list:)\s*ignore[^<]*+
      | (?P<tag>/?(?:template|table|img)){_NAME_ENDS}(?P<attributes>{ATTRIBUTES})>?
      | /?[a-z][^\s/>]*+{ATTRIBUTES}>?
      | [!?/][^>]*+>?
    )""",
    re.IGNORECASE | re.ASCII | re.DOTALL | re.VERBOSE,
)
# A few codes of a symbol font, which stand for signs and not for the letters that they are.
_SYMBOLS = (
    r"""(?i)(<(?:span|font)\s(?>[^<>]*?(?:[\s"';]font-family:|face=)(?:[\s"']|&quot;)*+(?:symbol|webdings|wingdings)\b)"""
    r"""[^<>]*+>(?:<[a-z][^<>]*+>){0,4}+)\s*+(?:&#?\w++;|[^<\s]){1,3}+(?=(?:\s|&nbsp;|&#160;)*+<)"""
)
_SYMBOL_FONTS = ("dings", "DINGS", "Symbol", "symbol", "SYMBOL")
_SHADOW_ROOT = re.compile("shadow(?:root)?mode", re.IGNORECASE)
_LONG_NUMBER = re.compile(r"&#\d{100,}")  # more digits than `int` takes
# A page is split a piece at a time, since the pieces of a long table are several times its size. One step has a match
# for so many of the page's characters, and so many matches at least.
_CHARACTERS_FOR_MATCH, _FEWEST_MATCHES = 500, 20_000


def survey(source: Source) -> Census:
    return Census({"body": lambda: count_fragment(source)}, INDEPENDENCE)


def count_fragment(source: Source) -> Tally:
    """Count the letters, tables and images of a page, or of a piece of HTML inside another format."""
    page = source.shared(markup)
    rest = re.sub(_SYMBOLS, r"\1", page) if any(font in page for font in _SYMBOL_FONTS) else page
    texts, tally = [], Tally()
    inert: list[bool] = []  # for each open template; one that declares a shadow root is shown (HTML 4.12.3)
    at_once = max(len(rest) // _CHARACTERS_FOR_MATCH, _FEWEST_MATCHES)
    name = inside = ""  # of the latest match, if it is a whole element
    while len(pieces := _MARKUP.split(rest, at_once)) > 1:
        rest, (name, inside) = pieces[-1], pieces[-5:-3]
        shown = []
        for text, tag, attributes in zip(pieces[:-1:5], pieces[3::5], pieces[4::5], strict=True):
            if text and not (inert and inert[-1]):
                shown.append(text)
            if tag:
                tag = tag.lower()
                tally.tables += tag == "table"
                tally.images += tag == "img"
                if tag == "template":
                    inert.append(not _SHADOW_ROOT.search(attributes) or inert[-1:] == [True])
                elif tag == "/template":
                    del inert[-1:]
        texts.append(" ".join(shown))
    if not (inert and inert[-1]):
        texts.append(rest)
    if inside and name.lower() not in ("script", "style"):
        # An element that is never closed swallows the rest of the page, which is content all the same.
        texts += _MARKUP.split(inside.partition(">")[2])[::5]
    return tally + of_text(html.unescape(_LONG_NUMBER.sub(" ", " ".join(texts))))
