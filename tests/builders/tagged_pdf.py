"""Tagged PDFs of one page. An element is a tuple of its type and its children; a child may be page content."""

from builders.pdf import Pdf


def tagged_pdf(*elements, untagged=""):
    """A type may be followed by entries of its element, as in "TH/A<</O/Table/ColSpan 2>>"."""
    file = Pdf()
    root = file.add("")
    contents, owners = [], []

    def add(element, parent):
        kind, *children = element
        own, kids = file.add(""), []
        for child in children:
            if isinstance(child, tuple):
                kids.append(add(child, own))
            else:
                kids.append(str(len(owners)))
                contents.append(f"/Span<</MCID {len(owners)}>>BDC {child} EMC ")
                owners.append(own)
        bodies[own] = f"<</Type/StructElem/S/{kind}/P {parent}/Pg PAGE/K[{' '.join(kids)}]>>"
        return own

    bodies = {}
    top = add(("Document", *elements), root)
    bodies[root] = f"<</Type/StructTreeRoot/K[{top}]/ParentTree<</Nums[0[{' '.join(owners)}]]>>>>"
    file.page("".join(contents) + untagged, "/StructParents 0")
    for reference, body in bodies.items():
        file.objects[int(reference.split()[0]) - 1] = body.replace("PAGE", file.pages[0]).encode()
    return file.build(f"/MarkInfo<</Marked true>>/StructTreeRoot {root}")
