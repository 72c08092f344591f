"""Safe XML, whole or streamed: no DTD, no declared entities, no network."""

import codecs
import itertools
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, TypeAlias

from lxml import etree

from unabridged.errors import DamagedError, LimitError, Option, Remedy, UnabridgedError, UnsafeError
from unabridged.limits import DEFAULTS, HUGE_XML_DEPTH, XML_DEPTH, Limits, too_deep

if TYPE_CHECKING:
    Element: TypeAlias = etree._Element
else:
    Element = etree._Element

_SETTINGS: dict[str, Any] = {
    "resolve_entities": False,
    "no_network": True,
    "remove_comments": True,
    "remove_pis": True,
    "collect_ids": False,
}
# XML 1.0, 2.8: only white space, comments and processing instructions come before a DOCTYPE.
_PROLOG = re.compile(rb"(?:\s+|<\?.*?\?>|<!--.*?-->)*+", re.DOTALL)
_DECLARATION = re.compile(rb"\s*<\?xml\s[^>]*?(?:encoding\s*=\s*[\"']([\w.-]+)[\"'][^>]*)?\?>")
# How nearly every part starts: it is declared as UTF-8, and its root comes next.
_USUAL_START = re.compile(rb'<\?xml version="1\.0" encoding="(?:UTF|utf)-8"(?: standalone="yes")?\?>(?=\s*<\w)')
# The DOCTYPEs of OpenOffice's own parts and of MathML. They name a DTD, which is never read, and declare nothing.
_KNOWN_DOCTYPE = re.compile(
    rb"""<!DOCTYPE\s++(?:
        (?P<math>(?:\w++:)?math)(?:\s++(?:SYSTEM|PUBLIC\s++["'][^"'<>]*+["'])\s++["'][\w./:-]*\.dtd["'])?
      | [\w:.-]++\s++PUBLIC\s++["']-//OpenOffice\.org//[^"'<>]*+["']\s++["'][\w.-]*\.dtd["']
    )\s*+(?:\[\s*+\]\s*+)?>""",
    re.VERBOSE,
)
_LONGEST_ENTITY_BYTES = 40
#: libxml2's push parser refuses to hold more than 10,000,000 bytes at once, whatever they are.
_FEED_BYTES = 1 << 20


def tag_of(element: Element) -> str:
    """The tag as "{namespace}name". Comments and instructions, whose tags are not strings, are never parsed."""
    return element.tag  # type: ignore[return-value]


def local_name(element: Element) -> str:
    return tag_of(element).rpartition("}")[2]


def checked(chunks: Iterable[bytes], name: str, *, open_document: bool = False) -> Iterator[bytes]:
    """The same XML in UTF-8 and without its declaration, refused if it has a DOCTYPE.

    In an `open_document`, those that OpenOffice and equation editors write are dropped instead.
    """
    chunks = iter(chunks)
    head = next(chunks, b"")
    if usual := _USUAL_START.match(head):
        yield head[usual.end() :]
        yield from chunks
        return
    if (encoding := encoding_of(head, name)) != "utf-8":
        chunks = _transcoded(itertools.chain([head], chunks), encoding, name)
        head = next(chunks, b"")
    head = head.removeprefix(codecs.BOM_UTF8)
    if declaration := _DECLARATION.match(head):
        head = head[declaration.end() :]
    root = _after_prolog(head)
    if open_document and (doctype := _KNOWN_DOCTYPE.match(root)):
        head = root = _after_prolog(root[doctype.end() :])
        if doctype["math"]:
            head, chunks = b"", _with_named_characters(itertools.chain([head], chunks))
    if root.startswith((b"<!DOCTYPE", b"<!ENTITY")):
        raise UnsafeError(
            f"{name} has a DOCTYPE or an entity, which Office XML forbids and attacks rely on. "
            "If you trust the file, open it in its program and save it again."
        )
    if not re.match(rb"<[^!?\x00]", root):
        raise DamagedError(f"{name} is not XML")
    if head:
        yield head
    yield from chunks


def checked_whole(data: bytes, name: str) -> bytes:
    usual = _USUAL_START.match(data)
    return data[usual.end() :] if usual else b"".join(checked([data], name))


def parse(chunks: Iterable[bytes], name: str, limits: Limits = DEFAULTS) -> Element:
    """The root of XML that has been `checked`."""
    parser: etree.XMLParser[Element] = etree.XMLParser(huge_tree=limits.nesting > XML_DEPTH, **_SETTINGS)
    try:
        root = etree.fromstring(b"".join(chunks), parser)
    except etree.XMLSyntaxError as error:
        raise fault_of(error, name, limits) from error
    if limits.nesting != XML_DEPTH:
        check_depth(root, name, limits)
    return root


def children(data: bytes, name: str, parent: str, limits: Limits = DEFAULTS) -> Iterable[Element]:
    """The children of `parent`, as `stream` gives them, for XML that is small enough to be parsed at once."""
    try:
        root = parse([data], name, limits)
    except UnabridgedError:
        return stream([data], name, parent, limits)
    return [child for holder in root.iter(parent) if _is_outermost(holder, parent) for child in holder]


