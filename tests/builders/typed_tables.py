"""Text layers that are typed as text: a character is 4 points wide, and a line 12 points high."""

import re

from unabridged.layout.geometry import PLAIN, Line, Rule, TextLayer
from unabridged.layout.tables import find_tables, table_of
from unabridged.render.tables import row_line, table_rows
from unabridged.render.view import View

WIDTH, HEIGHT = 4, 12


def layer(drawing, artwork=(), shading=False):
    """A line of "-" and "+" is a horizontal rule, which takes no height, and "|" a piece of an upright one."""
    lines, horizontal, vertical, top = [], [], [], 0
    for text in drawing.strip("\n").split("\n"):
        if re.fullmatch(r"[-+| ]*--[-+| ]*", text):
            horizontal += [
                Rule(top, WIDTH * m.start(), WIDTH * (m.end() - 1), shading) for m in re.finditer("[-+]{2,}", text)
            ]
            continue
        vertical += [Rule(WIDTH * m.start(), top, top + HEIGHT) for m in re.finditer(r"\|", text)]
        if found := list(re.finditer(r"[^\s|]+", text)):
            starts, ends = [WIDTH * m.start() for m in found], [WIDTH * m.end() for m in found]
            lines.append(
                Line([m[0] for m in found], starts, ends, [PLAIN] * len(found), top + 1, top + 11, top + 9, 10)
            )
        top += HEIGHT
    return TextLayer(600, 800, lines, horizontal, vertical, artwork, lambda box: box)


def markdown(table):
    return "".join(map(row_line, table_rows(table, View())))


def only_table(drawing):
    (candidate,), _ = find_tables(layer(drawing))
    return table_of(candidate)


def read(drawing, **options):
    """The tables, and then the lines that are left."""
    candidates, rest = find_tables(layer(drawing, **options))
    tables = map(table_of, candidates)
    return "\n" + "\n".join(map(markdown, tables)) + "".join(" ".join(line.words) + "\n" for line in rest)
