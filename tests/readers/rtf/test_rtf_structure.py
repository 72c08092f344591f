import struct

import unabridged
from unabridged.model import Figure

from builders.package import png
from builders.rtf import markdown, row, rtf

STYLES = (
    r"{\stylesheet{Normal;}{\s1\b heading 1;}{\s2\sbasedon1 Mine;}{\s3\i Quote;}{\s4\f5 Source Code;}"
    r"{\*\cs5\f5 Verbatim Char;}{\s6\sbasedon6 Loop;}}"
)
LISTS = (
    r"{\*\listtable{\list{\listlevel\levelnfc0\levelstartat4{\leveltext\'02\'00.;}}"
    r"{\listlevel\levelnfc4\levelstartat1{\leveltext\'04\'00(\'01);}}"
    r"{\listlevel\levelnfc23{\leveltext\'01\u-3913 ?;}}\listid7}}"
    r"{\*\listoverridetable{\listoverride\listid7\ls1}"
    r"{\listoverride\listid7{\lfolevel\listoverridestartat\levelstartat1}\ls2}}"
)


def test_styles():
    body = (
        r"\pard\s1\b Top\par\pard\plain\s2 Based\par\pard\outlinelevel2 Level\par\pard\s3\i Said\par"
        r"\pard\plain\s4\f5 a = 1\par b = 2\par\pard\plain\s6 Call {\cs5\f5 f}\par"
    )
    assert markdown(STYLES + body) == "# Top\n\n# Based\n\n### Level\n\n> Said\n\n```\na = 1\nb = 2\n```\n\nCall `f`\n"


def test_labels_come_from_the_list_table():
    body = r"\pard\ls1 a\par\ilvl1 b\par\ilvl2 c\par\ilvl0 d\par\pard\ls2 e\par"
    assert markdown(LISTS + body) == "4. a\n   - 4(a) b\n     - c\n5. d\n1. e\n"


def test_a_list_may_have_any_of_words_number_formats():
    assert markdown(LISTS.replace("levelnfc0", "levelnfc27") + r"\pard\ls1 a\par") == "- ⑷. a\n"


def test_a_stored_label_is_the_one_shown():
    assert markdown(LISTS + r"{\listtext 9.\tab}\pard\ls1 a\par") == "9. a\n"


def test_a_deleted_item_takes_no_number():
    assert markdown(LISTS + r"\ls1 a\par{\deleted b\par}c\par") == "4. a\n\n[change pending]\n\n5. c\n"


def test_wordpad_lists():
    bullets = r"\pard{\pntext\f3\'b7\tab}{\*\pn\pnlvlblt{\pntxtb\'b7}}\li720 a\par{\pntext\f3\'b7\tab}b\par"
    numbers = r"\pard{\*\pn\pnlvlbody\pnstart2\pndec{\pntxta.}}\li720 c\par d\par"
    expected = "- a\n- b\n\nand\n\n2. c\n3. d\n\nand\n\n2. c\n3. d\n"
    assert markdown(rf"{bullets}\pard and\par{numbers}\pard and\par{numbers}") == expected


def test_edges_give_the_columns():
    body = row("wide", "c", edges=r"\cellx2010\cellx3000") + row("a", "b", "c")
    body += row("late", "c", edges=r"\cellx2000\cellx3000", start=r"\trleft1000")
    assert markdown(body) == "| wide |  | c |\n| --- | --- | --- |\n| a | b | c |\n|  | late | c |\n"


def test_merged_cells_and_header_rows():
    body = row("a", "", "b", edges=r"\clmgf\cellx1000\clmrg\cellx2000\clvmgf\cellx3000", start=r"\trhdr")
    body += row("c", "d", "", edges=r"\cellx1000\cellx2000\clvmrg\cellx3000")
    [table] = unabridged.extract(rtf(body)).parts[0].blocks()
    assert table.header_rows == 1
    assert [(cell.row_span, cell.column_span) for cell in table.rows[0]] == [(1, 2), (2, 1)]


