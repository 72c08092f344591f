"""Small EPUB books."""

from builders.package import zip_of

DOCTYPE = '<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.1//EN" "xhtml11.dtd">'
XHTML = "application/xhtml+xml"


def page(body, doctype=DOCTYPE):
    return (
        f'<?xml version="1.0" encoding="UTF-8"?>\n{doctype}\n'
        '<html xmlns="http://www.w3.org/1999/xhtml" xmlns:epub="http://www.idpf.org/2007/ops">'
        f"<head><title>Page</title></head><body>{body}</body></html>"
    )


def item(href, media_type=XHTML, more=""):
    """Its id is its href."""
    return f'<item id="{href}" href="{href}" media-type="{media_type}" {more}/>'


def itemref(href, more=""):
    return f'<itemref idref="{href}" {more}/>'


def epub(files, manifest=None, spine=None, metadata="", outside=None):
    """`files` lie beside the package document. Unless told otherwise, they are the manifest and the spine."""
    manifest = "".join(map(item, files)) if manifest is None else manifest
    spine = "".join(map(itemref, files)) if spine is None else spine
    members = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container"><rootfiles>'
        '<rootfile full-path="book/content.opf"/></rootfiles></container>',
        "book/content.opf": '<package xmlns="http://www.idpf.org/2007/opf" xmlns:dc="http://purl.org/dc/elements/1.1/">'
        f"<metadata>{metadata}</metadata><manifest>{manifest}</manifest><spine>{spine}</spine></package>",
        **{f"book/{name}": content for name, content in files.items()},
    }
    return zip_of(members | (outside or {}))
