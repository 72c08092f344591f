"""DrawingML and OMML markup."""

from xml.sax.saxutils import escape

NAMESPACES = " ".join(
    f'xmlns:{prefix}="http://schemas.{path}"'
    for prefix, path in {
        "a": "openxmlformats.org/drawingml/2006/main",
        "c": "openxmlformats.org/drawingml/2006/chart",
        "dgm": "openxmlformats.org/drawingml/2006/diagram",
        "m": "openxmlformats.org/officeDocument/2006/math",
        "mc": "openxmlformats.org/markup-compatibility/2006",
        "p": "openxmlformats.org/presentationml/2006/main",
        "r": "openxmlformats.org/officeDocument/2006/relationships",
        "w": "openxmlformats.org/wordprocessingml/2006/main",
        "a14": "microsoft.com/office/drawing/2010/main",
        "c15": "microsoft.com/office/drawing/2012/chart",
        "cx": "microsoft.com/office/drawing/2014/chartex",
        "p14": "microsoft.com/office/powerpoint/2010/main",
        "p15": "microsoft.com/office/powerpoint/2012/main",
        "p188": "microsoft.com/office/powerpoint/2018/8/main",
    }.items()
)


def root(tag, content="", attributes=""):
    return f"<{tag} {NAMESPACES} {attributes}>{content}</{tag}>"


def run(text, attributes="", properties=""):
    return f"<a:r><a:rPr {attributes}>{properties}</a:rPr><a:t>{escape(text)}</a:t></a:r>"


def field(type, text):
    return f'<a:fld type="{type}"><a:t>{text}</a:t></a:fld>'


def paragraph(content, level=0, bullet=""):
    """`content` is markup or plain text."""
    return f'<a:p><a:pPr lvl="{level}">{bullet}</a:pPr>{content if content.startswith("<") else run(content)}</a:p>'


def paragraphs(*items):
    return "".join(item if item.startswith("<a:p>") else paragraph(item) for item in items)


def numbered(scheme="arabicPeriod", start=1):
    return f'<a:buAutoNum type="{scheme}" startAt="{start}"/>'


def alternatives(choice, fallback):
    return (
        f'<mc:AlternateContent><mc:Choice Requires="a14">{choice}</mc:Choice>'
        f"<mc:Fallback>{fallback}</mc:Fallback></mc:AlternateContent>"
    )


def cell(text="", attributes=""):
    return f"<a:tc {attributes}><a:txBody>{paragraphs(text)}</a:txBody></a:tc>"


def table(*rows):
    body = "".join("<a:tr>" + "".join(c if c.startswith("<") else cell(c) for c in row) + "</a:tr>" for row in rows)
    return f'<a:tbl><a:tblPr firstRow="1"/>{body}</a:tbl>'


def points(values):
    """From a list, or from a dict by index."""
    items = values.items() if isinstance(values, dict) else enumerate(values)
    return "".join(f'<c:pt idx="{index}"><c:v>{value}</c:v></c:pt>' for index, value in items)


def strings(tag, values):
    return f"<c:{tag}><c:strRef><c:f>Data!A1</c:f><c:strCache>{points(values)}</c:strCache></c:strRef></c:{tag}>"


def numbers(tag, values, code="General"):
    cache = f'<c:formatCode>{code}</c:formatCode><c:ptCount val="4294967295"/>{points(values)}'
    return f"<c:{tag}><c:numRef><c:f>Data!B1</c:f><c:numCache>{cache}</c:numCache></c:numRef></c:{tag}>"


def series(name, *content):
    return f"<c:ser>{strings('tx', [name]) if name else ''}{''.join(content)}</c:ser>"


def rich(*items):
    return f"<c:tx><c:rich>{paragraphs(*items)}</c:rich></c:tx>"


def chart(*plotted, kind="bar", title="", axes="", space=""):
    plot = f"<c:plotArea><c:{kind}Chart>{''.join(plotted)}</c:{kind}Chart>{axes}</c:plotArea>"
    return root("c:chartSpace", f"{space}<c:chart><c:title>{title}</c:title>{plot}</c:chart>")


def diagram(texts, connections):
    """`texts` maps ids to text, and a connection is (parent, child, order), with any further attributes."""
    nodes = "".join(f'<dgm:pt modelId="{id}"><dgm:t>{paragraphs(text)}</dgm:t></dgm:pt>' for id, text in texts.items())
    links = "".join(
        f'<dgm:cxn srcId="{parent}" destId="{child}" srcOrd="{order}" {"".join(more)}/>'
        for parent, child, order, *more in connections
    )
    return root(
        "dgm:dataModel",
        f'<dgm:ptLst>{nodes}<dgm:pt modelId="root" type="doc"/></dgm:ptLst><dgm:cxnLst>{links}</dgm:cxnLst>',
    )
