"""The table of file formats: each kind that `detect` can tell, with its reader and census, or why it is not read.

To add a format:

1. Add a `Kind` below, and its media type to `_MEDIA_TYPES`.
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
    #: For a picture, sound or film. `media_type_of` gives that of any kind.
    figure_type: str = ""
    #: The advice as data, where it names an option.
    remedy: Remedy | None = None

    def has_suffix(self, suffix: str) -> bool:
        return suffix in self.suffixes.split()


def _unread(name: str, description: str, suffixes: str, advice: str, figure_type: str = "") -> Kind:
    return Kind(name, description, suffixes, advice=advice, figure_type=figure_type)


def _image(name: str, description: str, suffixes: str, figure_type: str) -> Kind:
    return Kind(name, description, suffixes, "image", "image", figure_type=figure_type)


_AS_DOCX = "Save it as .docx, and read that."
_AS_PPTX = "Save it as .pptx, and read that."
_AS_PDF = "Export it as PDF from its own program, and read that."
_UNPACK = "Unpack it, and read the files inside."
_TRANSCRIBE = "Have it transcribed, and read the transcript."
_NO_DOCUMENT = "It holds no document; check that you named the right file."

_CODE = """
    py pyi js mjs cjs jsx ts tsx java kt kts scala groovy c h cc cpp cxx hpp hh cs go rs swift m mm rb php pl pm lua r
    jl dart ex exs erl hs ml fs clj lisp el sh bash zsh fish ps1 bat cmd sql css scss less vue svelte tf proto zig vb
