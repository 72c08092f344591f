"""Finds the text of an article or a post."""

from collections.abc import Iterator

from unabridged.model import Role
from unabridged.readers.families.web.main_content import names
from unabridged.readers.families.web.main_content.asides import (
    drop_repeated_descriptions,
    is_aside,
    is_content,
    set_aside_interruptions,
)
from unabridged.readers.families.web.main_content.boxes import is_card, site_footer
from unabridged.readers.families.web.main_content.furniture import is_main
from unabridged.readers.families.web.main_content.notices import AMOUNT, FIGURE, is_data, is_notice
from unabridged.readers.families.web.main_content.posts import find_headline
from unabridged.readers.families.web.main_content.weights import (
    Weights,
    content_nodes,
    is_whole_text,
    keep_only,
    main_container,
    weigh,
)
from unabridged.readers.families.web.tree import BLOCKS, Node

# The search goes on into a child that has this share of its parent's running text.
_DOMINANT = 0.7
# What asides and comments count for while the article is sought.
_ASIDE_WEIGHT, _COMMENT_WEIGHT = 0.15, 0.01
_SHORTEST_ARTICLE = 250
# Where the headline or the markup points to it, this share and this length of running text are enough.
_STORY_SHARE, _SHORTEST_STORY = 0.4, 150
# An index has a short preface at most, and this many characters in links for each one of running text.
_LONGEST_PREFACE, _LINKS_IN_INDEX = 400, 3
_ELSEWHERE = names.PROMOTIONS | names.THREADS | names.COMMENTS | names.GALLERIES
# In characters: a paragraph, all those of a record's terms or description, and a line such as "Total due: $684".
_PARAGRAPH, _LONGEST_TERMS, _LONGEST_FIELD = 80, 1500, 60


def choose_article(root: Node, title: str, *, is_declared: bool) -> bool:
    """Keeps only the article, and returns whether one was found. A page that does not declare one must have no more."""
    headline = find_headline(root, title)
    if headline and (footer := site_footer(root, headline)):
        footer.role = Role.BOILERPLATE
    weights = weigh(root)
    if weights[root] < _SHORTEST_ARTICLE:
        return False
    around = [headline, *headline.ancestors()] if headline else []
    article = next(
        (node for node in around if node.tag == "article" and weights.get(node, 0) > _SHORTEST_ARTICLE), None
    )
    _discount(root, weights, set(around), article)
    body = _story_in(main_container(root, weights, _DOMINANT), weights, around)
    scope = _scope(body, headline)
    is_story = headline and sum(node.tag == "p" and node.size >= _PARAGRAPH for node in body.elements) > 1
    if _is_index(scope if is_story else root, body) or _is_record(scope, body):
        return False
    if not is_declared and _has_further_sections(body, weights):
        return False
    keep_only(root, body)
    set_aside_interruptions(body)
    drop_repeated_descriptions(body, headline.text() if headline else title)
    if headline:
        _set_aside_head(body, headline, weights)
        headline.role = Role.BODY
    _restore_notices(root, scope)
    _restore_notices(body, body)
    return True


def _has_further_sections(body: Node, weights: Weights) -> bool:
    """Whether running text goes on after the body, under a heading and without the links that a teaser has."""
    for step in (body, *body.ancestors()):
        for node in step.parent.elements[step.parent.index_after(step) :] if step.parent else ():
            if weights.get(node, 0) >= _PARAGRAPH and not node.linked and _weight_factor(node) == 1:
                tags = {inner.tag for inner in node.descendants()}
                if "h2" in tags and "p" in tags and "form" not in tags:
                    return True
    return False


def _story_in(body: Node, weights: Weights, around: list[Node]) -> Node:
    """Narrows the search where a short story does not outweigh all that stands beside it.

    It is then in the nearest element around the headline that has much of the text, or in the one marked as its body.
    """
    least = max(_STORY_SHARE * weights[body], _SHORTEST_STORY)
    holder = next((node for node in around if weights.get(node, 0) >= least and _has_paragraphs(node, weights)), body)
    if holder.start > body.start and is_whole_text(holder, body, weights):
        body = main_container(holder, weights, _DOMINANT)
    marked = [node for node in content_nodes(body) if weights.get(node, 0) >= _PARAGRAPH and _is_marked(node)]
    is_only = marked and marked[-1].start <= marked[0].end and is_whole_text(marked[0], body, weights)
    if is_only and weights[marked[0]] >= max(_STORY_SHARE * weights[body], _SHORTEST_STORY):
        return main_container(marked[0], weights, _DOMINANT)
    return body


def _has_paragraphs(node: Node, weights: Weights) -> bool:
    return (
        node.tag != "header"
        and sum(weights.get(one, 0) >= _PARAGRAPH for one in content_nodes(node) if one.tag == "p") > 1
    )


def _is_marked(node: Node) -> bool:
    return node.tag != "p" and (node.get("itemprop") == "articleBody" or names.is_named(node, names.CONTENT))


