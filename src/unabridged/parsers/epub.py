"""An EPUB's container and package document (EPUB 3.3, 4 and 5; OPF 2.0.1)."""

import html
import posixpath
import re
import unicodedata
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote

from unabridged.errors import DamagedError, EncryptedError
from unabridged.parsers import xml
from unabridged.parsers.text import decode_whole
from unabridged.parsers.xml import Element
from unabridged.parsers.zip_archive import Archive
from unabridged.source import Source

PAGE_SUFFIXES = (".xhtml", ".html", ".htm", ".xht")
_PAGE_TYPES = frozenset(
    {"application/xhtml+xml", "text/html", "text/x-oeb1-document", "application/x-dtbook+xml", "image/svg+xml"}
)
_CONTAINER, _ENCRYPTION = "META-INF/container.xml", "META-INF/encryption.xml"
#: EPUB 3.3, 4.4, and Adobe's older way. They only keep a font from being copied out.
_OBFUSCATIONS = ("http://www.idpf.org/2008/embedding", "http://ns.adobe.com/pdf/enc#RC")
_SCHEMES = {
    "META-INF/license.lcpl": "Readium LCP",
    "META-INF/sinf.xml": "Apple FairPlay",
    "META-INF/rights.xml": "Adobe ADEPT",
}
_KOBO_RIGHTS = "rights.xml"
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:|//", re.IGNORECASE)

