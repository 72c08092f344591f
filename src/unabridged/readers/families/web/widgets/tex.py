"""Finds the TeX that a page leaves in its text for MathJax or KaTeX to typeset, and gives each formula an element."""

import re
from collections.abc import Iterator
from itertools import chain, groupby

from unabridged.readers.families.web.tree import TEX, Node, Page, names

_OPENERS = ("\\(", "\\[", "$$", "\\begin{")
_TYPESETTER = re.compile(r"(?i)<script[^>]{0,400}(?:mathjax|katex)|MathJax(?:\.Hub|\s*=)|renderMathInElement")
#: Single dollar signs count only where the page's settings name them.
_NAMES_DOLLAR = re.compile(r"""\[\s*["']\$["']\s*,\s*["']\$["']\s*\]|left["']?\s*:\s*["']\$["']""")
#: Both typesetters pass over these.
_SKIPPED_TAGS = names("annotation annotation-xml code kbd math noscript option pre samp script svg textarea")
_SKIPPED_CLASSES = frozenset({"tex2jax_ignore", "mathjax_ignore", "katex"})
#: Sphinx and MyST ignore a whole page, but for elements of these classes.
_PROCESSED_CLASSES = frozenset({"tex2jax_process", "mathjax_process", "math", "arithmatex"})

# No formula holds its own opening sign, so a search from one that is never closed ends at the next.
_FORMULA = re.compile(
    r"""(?x)
      \\[\\$]
    | \\\( (?P<inline>(?:[^\\]++|\\[^()])++) \\\)
    | \\\[ (?P<bracketed>(?:[^\\]++|\\[^][])++) \\\]
    | \$\$ (?P<doubled>(?:[^\\$]++|\\.|\$(?!\$))++) \$\$
    | (?P<environment>
        \\begin\{(?P<name>(?:(?:fl)?align(?:at|ed)?|(?:eqn)?array|cases|equation|gather|[pbBvV]?matrix|multline)\*?)\}
        (?:[^\\]++|\\(?!(?:begin|end)\{(?P=name)\}))*+
        \\end\{(?P=name)\}
      )
    """,
    re.DOTALL,
)
_WITH_DOLLARS = re.compile(_FORMULA.pattern + r"| (?<!\d)\$ (?P<single>(?:[^\\$]++|\\.)++) \$(?!\d)", re.DOTALL)
#: What prose between two such signs does not have: a command, or a script.
_IS_TEX = re.compile(r"\\[a-zA-Z]{2}|[\w)}][_^][\w{]")
#: What lies between the signs of two prices, as in "$5 or US$ 6".
_AFTER_PRICE = re.compile(r"\s*\d[\d.,]*(?:\w{0,2}\W+[^\W\d]{2}|\s*[-–/]?\s*$(?<!\d))")


def mark_formulas(page: Page, markup: str) -> bool:
    """Rewrites each formula as an element, and returns whether the page has to be reindexed."""
    has_dollars = ("'$'" in markup or '"$"' in markup) and _NAMES_DOLLAR.search(markup) is not None
    if not (has_dollars or any(opener in markup for opener in _OPENERS)):
        return False
    holders = [node for node in page.all_elements if _may_hold_formula(node) and _is_typeset(node)]
    if not holders:
        return False
    has_typesetter = _TYPESETTER.search(markup) is not None
    pattern = _WITH_DOLLARS if has_dollars and has_typesetter else _FORMULA
    for node in holders:
        is_sure = has_typesetter or not _PROCESSED_CLASSES.isdisjoint(node.get("class").split())
        children: list[Node | str] = []
        # A formula may run over line breaks, and over no other element.
        for is_text, group in groupby(node.children, lambda child: isinstance(child, str) or child.tag == "br"):
            run = list(group)
            children += _with_formulas(run, pattern, is_sure=is_sure) if is_text else run
        node.children = children
    return True


def _may_hold_formula(node: Node) -> bool:
    return any(isinstance(child, str) and ("\\" in child or "$" in child) for child in node.children)


def _is_typeset(node: Node) -> bool:
    for above in (node, *node.ancestors()):
        classes = above.get("class").split()
        if above.tag in _SKIPPED_TAGS:
            return False
        if not (_PROCESSED_CLASSES.isdisjoint(classes) and _SKIPPED_CLASSES.isdisjoint(classes)):
            return not _PROCESSED_CLASSES.isdisjoint(classes)
    return True


def _with_formulas(run: list[Node | str], pattern: re.Pattern[str], *, is_sure: bool) -> Iterator[Node | str]:
    """Texts and line breaks, with an element for each formula. Unless `is_sure`, its source must look like TeX."""
    text = "".join(child if isinstance(child, str) else "\0" for child in run)  # the parser lets no NUL through
    breaks = iter([child for child in run if isinstance(child, Node)])
    done = at = 0

    def plain(stop: int) -> Iterator[Node | str]:
        first, *rest = (text[done:stop].replace("\\$", "$") if is_sure else text[done:stop]).split("\0")
        return filter(None, chain([first], *((next(breaks), line) for line in rest)))

    while found := pattern.search(text, at):
        at = found.end()
        if not (kind := found.lastgroup):
            continue
        source = found[kind].replace("\0", "\n").strip()
        is_price = kind in ("single", "doubled") and (_AFTER_PRICE.match(found[kind]) or not source.strip("$-–/ "))
        if _IS_TEX.search(source) or (is_sure and source and not is_price):
            yield from plain(found.start())
            formula = Node(TEX, {} if kind in ("inline", "single") else {"display": "block"}, None)
            formula.children, done = [source], at
            yield formula
        elif kind == "single":
            at -= 1  # its closing sign may open a formula
    yield from plain(len(text))
