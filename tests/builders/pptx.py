"""Presentations, in memory. Places are in points."""

import unabridged

from builders.drawing import paragraphs, root
from builders.package import package

MAIN = "application/vnd.openxmlformats-officedocument.presentationml.presentation.main+xml"
POINT = 12700


def transform(at, tag="a:xfrm"):
    if at is None:
        return ""
    x, y, width, height = (value * POINT for value in at)
    return f'<{tag}><a:off x="{x}" y="{y}"/><a:ext cx="{width}" cy="{height}"/></{tag}>'


def identity(tag, attributes="", click="", properties="", id=2):
    return f'<p:{tag}><p:cNvPr id="{id}" {attributes}>{click}</p:cNvPr><p:nvPr>{properties}</p:nvPr></p:{tag}>'


def shape(*texts, kind=None, index=None, at=None, style="", attributes="", click="", fill="", id=2):
    """A text box, or with `kind` or `index` a placeholder."""
    marks = (f'type="{kind}" ' if kind else "") + (f'idx="{index}"' if index else "")
    names = identity("nvSpPr", attributes, click, marks and f"<p:ph {marks}/>", id)
    body = f"<p:txBody><a:lstStyle>{style}</a:lstStyle>{paragraphs(*texts)}</p:txBody>"
    return f"<p:sp>{names}<p:spPr>{transform(at)}{fill}</p:spPr>{body}</p:sp>"


def title(*texts):
    return shape(*texts, kind="title")


def group(*shapes, at=None, attributes=""):
    return (
        f"<p:grpSp>{identity('nvGrpSpPr', attributes)}<p:grpSpPr>{transform(at)}</p:grpSpPr>{''.join(shapes)}</p:grpSp>"
    )


def frame(content, attributes=""):
    graphic = f"<a:graphic><a:graphicData>{content}</a:graphicData></a:graphic>"
    return f"<p:graphicFrame>{identity('nvGraphicFramePr', attributes)}{graphic}</p:graphicFrame>"


def picture(link, alt="", media="", click="", at=None):
    names = identity("nvPicPr", f'descr="{alt}"', click, media)
    return f'<p:pic>{names}<p:blipFill><a:blip r:embed="{link}"/></p:blipFill><p:spPr>{transform(at)}</p:spPr></p:pic>'


def page(*shapes, tag="p:sld", attributes="", common="", after=""):
    """A slide, or by its `tag` a notes page, layout or master."""
    return root(tag, f"<p:cSld>{common}<p:spTree>{''.join(shapes)}</p:spTree></p:cSld>{after}", attributes)


def deck(*slides, layout=None, master=None, parts=None, links=None, order=None, attributes="", more="", type=MAIN):
    """All parts lie in ppt/, and are named without it. A slide is a page, its shapes, or None for a missing part."""
    names = [f"slide{number}.xml" for number in range(1, len(slides) + 1)]
    pages = {
        name: s if s.startswith("<p:sld ") else page(s) for name, s in zip(names, slides, strict=True) if s is not None
    }
    listed = "".join(f'<p:sldId id="{255 + n}" r:id="s{n}"/>' for n in order or range(1, len(slides) + 1))
    content = f'<p:sldIdLst>{listed}</p:sldIdLst><p:sldSz cx="{960 * POINT}" cy="{540 * POINT}"/>{more}'
    members = {
        "presentation.xml": root("p:presentation", content, attributes),
        "layout.xml": layout or page(tag="p:sldLayout"),
        "master.xml": master or page(tag="p:sldMaster"),
        **pages,
        **(parts or {}),
    }
    found = {
        "presentation.xml": {f"s{number}": ("slide", name) for number, name in enumerate(names, 1)},
        "layout.xml": {"master": ("slideMaster", "master.xml")},
        **{name: {"layout": ("slideLayout", "layout.xml")} for name in names},
    }
    for part, own in (links or {}).items():
        found[part] = {**found.get(part, {}), **own}
    return package(
        "ppt/presentation.xml",
        type,
        {f"ppt/{name}": content for name, content in members.items()},
        {f"ppt/{name}": own for name, own in found.items()},
    )


def whole(data, **view):
    """The Markdown of a deck that must be read whole, with each part's estimate equal to its yield."""
    document = unabridged.extract(data)
    assert document.coverage.status == "complete"
    for line in document.coverage.parts:
        set_aside = sum(omission.count for omission in line.omissions if omission.unit == "characters")
        assert line.estimate.characters == line.extracted.characters + set_aside
        assert line.estimate.cells == line.extracted.cells
    return document.markdown(**view)


def one_slide(*shapes, links=None, **options):
    """The same for a deck of one slide, without its marker. `links` are those of the slide."""
    return whole(deck("".join(shapes), links={"slide1.xml": links or {}}, **options)).removeprefix(
        "<!-- slide1 -->\n\n"
    )


def losses(document):
    return [(o.subject, o.reason, o.address) for o in document.coverage.omissions if o.reason != "policy"]