def test_a_nested_table_stays_in_its_cell():
    inner = (
        r"\pard\intbl\itap2 x\nestcell y\nestcell{\*\nesttableprops\trowd\cellx300\cellx600\nestrow}"
        r"{\nonesttables\par}\pard\intbl "
    )
    body = row("a", inner, "", edges=r"\cellx1000\cellx2000") + row("b", "c") + r"\pard after"
    assert markdown(body) == "| a | x \\| y |\n| --- | --- |\n| b | c |\n\nafter\n"


def test_notes_and_comments():
    body = (
        r"a{\super\chftn{\footnote\ftnalt\pard\plain\chftn End}}b{\super\chftn{\*\footnote\chftn Foot}}"
        r"{\v{\*\atnid A}{\*\atnauthor Ann}\chatn{\*\annotation{\*\atnref 5}Why?}}"
        r"{\*\atnid B}{\*\annotation{\*\atnparent -1}So.}{\*\annotation{\*\atnparent 5}Yes.}"
    )
    assert [part.name for part in unabridged.extract(rtf(body)).parts] == ["body", "notes", "comments"]
    assert markdown(body) == (
        "a[^e1]b[^1][^c1][^c2][^c3]\n\n[^1]: Foot\n\n[^e1]: Endnote: End\n\n"
        "[^c1]: Comment by Ann: Why?\n\n[^c2]: Reply to c1 by B: So.\n\n[^c3]: Reply to c1: Yes.\n"
    )


def test_a_repeated_header_stands_once():
    body = r"{\footer Foot\par}{\headerf First\par}{\header Head\par}a\sect{\header Head\par}b"
    assert markdown(body) == "a\n\nb\n\n> **Header:** Head\n\n> **First-page header:** First\n\n> **Footer:** Foot\n"


def test_a_text_box_stands_once_after_its_paragraph():
    shape = r"{\shp{\*\shpinst{\sp{\sn fLine}{\sv 0}}{\shptxt Box\par}}{\shprslt{\*\do{\dptxbxtext Box\par}}}}"
    art = r"{\shp{\*\shpinst{\sp{\sn gtextUNICODE}{\sv Sale}}}}"
    expected = "ab\n\n> **Text box:** Box\n\n> **WordArt:** Sale\n"
    assert markdown(rf"a{{\shpgrp{{\*\shpinst{shape}{art}}}}}b\par") == expected


def test_a_picture_stands_once_with_its_bytes():
    picture = r"{\pict{\*\picprop{\sp{\sn wzDescription}{\sv Logo}}}\pngblip\picw1 " + png().hex("\n", 20) + "}"
    body = rf"{{\*\shppict{picture}}}{{\nonshppict{{\pict\wmetafile8 00}}}}\par{{\pict\jpegblip\bin2 }}{{}}"
    figures = [block for block in unabridged.extract(rtf(body)).parts[0].blocks() if isinstance(block, Figure)]
    assert [(f.alt, f.media_type, f.read()) for f in figures] == [
        ("Logo", "image/png", png()),
        ("", "image/jpeg", b"}{"),
    ]


def test_an_embedded_object_is_read_as_an_attachment():
    fields = (b"Word.RTF\0", b"", b"", rtf("Inner"))
    data = struct.pack("<II", 0x501, 2) + b"".join(struct.pack("<I", len(field)) + field for field in fields)
    body = r"Outer{\object\objemb{\*\objclass Word.RTF}{\*\objdata " + data.hex() + "}}"
    assert markdown(body) == "Outer\n\n[attached file: object1]\n\n<!-- object1 -->\n\nInner\n"
    cut = unabridged.extract(rtf(body.replace(data.hex(), data.hex()[:-4])))
    assert [omission.subject for omission in cut.coverage.omissions] == ["embedded object"]


def test_an_object_in_a_form_of_its_own_is_named_by_its_program():
    fields = (b"MSDraw\0", b"", b"", b"\x08\0U\x0f)\x0c\x01\0\t")
    data = struct.pack("<II", 0x501, 2) + b"".join(struct.pack("<I", len(field)) + field for field in fields)
    (omission,) = unabridged.extract(rtf(r"See{\object{\*\objdata " + data.hex() + "}}")).coverage.omissions
    assert (omission.subject, omission.cause) == ("embedded object", "it belongs to MSDraw")