def stream(chunks: Iterable[bytes], name: str, parent: str, limits: Limits = DEFAULTS) -> Iterator[Element]:
    """Each child of the outermost elements whose tag is `parent`, once it is whole, from XML that has been `checked`.

    Children are dropped from the tree after use. Those that precede a fault are given before it is raised.
    """
    parser = etree.XMLPullParser(events=("start",), tag=parent, huge_tree=limits.nesting > XML_DEPTH, **_SETTINGS)
    holder: Element | None = None
    given = 0  # how many of its children have been given, and are still in it
    fault: UnabridgedError | None = None
    for chunk in itertools.chain(in_feeds(chunks), [None]):
        try:
            if chunk is None:
                parser.close()
            else:
                parser.feed(chunk)
        except etree.XMLSyntaxError as error:
            fault = fault_of(error, name, limits)
        for _, element in parser.read_events():
            if _is_outermost(element, parent):
                yield from () if holder is None else holder[given:]
                holder, given = element, 0
        if holder is not None:
            if limits.nesting != XML_DEPTH:
                check_depth(holder, name, limits)
            end = len(holder) - (chunk is not None or fault is not None)
            if given < end:
                yield from holder[given:end]
                # The caller still holds the last, and lxml takes quadratic time to move a held element out of its tree.
                del holder[: end - 1]
                given = 1
        if fault:
            raise fault


def in_feeds(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The same bytes, in pieces that a push parser takes."""
    return (chunk[at : at + _FEED_BYTES] for chunk in chunks for at in range(0, len(chunk), _FEED_BYTES))


def check_depth(element: Element, name: str, limits: Limits) -> None:
    """Checks the nesting limit on the whole tree that `element` is in.

    With the usual limits, libxml2 does so itself.
    """
    if limits.nesting < HUGE_XML_DEPTH and element.xpath("boolean(%s)" % ("/*" * (limits.nesting + 1))):
        raise too_deep(f"{name} nests its elements", limits)


def fault_of(error: etree.XMLSyntaxError, name: str, limits: Limits) -> UnabridgedError:
    if error.code == etree.ErrorTypes.ERR_NO_MEMORY:
        raise MemoryError from error  # lxml reports it as a fault of the XML
    if "Excessive depth" not in error.msg:
        if "XML_PARSE_HUGE" in error.msg and limits.nesting <= XML_DEPTH:
            return LimitError(
                f"{name} holds a text or an attribute of more than 10,000,000 bytes. "
                f"If you trust the file, lift the parser's bounds: --limit nesting=N, with N above {XML_DEPTH}.",
                remedy=Remedy(Option.LIMIT, "nesting"),
            )
        return DamagedError(f"{name} is not well-formed XML ({' '.join(error.msg.split())})")
    if limits.nesting < HUGE_XML_DEPTH:
        return too_deep(f"{name} nests its elements", limits)
    return LimitError(
        f"{name} nests its elements more than {HUGE_XML_DEPTH:,} deep, the parser's own bound. Flatten it, and save it."
    )


def encoding_of(head: bytes, name: str) -> str:
    # XML 1.0, appendix F.
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if head.startswith((b"<\0", b"\0<")):
        return "utf-16-le" if head[0] else "utf-16-be"
    declaration = _DECLARATION.match(head)
    declared = declaration[1].decode() if declaration and declaration[1] else "utf-8"
    try:
        "<".encode(declared)  # Python also has codecs that are not for text, such as "hex"
        # .NET's StringWriter declares UTF-16 whatever the bytes are, and these were just read as ASCII.
        return "utf-8" if declared.lower() == "utf-16" else codecs.lookup(declared).name
    except (LookupError, UnicodeError):
        raise DamagedError(f"{name} declares the unknown encoding {declared}") from None


def _after_prolog(head: bytes) -> bytes:
    prolog = _PROLOG.match(head)
    return head[prolog.end() if prolog else 0 :]


def _with_named_characters(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """MathML's named characters as numeric references. HTML has the same names, so no DTD is needed."""
    from html.entities import html5

    def numeric(entity: re.Match[bytes]) -> bytes:
        return b"".join(b"&#%d;" % ord(character) for character in html5.get(entity[1].decode(), "")) or entity[0]

    rest = b""
    for chunk in chunks:
        data = rest + chunk
        cut = data.rfind(b"&", -_LONGEST_ENTITY_BYTES)
        data, rest = (data[:cut], data[cut:]) if cut >= 0 and b";" not in data[cut:] else (data, b"")
        yield re.sub(rb"&(\w++;)", numeric, data)
    yield rest


def _is_outermost(element: Element, tag: str) -> bool:
    return next(element.iterancestors(tag), None) is None


def _transcoded(chunks: Iterable[bytes], encoding: str, name: str) -> Iterator[bytes]:
    try:
        for text in codecs.iterdecode(chunks, encoding):
            yield text.encode()
    except UnicodeError as error:
        raise DamagedError(f"{name} is not valid {encoding}") from error
