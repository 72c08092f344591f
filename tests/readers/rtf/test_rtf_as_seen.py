"""Numbers that the file does not store, and text that can't be seen."""

import pytest

import unabridged

from builders.rtf import markdown, row, rtf

COLORS = r"{\colortbl;\red255\green255\blue255;\red0\green0\blue128;\red0\green0\blue0;}"


def field(instruction):
    return r"{\field{\*\fldinst " + instruction.replace("\\", "\\\\") + r"}{\fldrslt}}"


def shape(content, settings=""):
    return r"{\shp{\*\shpinst" + settings + r"{\shptxt " + content + r"\par}}}"


def test_captions_and_references_to_them():
    caption = r"{\*\bkmkstart b}Table " + field(r"SEQ T \* ROMAN") + r"{\*\bkmkend b}. Depths\par "
    body = "See " + field("REF b") + r"\par Table " + field("SEQ T") + r"\par " + caption + "No " + field("AUTONUM")
    assert markdown(body) == "See Table II\n\nTable 1\n\nTable II. Depths\n\nNo 1.\n"


def test_words_are_in_the_language_of_their_paragraph():
    assert markdown(r"\pard\lang3082{\*\pn\pnlvlbody\pnordt{\pntxta :}}x\par") == "- Primero: x\n"


def test_a_bullet_that_is_a_check_box():
    lists = r"{\*\listtable{\list{\listlevel\levelnfc23{\leveltext\'01\u-3842 ?;}\f4}\listid1}}"
    assert markdown(lists + r"{\*\listoverridetable{\listoverride\listid1\ls1}}\ls1 x\par") == "- ☑ x\n"


def test_a_check_box_without_a_state_is_a_gap():
    document = unabridged.extract(rtf(field("FORMCHECKBOX") + " Yes"))
    assert [omission.subject for omission in document.coverage.omissions] == ["check box"]


def test_the_marks_of_notes():
    note = r"{\footnote{\chftn}Note}"
    body = rf"\ftnnauc\ftnstart3\ftnrestart a{note}\sect\sectd\sftnnrlc b{note}"
    assert markdown(body).endswith("[^1]: Footnote C: Note\n\n[^2]: Footnote iii: Note\n")


@pytest.mark.parametrize(
    ("body", "shown"),
    [
        (r"a {\cf1 w}", "a [hidden: w]"),
        (r"a {\cf2\chcbpat2 w}", "a [hidden: w]"),
        (r"a {\highlight3 w}", "a [hidden: w]"),
        (r"{\cf1\highlight2 w}", "w"),
        (r"\cbpat2\cf1 w", "w"),
        (r"\cf1\outl w", "w"),
        (r"\fromhtml1 \cf1 w", "w"),
        (r"{\*\background{\shp{\*\shpinst{\sp{\sn fillColor}{\sv 128}}}}}\cf1 w", "w"),
        (r"{\shp{\*\shpinst\shpfblwtxt1}}\cf1 w", "w"),
        (r"{\shp{\*\shpinst\shpwr3}}\cf1 w", "w"),
        (shape(r"\cf1 w"), "> **Text box:** w"),
        (shape("w", r"{\sp{\sn fHidden}{\sv 1}}"), "> **Hidden shape:**\n>\n> > **Text box:** [hidden: w]"),
        (row(r"{\cf1 w}", edges=r"\clcbpat2\cellx900") + r"\pard{\cf1 x}", "w\n\n[hidden: x]"),
        (row(r"{\cf1 w}"), "[hidden: w]"),
        (r"{\up6 A whole line}", "A whole line"),
    ],
)
def test_what_can_be_seen(body, shown):
    assert markdown(COLORS + body) == shown + "\n"
