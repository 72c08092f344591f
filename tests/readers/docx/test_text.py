import pytest

import unabridged

from builders.docx import alternatives, docx, losses, p, r, read, run_of, sdt, style


def test_one_paragraph():
    assert read(p("Text.")) == "Text.\n"


def test_empty_paragraphs_give_nothing():
    assert read(p("One") + p() + p("  ") + p("Two")) == "One\n\nTwo\n"


def test_emphasis_spans_the_runs_that_share_it():
    body = p(r("bo", "<w:b/>"), r("ld", "<w:b/>"), " x", r("2", '<w:vertAlign w:val="superscript"/>'))
    assert read(body + p(r("not", '<w:b w:val="0"/>'), " ", r("gone", "<w:dstrike/>"))) == (
        "**bold** x<sup>2</sup>\n\nnot ~~gone~~\n"
    )


@pytest.mark.parametrize("wrap", [sdt, "<w:smartTag>{}</w:smartTag>".format, "<x:new>{}</x:new>".format])
def test_wrapped_runs_read_as_bare_ones(wrap):
    runs = r("Pay ") + r("within ", "<w:b/>") + r("3", "<w:b/><w:i/>") + r("0", "<w:i/>") + r(" days", "<w:b/>")
    bare, wrapped = (list(unabridged.extract(docx(p(inside))).parts[0].blocks()) for inside in (runs, wrap(runs)))
    assert bare == wrapped
    assert bare[0].text == "Pay within 30 days"


def test_breaks_tabs_and_hyphens():
    run = "<w:t>2</w:t><w:noBreakHyphen/><w:t>6 ho</w:t><w:softHyphen/><w:t>urs</w:t><w:cr/><w:t>a</w:t><w:tab/>"
    assert read(p(run_of(run), "b")) == "2-6 hours  \na\tb\n"


def test_a_line_end_in_stored_text_is_a_space():
    assert read(p("one\ntwo")) == "one two\n"


def test_symbols_become_unicode():
    sign = run_of('<w:sym w:font="Symbol" w:char="F0B1"/>')
    greek, face = r("m", '<w:rFonts w:ascii="Symbol"/>'), r("J", '<w:rFonts w:ascii="Wingdings"/>')
    assert read(p("5 ", sign, " 1 ", greek, "m ", face, " ok")) == "5 ± 1 μm ☺ ok\n"


def test_an_unknown_symbol_is_kept_and_reported():
    document = unabridged.extract(docx(p("Sign ", run_of('<w:sym w:font="House Icons" w:char="F041"/>'))))
    assert document.markdown() == "Sign \uf041\n"
    assert losses(document) == [("symbol", "degraded", 1)]


def test_an_emoji_stored_twice_stands_once():
    emoji = alternatives('<w16se:symEx w16se:font="Segoe UI Emoji" w16se:char="1F60A"/>', "<w:t>😊</w:t>")
    assert read(p("Hi ", run_of(emoji))) == "Hi 😊\n"


def test_ruby_keeps_its_base():
    ruby = f"<w:ruby><w:rt>{r('とうきょう')}</w:rt><w:rubyBase>{r('東京')}</w:rubyBase></w:ruby>"
    assert read(p(run_of(ruby))) == "東京\n"


def test_hidden_text_is_labelled_also_through_styles():
    styles = style("Secret", run="<w:vanish/>") + style("Aside", based_on="Secret")
    body = p("Price ", r("cost", "<w:vanish/>")) + p("Draft", style="Aside") + p(r("Key", '<w:rStyle w:val="Aside"/>'))
    assert read(body, styles=styles) == "Price [hidden: cost]\n\n[hidden: Draft]\n\n[hidden: Key]\n"


def test_a_character_style_turns_over_the_italics_of_its_paragraph():
    body = p("See ", r("Emma", '<w:rStyle w:val="Slant"/>'), style="Slant")
    assert read(body, styles=style("Slant", run="<w:i/>")) == "*See* Emma\n"


def test_a_drop_cap_joins_its_word():
    assert read(p("O", properties='<w:framePr w:dropCap="drop"/>') + p("nce upon a time")) == "Once upon a time\n"


def test_links_lead_outside_the_document_only():
    outside = f'<w:hyperlink r:id="site" w:anchor="fees">{r("fees")}</w:hyperlink>'
    inside = f'<w:hyperlink w:anchor="_Toc1">{r("above")}</w:hyperlink>'
    links = {"site": ("hyperlink", "https://example.org/")}
    assert read(p(outside, " ", inside), links=links) == "[fees](https://example.org/#fees) above\n"


def test_equations_are_latex():
    power = (
        "<m:oMath><m:sSup><m:e><m:r><m:t>x</m:t></m:r></m:e><m:sup><m:r><m:t>2</m:t></m:r></m:sup></m:sSup></m:oMath>"
    )
    body = p("Let ", power, " be") + p(f"<m:oMathPara>{power}{power}</m:oMathPara>")
    assert read(body) == "Let $x^{2}$ be\n\n$$x^{2}$$\n\n$$x^{2}$$\n"


def test_content_in_the_wrong_place_is_read():
    body = r("Stray run") + f"<x:wrapper>{p('Wrapped')}</x:wrapper>" + p("Outer", p("inner"))
    assert read(body) == "Stray run\n\nWrapped\n\nOuter  \ninner\n"


def test_text_in_an_unknown_element_is_read():
    document = unabridged.extract(docx(p("A ", "<x:word>new</x:word>") + "<x:block>kind</x:block>"))
    assert document.markdown() == "A new\n\nkind\n"


def test_entities_literal_sections_and_comments_are_counted_as_they_read():
    body = p(run_of("<w:t>R&amp;D caf&#233; </w:t><w:t><![CDATA[and co]]></w:t>")) + f"<!-- {p('Old')} -->"
    assert read(body) == "R&D café and co\n"
