"""Word documents, in memory."""

from xml.sax.saxutils import escape

import unabridged

from builders.package import package

MAIN = "word/document.xml"
CONTENT_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"
_OOXML = "http://schemas.openxmlformats.org"
_WORD = "http://schemas.microsoft.com/office/word"
NAMESPACES = " ".join(
    f'xmlns:{prefix}="{uri}"'
    for prefix, uri in {
        "w": f"{_OOXML}/wordprocessingml/2006/main",
        "r": f"{_OOXML}/officeDocument/2006/relationships",
        "m": f"{_OOXML}/officeDocument/2006/math",
        "mc": f"{_OOXML}/markup-compatibility/2006",
        "a": f"{_OOXML}/drawingml/2006/main",
        "c": f"{_OOXML}/drawingml/2006/chart",
        "pic": f"{_OOXML}/drawingml/2006/picture",
        "wp": f"{_OOXML}/drawingml/2006/wordprocessingDrawing",
        "wps": f"{_WORD}/2010/wordprocessingShape",
        "wpg": f"{_WORD}/2010/wordprocessingGroup",
        "w14": f"{_WORD}/2010/wordml",
        "w15": f"{_WORD}/2012/wordml",
        "w16se": f"{_WORD}/2015/wordml/symex",
        "v": "urn:schemas-microsoft-com:vml",
        "o": "urn:schemas-microsoft-com:office:office",
        "x": "urn:example:unknown",
    }.items()
)
_ROOTS = {"header": "w:hdr", "footer": "w:ftr", "commentsExtended": "w15:commentsEx"}


def root(name, content):
    return f"<{name} {NAMESPACES}>{content}</{name}>"


def docx(body, *, files=None, links=None, content_type=CONTENT_TYPE, **parts):
    """Each keyword is a linked part and what its root holds: `styles=...`, `header2=...`. It is also the link's id.

    `files` adds or replaces members, and `links` adds to the main part's links.
    """
    members = {MAIN: root("w:document", f"<w:body>{body}</w:body>")}
    found = dict(links or {})
    for name, content in parts.items():
        type = name.rstrip("0123456789")
        members[f"word/{name}.xml"] = root(_ROOTS.get(type, f"w:{type}"), content)
        found[name] = (type, f"{name}.xml")
    return package(MAIN, content_type, members | (files or {}), {MAIN: found})


def read(body, *, changes=False, all=False, **parts):
    """The Markdown of a document that must be complete, with its census and yield in exact agreement."""
    document = unabridged.extract(docx(body, **parts))
    coverage = document.coverage
    set_aside = sum(omission.count for omission in coverage.omissions if omission.unit == "characters")
    assert coverage.status == "complete"
    assert coverage.estimate.characters == coverage.extracted.characters + set_aside
    return document.markdown(changes=changes, all=all)


def losses(document):
    return [(o.subject, o.reason, o.count) for o in document.coverage.omissions if o.reason != "policy"]


def r(text, properties=""):
    properties = f"<w:rPr>{properties}</w:rPr>" if properties else ""
    return f'<w:r>{properties}<w:t xml:space="preserve">{escape(text)}</w:t></w:r>'


def p(*content, style="", properties=""):
    """Content that is not markup becomes a run."""
    properties = (f'<w:pStyle w:val="{style}"/>' if style else "") + properties
    inside = "".join(piece if piece.startswith("<") else r(piece) for piece in content)
    return f"<w:p><w:pPr>{properties}</w:pPr>{inside}</w:p>" if properties else f"<w:p>{inside}</w:p>"


def style(id, name="", *, based_on="", paragraph="", run=""):
    base = f'<w:basedOn w:val="{based_on}"/>' if based_on else ""
    properties = f"<w:pPr>{paragraph}</w:pPr><w:rPr>{run}</w:rPr>"
    return f'<w:style w:styleId="{id}"><w:name w:val="{name or id}"/>{base}{properties}</w:style>'


def in_list(id=1, depth=0):
    return f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{id}"/></w:numPr>'


def item(text, id=1, depth=0):
    return p(text, properties=in_list(id, depth))


def level(depth, text, format="decimal", more=""):
    settings = f'<w:start w:val="1"/><w:numFmt w:val="{format}"/>{more}<w:lvlText w:val="{text}"/>'
    return f'<w:lvl w:ilvl="{depth}">{settings}</w:lvl>'


def instance(id, abstract=1, overrides=""):
    return f'<w:num w:numId="{id}"><w:abstractNumId w:val="{abstract}"/>{overrides}</w:num>'


def numbering(*levels, id=1):
    return f'<w:abstractNum w:abstractNumId="{id}">{"".join(levels)}</w:abstractNum>{instance(id, id)}'


def tc(content, properties=""):
    return f"<w:tc><w:tcPr>{properties}</w:tcPr>{content if content.startswith('<') else p(content)}</w:tc>"


def tr(*cells, properties=""):
    inside = "".join(cell if cell.startswith("<") else tc(cell) for cell in cells)
    return f"<w:tr><w:trPr>{properties}</w:trPr>{inside}</w:tr>"


def tbl(*rows):
    return f"<w:tbl><w:tblPr/>{''.join(rows)}</w:tbl>"


def sdt(content):
    return f"<w:sdt><w:sdtPr><w:alias w:val='Name'/></w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>"


def inserted(text, tag="ins"):
    return f'<w:{tag} w:author="Ann">{r(text)}</w:{tag}>'


def deleted(text):
    return f'<w:del w:author="Bo"><w:r><w:delText xml:space="preserve">{text}</w:delText></w:r></w:del>'


def step(type, content=""):
    return f'<w:r><w:fldChar w:fldCharType="{type}">{content}</w:fldChar></w:r>'


def code(text):
    return f'<w:r><w:instrText xml:space="preserve">{escape(text)}</w:instrText></w:r>'


def field(instruction, result="", form=""):
    start = step("begin", f"<w:ffData>{form}</w:ffData>" if form else "")
    return start + code(instruction) + (step("separate") + r(result) if result else "") + step("end")


def drawing(content, alt=""):
    graphic = f"<a:graphic><a:graphicData>{content}</a:graphicData></a:graphic>"
    return f'<w:drawing><wp:anchor><wp:docPr id="1" name="Shape" descr="{alt}"/>{graphic}</wp:anchor></w:drawing>'


def shape(content):
    return f"<wps:wsp><wps:txbx><w:txbxContent>{content}</w:txbxContent></wps:txbx></wps:wsp>"


def legacy_shape(content):
    return f"<w:pict><v:shape><v:textbox><w:txbxContent>{content}</w:txbxContent></v:textbox></v:shape></w:pict>"


def alternatives(choice, fallback):
    branches = f'<mc:Choice Requires="wps">{choice}</mc:Choice><mc:Fallback>{fallback}</mc:Fallback>'
    return f"<mc:AlternateContent>{branches}</mc:AlternateContent>"


def run_of(content):
    return f"<w:r>{content}</w:r>"
