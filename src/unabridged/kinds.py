"""The table of file formats: each kind that `detect` can tell, with its reader and census, or why it is not read.

To add a format:

1. Add its row to a table below.
2. Have `detect` recognize its bytes. A format of plain text needs only its suffixes, in `TEXT_KINDS`.
3. Write `readers/NAME.py`, with `read(source) -> Contents`. `readers/text.py` is the smallest example.
4. Write `coverage/census/NAME.py`, which counts the same content without the reader, or name a census that fits.

Both modules are imported only when a file of that kind is met.
"""

from typing import NamedTuple

from unabridged.errors import Option, Remedy


class Kind(NamedTuple):
    """A file format, and the modules that handle it."""

    name: str
    description: str
    #: The suffixes that such a file may honestly have, the usual one first.
    suffixes: str
    #: The module under `readers`; empty for a kind that is not read.
    reader: str = ""
    #: The module under `coverage.census`.
    census: str = ""
    #: For a kind that is not read, the way out.
    advice: str = ""
    #: IANA's name, or else the customary one. A kind that covers several formats has a range, or none.
    media_type: str = ""
    #: The advice as data, where it names an option.
    remedy: Remedy | None = None

    @property
    def figure_type(self) -> str:
        """The media type of a picture, sound or film. Empty for any other kind."""
        return self.media_type if self in _MEDIA else ""

    def has_suffix(self, suffix: str) -> bool:
        return suffix in self.suffixes.split()


def _read(name: str, description: str, suffixes: str, media_type: str, reader: str = "", census: str = "") -> Kind:
    """A kind that is read. Unless they are given, its reader has its name, and its census has the reader's."""
    return Kind(name, description, suffixes, reader or name, census or reader or name, media_type=media_type)


def _unread(name: str, description: str, suffixes: str, advice: str, media_type: str = "") -> Kind:
    return Kind(name, description, suffixes, advice=advice, media_type=media_type)


_OOXML, _ODF = "application/vnd.openxmlformats-officedocument.", "application/vnd.oasis.opendocument."
_AS_DOCX = "Save it as .docx, and read that."
_AS_PPTX = "Save it as .pptx, and read that."
_AS_PDF = "Export it as PDF from its own program, and read that."
_AS_CSV = "Export its tables as CSV, and read those."
_PS2PDF = "Convert it with ps2pdf, and read the PDF."
_UNPACK = "Unpack it, and read the files inside."
_TRANSCRIBE = "Have it transcribed, and read the transcript."
_NO_DOCUMENT = "It holds no document; check that you named the right file."

_CODE = """
    py pyi js mjs cjs jsx ts tsx java kt kts scala groovy c h cc cpp cxx hpp hh cs go rs swift m mm rb php pl pm lua r
    jl dart ex exs erl hs ml fs clj lisp el sh bash zsh fish ps1 bat cmd sql css scss less vue svelte tf proto zig vb
"""

TEXT_KINDS = [
    _read("text", "plain text", "txt text log ics vcf", "text/plain"),
    _read("markdown", "Markdown", "md markdown mdown mkd mdx qmd rmd", "text/markdown", census="text"),
    _read("code", "source code", _CODE, "text/plain", census="text"),
    _read("csv", "a table of separated values", "csv tsv tab psv", "text/csv"),
    _read("notebook", "a Jupyter notebook", "ipynb", "application/x-ipynb+json"),
    _read("json", "JSON", "json jsonl ndjson geojson", "application/json", reader="data", census="text"),
    _read("yaml", "YAML", "yaml yml", "application/yaml", reader="data", census="text"),
    _read("toml", "TOML", "toml", "application/toml", reader="data", census="text"),
    _read("xml", "XML", "xml xsd xsl xslt svg rss atom plist", "application/xml", reader="data", census="text"),
    _read("html", "a web page", "html htm xhtml shtml", "text/html"),
    _read("mhtml", "a saved web page (MHTML)", "mhtml mht", "multipart/related"),
    _read("eml", "a mail message", "eml emlx", "message/rfc822"),
    _read("mbox", "a mailbox", "mbox mbx", "application/mbox"),
]