def _set_aside_head(body: Node, headline: Node, weights: Weights) -> None:
    """Sets aside the labels above a headline that stands in the body."""
    path = [node for node in (headline, *headline.ancestors()) if node.start > body.start]
    if not path or path[-1].parent is not body:
        return
    above = [node for step in path if step.parent for node in step.parent.elements if node.start < step.start]
    if sum(weights.get(node, 0) for node in above) < _PARAGRAPH:
        for node in above:
            if not FIGURE.search(node.text()):
                node.role = Role.BOILERPLATE


def tidy_text(root: Node) -> None:
    """Clears the interruptions from the longest text of a page that may be an article. What is around it stays."""
    weights = weigh(root)
    body = main_container(root, weights, _DOMINANT)
    if weights[body] >= _SHORTEST_ARTICLE and not _is_index(root, body) and not _is_record(root, body):
        set_aside_interruptions(body)
        _restore_notices(body, body)


def _scope(body: Node, headline: Node | None) -> Node:
    """The `article` or `main` around the text, or else what holds both it and the headline."""
    around = [body, *body.ancestors()]
    holders = (node for node in around if not headline or node.start < headline.start <= node.end)
    nearest = next(holders, body)
    outer = (node for node in (nearest, *nearest.ancestors()) if node.tag == "article" or is_main(node))
    return next(outer, nearest)


def _restore_notices(node: Node, scope: Node, is_within: bool = False) -> None:
    """Restores notices, except in comments, promotions and other articles, and tables and asides in `scope`."""
    is_within = is_within or node is scope
    for child in node.elements:
        is_around = child.start <= scope.start <= child.end
        if not child.size or (not is_around and _is_elsewhere(child)):
            continue
        is_own = is_within and (is_data(child) or (child.tag in ("aside", "footer") and is_content(child)))
        if not is_around and (is_own or is_notice(child, is_far=not is_within)):
            child.role = Role.BODY
        else:
            _restore_notices(child, scope, is_within)


def _is_elsewhere(node: Node) -> bool:
    if node.is_hidden or node.tag in ("form", "nav", "dialog", "noscript", "article"):
        return True
    return names.is_named(node, _ELSEWHERE) and not names.is_named(node, names.CONTENT)


def _is_record(scope: Node, body: Node) -> bool:
    """Whether the page is about amounts or fields that stand apart from a short text, as an offer or a bill is."""
    if sum(node.size for node in content_nodes(body) if node.tag == "p" and node.size >= _PARAGRAPH) > _LONGEST_TERMS:
        return False
    return any(_fields(scope))


def _fields(node: Node) -> Iterator[Node]:
    for child in node.elements:
        if child.size <= child.linked or child.is_hidden or child.tag == "nav" or names.is_named(child, _ELSEWHERE):
            continue
        is_line = child.size <= _LONGEST_FIELD and child.tag in BLOCKS
        if (is_line and AMOUNT.search(child.text())) or (child.tag == "dl" and is_data(child)):
            yield child
        elif child.tag not in ("p", "table"):
            yield from _fields(child)


def _is_index(root: Node, body: Node) -> bool:
    """Whether the page's content is its links. Some sites call even such a page an article."""
    weight = weigh(body)[body]
    near = (node for node in (body, *body.ancestors()) if node.size < body.size * 2)
    is_preface = weight < _LONGEST_PREFACE and not any(
        n.tag == "article" or names.is_named(n, names.CONTENT) for n in near
    )
    return _linked(root if is_preface else body) > _LINKS_IN_INDEX * weight


def _linked(node: Node) -> int:
    return sum(inner.size for inner in content_nodes(node) if inner.tag == "a")


def _discount(node: Node, weights: Weights, spared: set[Node], article: Node | None) -> float:
    """Lowers the weights of asides and of all that hold them, and gives the amount. `article` is the headline's."""
    inside = None if node is article else article
    lost = sum(_discount(child, weights, spared, inside) for child in node.elements if child in weights)
    weights[node] -= lost
    if (
        node not in spared
        and (share := _ASIDE_WEIGHT if article and node.tag == "article" else _weight_factor(node)) < 1
    ):
        lost += weights[node] * (1 - share)
        for inner in (node, *node.descendants()):
            if inner in weights:
                weights[inner] *= share
    return lost


def _weight_factor(node: Node) -> float:
    if node.tag in ("html", "body", "form") or is_main(node) or node.get("itemprop") == "articleBody":
        return 1
    if not node.attributes and node.tag in ("p", "span", "b", "i", "em", "strong"):  # most elements are
        return 1
    if names.is_named(node, names.COMMENTS) and node.tag != "article":
        return _COMMENT_WEIGHT
    is_beside = is_aside(node) or node.tag == "figcaption" or names.is_named(node, names.CAPTIONS)
    is_beside = is_beside or node.is_hidden or is_card(node)
    return _ASIDE_WEIGHT if is_beside and not names.is_named(node, names.CONTENT) else 1
