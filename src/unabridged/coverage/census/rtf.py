"""The census of an RTF file: the letters of every group that is not known to hold something other than text."""

import re
from collections import defaultdict
from functools import cache, partial

from unabridged.coverage.census import Census
from unabridged.coverage.tally import Tally, of_text
from unabridged.parsers.rtf import TOKEN, Decoder, Group, Tree
from unabridged.source import Source

_INDEPENDENCE = (
    "The census has its own walk through the groups. It shares their splitting and the decoding of characters "
    "with the reader, so it can't see a wrong code page."
)
_PARTS = {
    "footnote": "notes",
    "annotation": "comments",
    **{margin + pages: "margins" for margin in ("header", "footer") for pages in ("", "l", "r", "f")},
}
_NOT_CONTENT = frozenset(
    """
    colortbl stylesheet listtable listoverridetable revtbl filetbl info generator template themedata datastore
    fldinst xe tc tcn txe rxe bkmkstart bkmkend listtext pntext pn pnseclvl pntxta pntxtb atnid atnauthor
    ftnsep ftnsepc ftncn aftnsep aftnsepc aftncn nonesttables nonshppict shprslt mmathPict background
    objdata objclass objname htmltag mhtmltag NeXTGraphic docvar
    """.split()  # noqa: SIM905
)
#: Groups marked \* that hold text, or hold groups that do. Any other is counted when it has paragraphs.
_WRAPPERS = frozenset({"shpinst", "shp", "shpgrp", "shptxt", "shppict", "do", "ud", "moMath", "moMathPara", *_PARTS})
_PARAGRAPH = re.compile(r"\\(?:par|cell)(?![a-zA-Z])")
_SETTING = re.compile(r"\\(?:(f|uc)(\d{1,10})|plain)")


def survey(source: Source) -> Census:
    tree = source.shared(Tree)
    tallies = cache(partial(_count, tree))

    def count(part: str) -> Tally:
        return tallies()[part]

    return Census({part: partial(count, part) for part in ("body", *_PARTS.values())}, _INDEPENDENCE)


def _count(tree: Tree) -> dict[str, Tally]:
    decoder = Decoder(tree.root)
    tallies: dict[str, Tally] = defaultdict(Tally)
    texts: dict[str, list[str]] = defaultdict(list)
    font: int | None = None
    stack = [(iter(tree.root), "body", font, 1)]
    while stack:
        items, part, font, fallback = stack.pop()
        for item in items:
            if isinstance(item, str):
                for controls, raw in TOKEN.findall(item):
                    for word, number in _SETTING.findall(controls):
                        if word == "uc":
                            fallback = int(number)
                        else:
                            font = int(number) if word else None
                    if raw:
                        texts[part].append(_text(decoder, raw, font, fallback))
            elif isinstance(item, Group):
                if item.name == "fonttbl":
                    decoder.define_fonts(item)
                elif item.name == "pict":
                    tallies[part].images += 1
                elif content := _content(item):
                    stack.append((items, part, font, fallback))
                    stack.append((iter(content), _PARTS.get(item.name, part), font, fallback))
                    break
    for part, pieces in texts.items():
        tallies[part] += of_text("".join(pieces))
    return tallies


def _content(group: Group) -> Group | None:
    name = group.name
    if name in _NOT_CONTENT or (name.startswith("m") and name.endswith("Pr")):
        return None
    if name == "upr":  # the same text twice, and the second time in Unicode
        return group.child("ud") or group
    if name == "sp":  # a property of a shape
        return group.child("sv") if group.child("sn").markup.split()[-1:] in (["pib"], ["gtextUNICODE"]) else None
    return None if group.optional and name not in _WRAPPERS and not _PARAGRAPH.search(group.markup) else group


def _text(decoder: Decoder, raw: str, number: int | None, fallback: int) -> str:
    """Decode a run of text. In a symbol font, the letters that stand for pictures and signs are left out."""
    text, font = decoder.decode(raw, number, fallback), decoder.font(number)
    if not font.symbolic:
        return text
    return re.sub("[\0-\xff]" if "dings" in font.name.lower() else "[\x80-\xff]", "", text)