_DOCUMENTS = [
    _read("docx", "a Word document", "docx docm dotx dotm", _OOXML + "wordprocessingml.document"),
    _read("xlsx", "an Excel workbook", "xlsx xlsm xltx xltm xlam", _OOXML + "spreadsheetml.sheet"),
    _read("pptx", "a PowerPoint presentation", "pptx pptm ppsx ppsm potx potm", _OOXML + "presentationml.presentation"),
    _read("pdf", "a PDF document", "pdf ai", "application/pdf"),
    _unread(
        "encrypted",
        "an encrypted Office document",
        "docx docm dotx dotm xlsx xlsm xlsb xltx xltm pptx pptm ppsx ppsm potx potm",
        "Open it with its password, save a copy without one, and read that.",
        "application/x-ole-storage",
    ),
    _read("doc", "a Word 97-2003 document", "doc dot", "application/msword"),
    _read("xls", "an Excel 97-2003 workbook", "xls xlt xla", "application/vnd.ms-excel"),
    _read("xlsb", "a binary Excel workbook", "xlsb", "application/vnd.ms-excel.sheet.binary.macroEnabled.12"),
    _read("spreadsheetml", "an Excel 2003 XML workbook", "xml", "application/xml"),
    _read("ppt", "a PowerPoint 97-2003 presentation", "ppt pps pot", "application/vnd.ms-powerpoint"),
    _read("rtf", "a Rich Text document", "rtf", "application/rtf"),
    _read("odt", "an OpenDocument text", "odt ott odm fodt", _ODF + "text", reader="odf"),
    _read("ods", "an OpenDocument spreadsheet", "ods ots fods", _ODF + "spreadsheet", reader="odf"),
    _read("odp", "an OpenDocument presentation", "odp otp fodp", _ODF + "presentation", reader="odf"),
    _read("odg", "an OpenDocument drawing", "odg otg fodg", _ODF + "graphics", reader="odf"),
    _read("epub", "an EPUB book", "epub", "application/epub+zip"),
    _read("msg", "an Outlook message", "msg oft", "application/vnd.ms-outlook"),
    _read("tnef", "an Outlook attachment (TNEF)", "tnef", "application/vnd.ms-tnef"),
    _read("zip", "a zip archive", "zip jar war whl apk", "application/zip", reader="archive"),
    _read("tar", "a tar archive", "tar", "application/x-tar", reader="archive"),
    _read("gzip", "a gzip archive", "gz tgz svgz emz wmz", "application/gzip", reader="archive"),
    _read("bzip2", "a bzip2 archive", "bz2 tbz2", "application/x-bzip2", reader="archive"),
    _read("xz", "an xz archive", "xz txz", "application/x-xz", reader="archive"),
    _unread("word2", "a Word 2 document", "doc", _AS_DOCX, "application/msword"),
    _unread("ppt4", "a PowerPoint 4 presentation", "ppt", _AS_PPTX, "application/vnd.ms-powerpoint"),
    _unread("wordperfect", "a WordPerfect document", "wpd wp wp5 doc", _AS_DOCX, "application/vnd.wordperfect"),
    _unread("iwork", "an Apple iWork document", "pages numbers key", "Export it as an Office file, and read that."),
    _unread("visio", "a Visio drawing", "vsdx vsdm vsd", _AS_PDF, "application/vnd.visio"),
    _unread("publisher", "a Publisher document", "pub", _AS_PDF, "application/vnd.ms-publisher"),
    _unread("onenote", "a OneNote section", "one", _AS_PDF, "application/onenote"),
    _unread("xps", "an XPS document", "xps oxps", _AS_PDF, "application/vnd.ms-xpsdocument"),
    _unread("djvu", "a DjVu document", "djvu djv", _AS_PDF, "image/vnd.djvu"),
    _unread("mobi", "a Kindle book", "mobi azw azw3 prc", _AS_PDF, "application/x-mobipocket-ebook"),
    _unread(
        "pst", "an Outlook mailbox", "pst ost", "Export its messages, and read those.", "application/vnd.ms-outlook-pst"
    ),
    _unread("postscript", "a PostScript file", "ps eps ai", _PS2PDF, "application/postscript"),
]

