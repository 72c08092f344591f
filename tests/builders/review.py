"""Accepts or rejects tracked changes as an editor would, and tells what a Word file then shows."""

import io
import re
import zipfile

from lxml import etree

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_CHANGES = [W + name for name in ("ins", "del", "rPrChange", "tcPrChange")]


def stories(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = sorted(n for n in archive.namelist() if re.fullmatch(r"word/(document|header|foot|endnotes)\w*.xml", n))
        return [etree.fromstring(archive.read(name)) for name in names]


def revision_ids(data):
    return [id for root in stories(data) for change in root.iter(*_CHANGES) if (id := change.get(W + "id"))]


def reviewed(data, keep):
    """What the file shows once our changes are accepted (`keep` is "ins") or rejected ("del")."""
    shown = []
    for root in stories(data):
        for change in [c for c in root.iter(*_CHANGES) if c.get(W + "author") == "unabridged"]:
            _resolve(change, keep)
        shown += _shown(root)
    return shown


def _resolve(change, keep):
    parent, stays = change.getparent(), change.tag == W + keep
    if change.tag == W + "tcPrChange" and keep == "del":
        parent[:] = list(change[0])
    elif len(change) and stays:
        assert not change.findall(f"{W}r/{W}{'t' if keep == 'del' else 'delText'}")
        for run in list(change):
            change.addprevious(run)
        parent.remove(change)
    elif stays or len(change):
        parent.remove(change)
    elif parent.tag == W + "trPr":
        parent.getparent().getparent().remove(parent.getparent())
    elif (paragraph := parent.getparent().getparent()).getnext() is not None:  # without its mark, it joins the next
        paragraph.set("joins", "yes")
        parent.remove(change)
    else:
        assert next(paragraph.iterancestors(W + "tr")).find(f"{W}trPr/{change.tag}") is not None


def _shown(root):
    """The rows, cells and paragraph ends, and each character with its formatting and what it lies in."""
    for event, node in etree.iterwalk(root, ("start", "end")):
        name = etree.QName(node).localname if isinstance(node.tag, str) else ""
        if event == "end":
            yield from [name] * (name in ("tr", "tc") or (name == "p" and not node.get("joins")))
        elif name in ("shd", "bookmarkStart", "bookmarkEnd", "fldChar") and node.getparent().tag != W + "rPr":
            yield from [(name, *node.attrib.values())] * (next(node.iterancestors(*_CHANGES[2:], W + "pPr"), 0) == 0)
        elif name in ("t", "delText", "br", "tab") and (run := node.getparent()).tag == W + "r":
            style = [(one.tag, *one.attrib.values()) for one in run.findall(W + "rPr/*") if one.tag not in _CHANGES]
            holders = [one.tag for one in run.iterancestors(W + "hyperlink", W + "sdt", W + "fldSimple", W + "del")]
            yield from ((sign, style, holders) for sign in {"br": "\n", "tab": "\t"}.get(name, node.text or ""))


def reviewed_page(page, keep):
    """The page once its changes are accepted (`keep` is "ins") or rejected ("del")."""
    drop = "del" if keep == "ins" else "ins"
    page = re.sub(rf'\s*<(tr|p) data-tracked="{drop}".*?</\1>|<{drop}>.*?</{drop}>', "", page, flags=re.DOTALL)
    return re.sub(rf' data-tracked="{keep}"|</?{keep}>', "", page)
