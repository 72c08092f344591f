from builders.docx import inserted, p, r, read, style


def test_headings_go_by_name_inheritance_and_outline_level():
    styles = (
        style("berschrift2", "heading 2")
        + style("Clause", based_on="berschrift2")
        + style("Annex", paragraph='<w:outlineLvl w:val="2"/>')
        + style("Contents", based_on="berschrift2", paragraph='<w:outlineLvl w:val="9"/>')
    )
    body = "".join(p(name, style=name) for name in ("berschrift2", "Clause", "Annex", "Contents"))
    body += p("Direct", properties='<w:outlineLvl w:val="0"/>')
    assert read(body, styles=styles) == "## berschrift2\n\n## Clause\n\n### Annex\n\nContents\n\n# Direct\n"


def test_the_title_is_a_heading_and_its_subtitle_is_not():
    styles = style("Title", run="<w:i/>") + style("Subtitle", based_on="Title", run='<w:i w:val="0"/>')
    assert read(p("Report", style="Title") + p("2024", style="Subtitle"), styles=styles) == "# Report\n\n2024\n"


def test_a_built_in_style_needs_no_definition():
    assert read(p("Scope", style="Heading1")) == "# Scope\n"


def test_properties_are_found_after_a_bookmark():
    body = f'<w:p><w:bookmarkStart/><w:pPr><w:pStyle w:val="Heading1"/></w:pPr>{r("Scope")}</w:p>'
    assert read(body) == "# Scope\n"


def test_styles_based_on_each_other_end():
    styles = style("A", based_on="B") + style("B", based_on="A", run="<w:b/>")
    assert read(p("Loop", style="A"), styles=styles) == "**Loop**\n"


def test_neighbouring_quote_paragraphs_are_one_quotation():
    body = p("One", style="Quote") + p("Two", style="Quote") + p("After")
    assert read(body, styles=style("Quote", run="<w:i/>")) == "> One\n>\n> Two\n\nAfter\n"


def test_neighbouring_code_paragraphs_are_one_block():
    body = p("if a:", style="Src") + p(style="Src") + p("    b()", style="Src") + p(style="Src")
    assert read(body, styles=style("Src", "Source Code")) == "```\nif a:\n\n    b()\n```\n"


def test_code_keeps_its_pending_change():
    assert read(p("a = ", inserted("1"), style="Code")) == "`a = 1` [change pending]\n"


def test_a_code_character_style_is_a_code_span_and_a_postal_code_is_not():
    body = p("Run ", r("make", '<w:rStyle w:val="VerbatimChar"/>')) + p("AB1", style="PostalCode")
    assert read(body) == "Run `make`\n\nAB1\n"


def test_a_code_style_under_a_font_for_prose_is_prose():
    news = r("News", '<w:rFonts w:ascii="Times New Roman"/><w:b/>')
    body = p(news, style="HTMLPreformatted") + p(r("a()", '<w:rFonts w:ascii="Consolas"/>'), style="HTMLPreformatted")
    assert read(body) == "**News**\n\n```\na()\n```\n"


def test_styles_on_both_sides_of_the_latent_ones_are_found():
    latent = '<w:latentStyles w:count="1">' + '<w:lsdException w:name="heading 1"/>' * 400 + "</w:latentStyles>"
    styles = style("One", "heading 1") + latent + style("Two", "heading 2")
    assert read(p("A", style="One") + p("B", style="Two"), styles=styles) == "# A\n\n## B\n"