_MEDIA = [
    _read("png", "a PNG image", "png apng", "image/png", reader="image"),
    _read("jpeg", "a JPEG image", "jpg jpeg jpe jfif", "image/jpeg", reader="image"),
    _read("tiff", "a TIFF image", "tif tiff dng nef cr2", "image/tiff", reader="image"),
    _read("gif", "a GIF image", "gif", "image/gif", reader="image"),
    _read("bmp", "a BMP image", "bmp dib", "image/bmp", reader="image"),
    _read("webp", "a WebP image", "webp", "image/webp", reader="image"),
    _read("image", "an image", "heic heif avif jp2 jxl psd ico", "image/*"),
    _read("emf", "an enhanced metafile (EMF)", "emf", "image/x-emf", reader="vector"),
    _read("wmf", "a Windows metafile (WMF)", "wmf", "image/x-wmf", reader="vector"),
    _read("svg", "an SVG drawing", "svg", "image/svg+xml", reader="vector"),
    _unread(
        "audio", "an audio file", "mp3 wav flac ogg oga opus m4a aac aiff aif mid midi wma", _TRANSCRIBE, "audio/*"
    ),
    _unread("video", "a video file", "mp4 m4v mov mkv webm avi flv mpg mpeg wmv 3gp ogv", _TRANSCRIBE, "video/*"),
]

_OTHERS = [
    _unread("font", "a font", "ttf otf ttc woff woff2", _NO_DOCUMENT),
    _unread("executable", "an executable program", "exe dll sys so dylib o class wasm", _NO_DOCUMENT),
    _unread("sqlite", "an SQLite database", "sqlite sqlite3 db", _AS_CSV, "application/vnd.sqlite3"),
    _unread("access", "an Access database", "mdb accdb", _AS_CSV, "application/x-msaccess"),
    _unread(
        "parquet", "a Parquet table", "parquet", "Export it as CSV, and read that.", "application/vnd.apache.parquet"
    ),
    _unread("zstd", "a Zstandard archive", "zst", _UNPACK, "application/zstd"),
    _unread("7z", "a 7-Zip archive", "7z", _UNPACK, "application/x-7z-compressed"),
    _unread("rar", "a RAR archive", "rar", _UNPACK, "application/vnd.rar"),
    _unread("cab", "a cabinet archive", "cab", _UNPACK, "application/vnd.ms-cab-compressed"),
    _unread("ole", "an OLE compound file of no known kind", "", _AS_PDF, "application/x-ole-storage"),
    Kind(
        "binary",
        "binary data of no known kind",
        "",
        advice="If it is text without a byte order mark, name its encoding, as in --encoding utf-16-le.",
        remedy=Remedy(Option.ENCODING),
    ),
    _unread("empty", "an empty file (0 bytes)", "", "Check that it was saved or downloaded whole."),
]

KINDS = {kind.name: kind for kind in [*TEXT_KINDS, *_DOCUMENTS, *_MEDIA, *_OTHERS]}

#: An attachment of one of these kinds is a named gap, but no lost document.
NO_DOCUMENTS = frozenset({"font", "executable", "binary"})

ANY_BYTES = "application/octet-stream"


def media_type_of(kind: str) -> str:
    """The media type of a kind, or that of any bytes if it has none."""
    # RFC 9110, 12.5.1: "image/*" is a range of types, and no type.
    named = KINDS[kind].media_type if kind in KINDS else ""
    return named if named and not named.endswith("/*") else ANY_BYTES


def by_suffix(suffix: str) -> Kind | None:
    """The first kind that has this suffix."""
    return next((kind for kind in KINDS.values() if kind.has_suffix(suffix)), None)