_DOCTYPE = re.compile(
    rb"""\A((?:\xef\xbb\xbf|\s|<\?.*?\?>|<!--.*?-->)*+)
        <!DOCTYPE(?:[^\[>"']++|"[^"]*+"|'[^']*+'|\[(?:<!--.*?-->|"[^"]*+"|'[^']*+'|[^\]"'])*+\])*+>""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_DECLARATION = re.compile(r"\A\ufeff?\s*<\?xml[^>]*>")
_AMPERSAND = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)|(&(?!#)(?:\w{1,32};)?)", re.DOTALL)
_SWITCH = re.compile(rb"<epub:switch\b.*?(?:</epub:switch>|\Z)", re.DOTALL)
_BRANCH = re.compile(rb"<epub:(case|default)\b([^<>]*)>(.*?)(?:</epub:\1>|\Z)", re.DOTALL)


class Item(NamedTuple):
    """A file in the book's manifest."""

    path: str
    media_type: str = ""
    properties: str = ""
    fallback: str = ""  # the id of an item that stands in for it

    @property
    def is_page(self) -> bool:
        return self.media_type in _PAGE_TYPES or self.path.lower().endswith(PAGE_SUFFIXES)


class Book:
    """An open EPUB: its archive, package document and manifest. Use it through `source.shared`."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self.archive = source.shared(Archive)
        self.archive.check_limits()
        self._paths = {_key(name): name for name in self.archive.names()}
        self._page: tuple[str, Source] | None = None
        self._stylesheets: dict[str, Source] = {}
        #: The package document, or why it can't be read.
        self.package: Element | None = None
        self.fault = ""
        self.manifest: dict[str, Item] = {}
        try:
            self._read_package()
        except DamagedError as error:
            self.fault = str(error)
        self._refuse_drm()

    def resolve(self, base: str, reference: str) -> str:
        """The path that a URL in the file `base` leads to. A URL outside the book is given back as it is."""
        if _SCHEME.match(reference):
            return reference
        written = reference.partition("#")[0].partition("?")[0].strip()
        if not written:
            return base
        # A URL is percent-encoded, but some writers give the file's name as it is.
        folder = base.rpartition("/")[0]
        path = _joined(folder, unquote(written))
        return self._paths.get(_key(path)) or self._paths.get(_key(_joined(folder, reference)), path)

    def xml(self, path: str) -> Element:
        """Parses a file without its DTD. HTML's named characters are known, and other entities stay as written."""
        limits = self._source.options.limits
        limits.check("xml_bytes", self.archive.size(path), f"the size of {path} in bytes")
        text = decode_whole(self._source.inner(self.archive.read(path))).text
        text = _DECLARATION.sub("", _AMPERSAND.sub(_spelled_out, text) if "&" in text else text)
        return xml.parse(xml.checked([_DOCTYPE.sub(rb"\1", text.encode())], path), path, limits)

    def page(self, path: str) -> Source:
        """A content document. The latest is kept, so that the reader and the census unpack and decode it once."""
        if self._page is None or self._page[0] != path:
            self._source.options.limits.check("parsed_bytes", self.archive.size(path), f"the size of {path} in bytes")
            data = _SWITCH.sub(_chosen_branch, _DOCTYPE.sub(rb"\1<!DOCTYPE html>", self.archive.read(path)))
            self._page = path, self._source.inner(data, path)
        return self._page[1]

    def stylesheet(self, base: str, reference: str) -> Source | None:
        """The style sheet that the file `base` links to. Each is kept, since chapters share them."""
        path = self.resolve(base, reference)
        if path not in self._stylesheets and path != base and path in self.archive:
            self._source.options.limits.check("parsed_bytes", self.archive.size(path), f"the size of {path} in bytes")
            with suppress(DamagedError):  # the chapter is then read as one whose sheet is not at hand
                self._stylesheets[path] = self._source.inner(self.archive.read(path), path)
        return self._stylesheets.get(path)

    def _read_package(self) -> None:
        path = self._package_path()
        self.package = self.xml(path)
        for item in self.package.iter("{*}item"):
            if href := item.get("href"):
                details = (item.get(name, "") for name in ("media-type", "properties", "fallback"))
                self.manifest.setdefault(item.get("id", href), Item(self.resolve(path, href), *details))

    def _package_path(self) -> str:
        """The path of the package document: the first that the container names, or else any in the archive."""
        try:
            named = [self.resolve("", file.get("full-path", "")) for file in self.xml(_CONTAINER).iter("{*}rootfile")]
        except DamagedError:
            named = []
        for path in (*named, *(name for name in self.archive.names() if name.lower().endswith(".opf"))):
            if path in self.archive:
                return path
        raise DamagedError("the book lacks its package document")

    def _refuse_drm(self) -> None:
        if _KOBO_RIGHTS in self.archive and b"<kdrm" in next(self.archive.chunks(_KOBO_RIGHTS), b""):
            scheme = "Kobo"
        elif _ENCRYPTION in self.archive and self._has_encrypted_pages():
            scheme = next((name for path, name in _SCHEMES.items() if path in self.archive), "an unknown scheme")
        else:
            return
        raise EncryptedError(
            f"this EPUB is locked with DRM ({scheme}), which no password opens. "
            "Read it in the seller's app, or ask the publisher for a copy without DRM."
        )

    def _has_encrypted_pages(self) -> bool:
        try:
            entries = list(self.xml(_ENCRYPTION).iter("{*}EncryptedData"))
        except DamagedError:
            return any(path in self.archive for path in _SCHEMES)
        pages = {item.path for item in self.manifest.values() if item.is_page}
        for entry in entries:
            if not any(method.get("Algorithm") in _OBFUSCATIONS for method in entry.iterfind("{*}EncryptionMethod")):
                paths = [self.resolve("", cipher.get("URI", "")) for cipher in entry.iter("{*}CipherReference")]
                if any(path in pages or Item(path).is_page for path in paths):
                    return True
        return False


def _joined(folder: str, name: str) -> str:
    return posixpath.normpath("/" + (name if name.startswith("/") else f"{folder}/{name}").lstrip("/"))[1:]


def _key(path: str) -> str:
    return unicodedata.normalize("NFC", path.replace("\\", "/").lstrip("/")).lower()


def _spelled_out(found: re.Match[str]) -> str:
    return html.escape(html.unescape(found[1])) if found[1] else found[0]


def _chosen_branch(switch: re.Match[bytes]) -> bytes:
    """EPUB Content Documents 3.0.1, 2.1.3.3: the first case that a reader knows, or else the default."""
    branches: list[tuple[bytes, bytes, bytes]] = _BRANCH.findall(switch[0])
    return next((content for name, needs, content in branches if name == b"default" or b"MathML" in needs), switch[0])