"""

TEXT_KINDS = [
    Kind("text", "plain text", "txt text log ics vcf", "text", "text"),
    Kind("markdown", "Markdown", "md markdown mdown mkd mdx qmd rmd", "markdown", "text"),
    Kind("code", "source code", _CODE, "code", "text"),
    Kind("csv", "a table of separated values", "csv tsv tab psv", "csv", "csv"),
    Kind("notebook", "a Jupyter notebook", "ipynb", "notebook", "notebook"),
    Kind("json", "JSON", "json jsonl ndjson geojson", "data", "text"),
    Kind("yaml", "YAML", "yaml yml", "data", "text"),
    Kind("toml", "TOML", "toml", "data", "text"),
    Kind("xml", "XML", "xml xsd xsl xslt svg rss atom plist", "data", "text"),
    Kind("html", "a web page", "html htm xhtml shtml", "html", "html"),
    Kind("mhtml", "a saved web page (MHTML)", "mhtml mht", "mhtml", "mhtml"),
    Kind("eml", "a mail message", "eml emlx", "eml", "eml"),
    Kind("mbox", "a mailbox", "mbox mbx", "mbox", "mbox"),
]

_DOCUMENTS = [
    Kind("docx", "a Word document", "docx docm dotx dotm", "docx", "docx"),
    Kind("xlsx", "an Excel workbook", "xlsx xlsm xltx xltm xlam", "xlsx", "xlsx"),
    Kind("pptx", "a PowerPoint presentation", "pptx pptm ppsx ppsm potx potm", "pptx", "pptx"),
    Kind("pdf", "a PDF document", "pdf ai", "pdf", "pdf"),
    _unread(
        "encrypted",
        "an encrypted Office document",
        "docx docm dotx dotm xlsx xlsm xlsb xltx xltm pptx pptm ppsx ppsm potx potm",
        "Open it with its password, save a copy without one, and read that.",
    ),
    Kind("doc", "a Word 97-2003 document", "doc dot", "doc", "doc"),
    Kind("xls", "an Excel 97-2003 workbook", "xls xlt xla", "xls", "xls"),
    Kind("xlsb", "a binary Excel workbook", "xlsb", "xlsb", "xlsb"),
    Kind("spreadsheetml", "an Excel 2003 XML workbook", "xml", "spreadsheetml", "spreadsheetml"),
    Kind("ppt", "a PowerPoint 97-2003 presentation", "ppt pps pot", "ppt", "ppt"),
    Kind("rtf", "a Rich Text document", "rtf", "rtf", "rtf"),
    Kind("odt", "an OpenDocument text", "odt ott odm fodt", "odf", "odf"),
    Kind("ods", "an OpenDocument spreadsheet", "ods ots fods", "odf", "odf"),
    Kind("odp", "an OpenDocument presentation", "odp otp fodp", "odf", "odf"),
    Kind("odg", "an OpenDocument drawing", "odg otg fodg", "odf", "odf"),
    Kind("epub", "an EPUB book", "epub", "epub", "epub"),
    Kind("msg", "an Outlook message", "msg oft", "msg", "msg"),
    Kind("tnef", "an Outlook attachment (TNEF)", "tnef", "tnef", "tnef"),
    Kind("zip", "a zip archive", "zip jar war whl apk", "archive", "archive"),
    Kind("tar", "a tar archive", "tar", "archive", "archive"),
    Kind("gzip", "a gzip archive", "gz tgz svgz", "archive", "archive"),
    Kind("bzip2", "a bzip2 archive", "bz2 tbz2", "archive", "archive"),
    Kind("xz", "an xz archive", "xz txz", "archive", "archive"),
    _unread("word2", "a Word 2 document", "doc", _AS_DOCX),
    _unread("ppt4", "a PowerPoint 4 presentation", "ppt", _AS_PPTX),
    _unread("wordperfect", "a WordPerfect document", "wpd wp wp5 doc", _AS_DOCX),
    _unread("iwork", "an Apple iWork document", "pages numbers key", "Export it as an Office file, and read that."),
    _unread("visio", "a Visio drawing", "vsdx vsdm vsd", _AS_PDF),
    _unread("publisher", "a Publisher document", "pub", _AS_PDF),
    _unread("onenote", "a OneNote section", "one", _AS_PDF),
    _unread("xps", "an XPS document", "xps oxps", _AS_PDF),
    _unread("djvu", "a DjVu document", "djvu djv", _AS_PDF),
    _unread("mobi", "a Kindle book", "mobi azw azw3 prc", _AS_PDF),
    _unread("pst", "an Outlook mailbox", "pst ost", "Export its messages, and read those."),
    _unread("postscript", "a PostScript file", "ps eps ai", "Convert it with ps2pdf, and read the PDF."),
]

_OTHERS = [
    _image("png", "a PNG image", "png apng", "image/png"),
    _image("jpeg", "a JPEG image", "jpg jpeg jpe jfif", "image/jpeg"),
    _image("tiff", "a TIFF image", "tif tiff dng nef cr2", "image/tiff"),
    _image("gif", "a GIF image", "gif", "image/gif"),
    _image("bmp", "a BMP image", "bmp dib", "image/bmp"),
    _image("webp", "a WebP image", "webp", "image/webp"),
    _image("image", "an image", "heic heif avif jp2 jxl psd ico emf wmf", "image/*"),
    _unread(
        "audio", "an audio file", "mp3 wav flac ogg oga opus m4a aac aiff aif mid midi wma", _TRANSCRIBE, "audio/*"
    ),
    _unread("video", "a video file", "mp4 m4v mov mkv webm avi flv mpg mpeg wmv 3gp ogv", _TRANSCRIBE, "video/*"),
    _unread("font", "a font", "ttf otf ttc woff woff2", _NO_DOCUMENT),
    _unread("executable", "an executable program", "exe dll sys so dylib o class wasm", _NO_DOCUMENT),
    _unread("sqlite", "an SQLite database", "sqlite sqlite3 db", "Export its tables as CSV, and read those."),
    _unread("access", "an Access database", "mdb accdb", "Export its tables as CSV, and read those."),
    _unread("parquet", "a Parquet table", "parquet", "Export it as CSV, and read that."),
    _unread("zstd", "a Zstandard archive", "zst", _UNPACK),
    _unread("7z", "a 7-Zip archive", "7z", _UNPACK),
    _unread("rar", "a RAR archive", "rar", _UNPACK),
    _unread("cab", "a cabinet archive", "cab", _UNPACK),
    _unread("ole", "an OLE compound file of no known kind", "", _AS_PDF),
    Kind(
        "binary",
        "binary data of no known kind",
        "",
        advice="If it is text without a byte order mark, name its encoding, as in --encoding utf-16-le.",
        remedy=Remedy(Option.ENCODING),
    ),
    _unread("empty", "an empty file (0 bytes)", "", "Check that it was saved or downloaded whole."),
]

KINDS = {kind.name: kind for kind in [*TEXT_KINDS, *_DOCUMENTS, *_OTHERS]}

#: An attachment of one of these kinds is a named gap, but no lost document.
NO_DOCUMENTS = frozenset({"font", "executable", "binary"})

#: IANA's name where there is one, and else the customary one. A kind that covers several formats has none.
_MEDIA_TYPES = {
    "text": "text/plain",
    "markdown": "text/markdown",
    "code": "text/plain",
    "csv": "text/csv",
    "notebook": "application/x-ipynb+json",
    "json": "application/json",
    "yaml": "application/yaml",
    "toml": "application/toml",
    "xml": "application/xml",
    "html": "text/html",
    "mhtml": "multipart/related",
    "eml": "message/rfc822",
    "mbox": "application/mbox",
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "pptx": "application/vnd.openxmlformats-officedocument.presentationml.presentation",
    "pdf": "application/pdf",
    "encrypted": "application/x-ole-storage",
    "doc": "application/msword",
    "xls": "application/vnd.ms-excel",
    "xlsb": "application/vnd.ms-excel.sheet.binary.macroEnabled.12",
    "spreadsheetml": "application/xml",
    "ppt": "application/vnd.ms-powerpoint",
    "rtf": "application/rtf",
    "odt": "application/vnd.oasis.opendocument.text",
    "ods": "application/vnd.oasis.opendocument.spreadsheet",
    "odp": "application/vnd.oasis.opendocument.presentation",
    "odg": "application/vnd.oasis.opendocument.graphics",
    "epub": "application/epub+zip",
    "msg": "application/vnd.ms-outlook",
    "tnef": "application/vnd.ms-tnef",
    "zip": "application/zip",
    "tar": "application/x-tar",
    "gzip": "application/gzip",
    "bzip2": "application/x-bzip2",
    "xz": "application/x-xz",
    "word2": "application/msword",
    "ppt4": "application/vnd.ms-powerpoint",
    "wordperfect": "application/vnd.wordperfect",
    "visio": "application/vnd.visio",
    "publisher": "application/vnd.ms-publisher",
    "onenote": "application/onenote",
    "xps": "application/vnd.ms-xpsdocument",
    "djvu": "image/vnd.djvu",
    "mobi": "application/x-mobipocket-ebook",
    "pst": "application/vnd.ms-outlook-pst",
    "postscript": "application/postscript",
    "sqlite": "application/vnd.sqlite3",
    "access": "application/x-msaccess",
    "parquet": "application/vnd.apache.parquet",
    "zstd": "application/zstd",
    "7z": "application/x-7z-compressed",
    "rar": "application/vnd.rar",
    "cab": "application/vnd.ms-cab-compressed",
    "ole": "application/x-ole-storage",
}
ANY_BYTES = "application/octet-stream"


def media_type_of(kind: str) -> str:
    """The media type of a kind, or that of any bytes if it has none."""
    # RFC 9110, 12.5.1: "image/*" is a range of types, and no type.
    named = _MEDIA_TYPES.get(kind) or (KINDS[kind].figure_type if kind in KINDS else "")
    return named if named and not named.endswith("/*") else ANY_BYTES


def by_suffix(suffix: str) -> Kind | None:
    """The first kind that has this suffix."""
    return next((kind for kind in KINDS.values() if kind.has_suffix(suffix)), None)
