import pytest

import unabridged

MATHJAX = '<script src="mathjax/tex-chtml.js"></script>'
DOLLARS = "<script>MathJax = {tex: {inlineMath: [['$', '$']]}};</script>"


def extracted(body, head=""):
    return unabridged.extract(f"<!DOCTYPE html><html><head>{head}</head><body>{body}</body></html>".encode())


def read(body, head=""):
    document = extracted(body, head)
    assert document.coverage.status == "complete"
    return document.markdown().strip()


@pytest.mark.parametrize(
    ("body", "markdown"),
    [
        (r"The depth \(d\) falls.", "The depth $d$ falls."),
        (r"So \[ a * b * c \] holds.", "So\n\n$$a * b * c$$\n\nholds."),
        ("$$ a &lt; b % of the two\n + 5\\% $$", r"$$a < b + 5\%$$"),
        (r"\begin{align} a &amp;= 1 \\<br> b &amp;= 2 \end{align}", r"$$\begin{align} a &= 1 \\ b &= 2 \end{align}$$"),
        (r"A berth<br>costs \$5, or \(p\).", "A berth  \ncosts \\$5, or $p$."),
        (r"Type <code>\(d\)</code>.", r"Type `\(d\)`."),
    ],
)
def test_tex_that_is_left_for_mathjax_is_kept(body, markdown):
    assert read(f"<p>{body}</p>", MATHJAX) == markdown


def formulas(body, head=""):
    blocks = list(extracted(f"<p>{body}</p>", head).parts[0].blocks())
    displayed = [block.latex for block in blocks if hasattr(block, "latex")]
    return displayed + [span.value for block in blocks for span in block.spans if span.mark == "math"]


def test_single_dollars_count_only_where_the_page_names_them():
    assert formulas("Let $R$ be $2x + 1$.", DOLLARS) == ["R", "2x + 1"]
    assert formulas("Let $R$ be $2x + 1$.", MATHJAX) == []


@pytest.mark.parametrize(
    "prices",
    ["From $5 to $10.", "Only $5-$10.", "US$ 5 or US$ 6", "Pay 5$ now or 6$ later.", "Price: $$ - $$$", "$4.2m, $3m"],
)
def test_prices_are_no_formula(prices):
    assert formulas(prices, DOLLARS) == []


def test_a_formula_is_found_after_a_price():
    assert formulas("It costs $5 for each $n$.", DOLLARS) == ["n"]


def test_without_a_typesetter_only_plain_tex_counts():
    assert formulas(r"Escape \(a group\), and get \(\frac{a}{b}\).") == [r"\frac{a}{b}"]
    assert formulas(r'<span class="math inline">\(x\)</span>') == ["x"]


def span(classes, *content, style=""):
    return f'<span class="{classes}" style="{style}">{"".join(content)}</span>'


def stack(classes, *rows):
    """Each row is its rise in ems, and its content."""
    strut = span("pstrut", style="height:3em;")
    placed = [span("", strut, content, style=f"top:{-3 - rise}em;") for rise, content in rows]
    return span(classes, span("vlist-t", span("vlist-r", span("vlist", *placed), span("vlist-s", "\u200b"))))


def sign(text, classes="mord"):
    return span(classes, text)


def small(text):
    return span("sizing", sign(text))


def katex(*content):
    return f'<span class="katex"><span class="katex-html" aria-hidden="true">{"".join(content)}</span></span>'


SQUARED = span("mord", sign("d"), stack("msupsub", (0.4, small("2"))))
DRAWING = '<svg viewBox="0 0 875 4800"><path d="M1 1"/></svg>'
COLUMNS = [stack("col-align-c", (0.6, sign(top)), (-0.6, sign(low))) for top, low in ("13", "24")]
KATEX = {
    r"\frac{d^{2}}{7}": stack("mfrac", (-0.7, sign("7")), (0.2, span("frac-line")), (0.7, SQUARED)),
    r"x_{i}": span("mord", sign("x"), stack("msupsub", (-0.15, small("i")))),
    r"\sum_{i}^{n}": stack("mop op-limits", (-1.1, small("i")), (0, sign("∑", "mop")), (1.3, small("n"))),
    r"\sqrt{y}": stack("mord sqrt", (0, sign("y")), (-0.2, DRAWING)),
    r"\hat{x}": stack("mord katex-accent", (0, sign("x")), (0, span("accent-body", sign("^")))),
    r"\sin\mathbb{R}": sign("sin", "mop") + sign("R", "mord mathbb"),
    r"a\neq b": sign("a") + sign("\ue020") + sign("=", "mrel") + sign("b"),
    r"(\begin{matrix} 1 & 2 \\ 3 & 4 \end{matrix})": span("mopen", stack("delimsizing mult", (0, DRAWING)))
    + span("mtable", *COLUMNS)
    + span("mclose", stack("delimsizing mult", (0, DRAWING))),
}


@pytest.mark.parametrize("latex", KATEX)
def test_katex_without_mathml_gives_latex(latex):
    assert read(f"<p>So {katex(KATEX[latex])} holds.</p>") == f"So ${latex}$ holds."
    assert read(span("katex-display", katex(KATEX[latex]))) == f"$${latex}$$"


def test_a_source_that_the_page_keeps_comes_first():
    assert read(f'<p>So <span data-math="d^2">{katex(SQUARED)}</span>.</p>') == "So $d^2$."
    container = '<mjx-container display="true"><mjx-math data-latex="e^x"></mjx-math></mjx-container>'
    assert read(f"<p>So</p>{container}") == "So\n\n$$e^x$$"


def test_a_drawing_of_unknown_meaning_leaves_the_characters_in_doubt():
    document = extracted(f"<p>So {katex(stack('mord', (0, sign('y')), (0, DRAWING)))}.</p>")
    assert [doubt.code for doubt in document.coverage.doubts] == ["formula"]
    assert document.markdown().endswith("\nSo y.\n")


def test_a_formula_that_is_only_drawn_is_named():
    document = extracted('<p>So <mjx-container><svg><path d="M1 1"/></svg></mjx-container> holds.</p>')
    assert [omission.subject for omission in document.coverage.omissions] == ["formula"]
    assert document.coverage.status == "partial"
