"""OpenDocument files, zipped or flat, in memory."""

from builders.package import zip_of

_OASIS = {
    **{
        name: name for name in ("office", "text", "table", "style", "chart", "form", "meta", "presentation", "manifest")
    },
    "draw": "drawing",
    "number": "datastyle",
    "fo": "xsl-fo-compatible",
    "svg": "svg-compatible",
}
NAMESPACES = (
    " ".join(f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for prefix, name in _OASIS.items())
    + ' xmlns:xlink="http://www.w3.org/1999/xlink" xmlns:dc="http://purl.org/dc/elements/1.1/"'
    + ' xmlns:loext="urn:org:documentfoundation:names:experimental:office:xmlns:loext:1.0"'
)
TYPE = "application/vnd.oasis.opendocument."


def content(genre, body, automatic=""):
    return (
        f"<office:document-content {NAMESPACES}><office:automatic-styles>{automatic}</office:automatic-styles>"
        f"<office:body><office:{genre}>{body}</office:{genre}></office:body></office:document-content>"
    )


def zipped(genre, body, automatic="", common="", masters="", members=None, manifest=""):
    return zip_of(
        {
            "mimetype": TYPE + genre.replace("drawing", "graphics"),
            "content.xml": content(genre, body, automatic),
            "styles.xml": f"<office:document-styles {NAMESPACES}><office:styles>{common}</office:styles>"
            f"<office:master-styles>{masters}</office:master-styles></office:document-styles>",
            "META-INF/manifest.xml": f"<manifest:manifest {NAMESPACES}>{manifest}</manifest:manifest>",
            **(members or {}),
        }
    )


def flat(genre, body, automatic=""):
    return (
        f'<office:document {NAMESPACES} office:mimetype="{TYPE}{genre}">'
        f"<office:automatic-styles>{automatic}</office:automatic-styles>"
        f"<office:body><office:{genre}>{body}</office:{genre}></office:body></office:document>"
    )


def p(text, style=""):
    return f'<text:p text:style-name="{style}">{text}</text:p>'


def style(name, family, properties="", attributes=""):
    return (
        f'<style:style style:name="{name}" style:family="{family}" {attributes}>'
        f"<style:text-properties {properties}/></style:style>"
    )


def cell(text="", attributes=""):
    return f"<table:table-cell {attributes}>{text and p(text)}</table:table-cell>"


def row(*cells, attributes=""):
    return f"<table:table-row {attributes}>{''.join(cells)}</table:table-row>"


def table(*rows, name="S", attributes=""):
    return f'<table:table table:name="{name}" {attributes}>{"".join(rows)}</table:table>'


def frame(inside, top=1, attributes=""):
    return (
        f'<draw:frame svg:x="1cm" svg:y="{top}cm" svg:width="9cm" svg:height="1cm" {attributes}>{inside}</draw:frame>'
    )


def text_box(text, top=1, attributes=""):
    return frame(f"<draw:text-box>{p(text)}</draw:text-box>", top, attributes)


def comment(text, attributes=""):
    return (
        f"<office:annotation {attributes}><dc:creator>Ann</dc:creator><dc:date>2024-01-02T03:04:05</dc:date>"
        f"{p(text)}</office:annotation>"
    )
