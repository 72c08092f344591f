import pytest

import unabridged
from unabridged.readers.rtf.destinations import DESTINATIONS

from builders.rtf import markdown, row, rtf


def test_a_file_cut_short_gives_its_start_and_says_so():
    document = unabridged.extract(rtf(r"One\par " + row("a", "b") + row("c", "lost"))[:-16])
    assert document.markdown() == (
        "One\n\n| a | b |\n| --- | --- |\n| c |  |\n\n"
        "[not read: end of the document: the file is cut short; get an intact copy of the file]\n"
    )
    assert document.coverage.status == "shallow"


def test_a_stray_brace_does_not_end_the_document():
    assert markdown(r"One}\par Two}}\par Three") == "One\n\nTwo\n\nThree\n"


def test_a_font_table_left_open_does_not_swallow_the_text():
    document = unabridged.extract(rb"{\rtf1{\fonttbl{\f0 Arial;}\pard Text\par}")
    assert document.markdown().startswith("Text\n\n[not read: ")
    assert document.coverage.status == "partial"


def test_padding_after_the_end_is_no_text():
    document = unabridged.extract(rtf("Text") + b"\0\0junk")
    assert document.markdown() == "Text\n"
    assert document.coverage.notices == ["6 bytes follow the document's closing brace, and are no part of it"]


def test_groups_nest_without_limit():
    assert markdown("{" * 50_000 + "deep" + "}" * 50_000) == "deep\n"


def test_deep_tables_in_deep_boxes_are_flattened():
    body = r"{\shptxt\trhdr\intbl\itap99 a\nestcell " * 29 + r"\nestcell}" * 29
    assert markdown(body).count("a") == 29


def test_a_field_without_an_instruction_does_not_take_that_of_a_field_in_it():
    link = r'{\field{\*\fldinst HYPERLINK "https://example.org/"}{\fldrslt terms}}'
    assert markdown(r"{\field{\fldrslt See the " + link + "}}") == "See the [terms](https://example.org/)\n"


def test_fields_past_the_limit_are_refused():
    with pytest.raises(unabridged.LimitError, match="nests fields"):
        unabridged.extract(rtf(r"{\field " * 100 + "}" * 100))


def test_the_census_sees_text_boxes_that_the_reader_drops(monkeypatch):
    monkeypatch.delitem(DESTINATIONS, "shpinst")
    coverage = unabridged.extract(rtf(r"Text{\shp{\*\shpinst{\shptxt Box}}}")).coverage
    assert (coverage.status, coverage.unexplained.characters) == ("shallow", 3)


def test_the_census_sees_paragraphs_in_a_group_that_no_reader_knows():
    assert unabridged.extract(rtf(r"Text{\*\sidebar Aside\par}")).coverage.unexplained.characters == 5
