"""What a page says of itself in its head."""

from selectolax.lexbor import LexborHTMLParser

# For each key, the names of `meta` elements that give it, best first.
_NAMES = {
    "title": ("og:title", "dc.title"),
    "author": ("author", "dc.creator", "article:author"),
    "subject": ("description", "og:description", "dc.description"),
    "keywords": ("keywords",),
    "created": ("article:published_time", "dcterms.created", "created"),
    "modified": ("article:modified_time", "dcterms.modified", "changed"),
    "site": ("og:site_name",),
    "url": ("og:url",),
}


def declared(document: LexborHTMLParser) -> dict[str, str]:
    """The content of each `meta` element, by its name in lower case."""
    found: dict[str, str] = {}
    for meta in document.css("meta[content]"):
        attributes = meta.attributes
        name = attributes.get("name") or attributes.get("property") or ""
        found.setdefault(name.lower(), attributes["content"] or "")
    return found


def metadata(document: LexborHTMLParser) -> dict[str, str]:
    metas = declared(document)
    found = {key: next(filter(None, map(metas.get, names)), "") for key, names in _NAMES.items()}
    found["title"] = title(document) or found["title"]
    found["language"] = attribute(document, "html", "lang") or attribute(document, "html", "xml:lang")
    found["url"] = attribute(document, "link[rel=canonical]", "href") or found["url"]
    return {key: " ".join(value.split()) for key, value in found.items() if value.strip()}


def title(document: LexborHTMLParser) -> str:
    element = document.css_first("title:not(svg *)")
    return element.text().strip() if element else ""


def attribute(document: LexborHTMLParser, selector: str, name: str) -> str:
    element = document.css_first(selector)
    return (element.attributes.get(name) or "") if element else ""
