import pytest
from lxml import etree

from unabridged.readers.families.equations.omml import equation

from builders.drawing import alternatives, paragraph, root, run
from builders.pptx import one_slide, shape


def r(text, properties=""):
    return f"<m:r><m:rPr>{properties}</m:rPr><m:t>{text}</m:t></m:r>"


def m(name, settings=None, **arguments):
    properties = "".join(f'<m:{key} m:val="{value}"/>' for key, value in (settings or {}).items())
    items = [(key, item) for key, value in arguments.items() for item in (value if type(value) is list else [value])]
    content = "".join(f"<m:{key}>{item if item.startswith('<') else r(item)}</m:{key}>" for key, item in items)
    return f"<m:{name}><m:{name}Pr>{properties}</m:{name}Pr>{content}</m:{name}>"


def convert(markup):
    return equation(etree.fromstring(root("m:oMath", markup)))


PLAIN = '<m:sty m:val="p"/>'


@pytest.mark.parametrize(
    ("markup", "latex"),
    [
        (m("f", num="a", den="b"), r"\frac{a}{b}"),
        (m("f", {"type": "lin"}, num="a+1", den="b"), "(a+1)/b"),
        (m("f", {"type": "noBar"}, num="n", den="k"), r"\genfrac{}{}{0pt}{}{n}{k}"),
        (m("rad", deg="", e="x"), r"\sqrt{x}"),
        (m("rad", deg="3", e="x"), r"\sqrt[3]{x}"),
        (m("sSup", e="x", sup="2"), "x^{2}"),
        (m("sSub", e="ab", sub="i"), "{ab}_{i}"),
        (m("sSubSup", e="α", sub="i", sup="2"), r"\alpha_{i}^{2}"),
        (m("sSup", e=m("sSup", e="x", sup="2"), sup="3"), "{x^{2}}^{3}"),
        (m("sPre", sub="6", sup="14", e="C"), "{}_{6}^{14}C"),
        (m("nary", sub="0", sup="∞", e="x"), r"\int_{0}^{\infty} x"),
        (m("nary", {"chr": "∑"}, sub="i", sup="", e="i"), r"\sum_{i} i"),
        (m("d", e=["a", "b"]), r"\left(a|b\right)"),
        (m("d", {"begChr": "{", "endChr": ""}, e="a"), r"\left\{a\right."),
        (m("d", {"begChr": "⟨", "endChr": "⟩", "sepChr": ","}, e=["a", "b"]), r"\left\langle a,b\right\rangle"),
        (m("d", {"begChr": "⟦", "endChr": "⟧"}, e="a"), "⟦a⟧"),
        (m("func", fName=r("sin", PLAIN), e="x"), r"\sin{x}"),
        (m("func", fName=r("sgn", PLAIN), e="x"), r"\operatorname{sgn}{x}"),
        (m("func", fName=m("limLow", e=r("lim", PLAIN), lim="n→∞"), e="x"), r"\lim_{n\rightarrow\infty}{x}"),
        (m("limUpp", e="=", lim="?"), r"\overset{?}{=}"),
        (m("acc", e="x"), r"\hat{x}"),
        (m("acc", {"chr": "\u20d7"}, e="v"), r"\vec{v}"),
        (m("bar", e="x"), r"\underline{x}"),
        (m("bar", {"pos": "top"}, e="x"), r"\overline{x}"),
        (m("limLow", e=m("groupChr", e="a+b"), lim="n"), r"\underbrace{a+b}_{n}"),
        (m("groupChr", {"chr": "→", "vertJc": "bot"}, e="k"), r"\overset{k}{\rightarrow}"),
        (m("groupChr", {"chr": "→", "pos": "top", "vertJc": "bot"}, e="k"), r"\overset{\rightarrow}{k}"),
        (m("box", e="x"), "x"),
        (m("borderBox", e="x"), r"\boxed{x}"),
        (m("borderBox", {"strikeBLTR": "on"}, e="x"), r"\boxed{\cancel{x}}"),
        (m("phant", e="x"), "x"),
        (m("phant", {"show": "0"}, e="x"), r"\phantom{x}"),
        (m("m", mr=[f"<m:e>{r(1)}</m:e><m:e>{r(2)}</m:e>"] * 2), r"\begin{matrix} 1 & 2 \\ 1 & 2 \end{matrix}"),
        (m("eqArr", e=["x&amp;=1", "y&amp;=2"]), r"\begin{aligned} x&=1 \\ y&=2 \end{aligned}"),
        (r("πr") + r("≤") + r("x"), r"\pi r\leq x"),
        (r("5%&amp;{#}\\"), r"5\%\&\{\#\}\backslash"),
        (r("if a_1 ", "<m:nor/>"), r"\text{if a\_1 }"),
        (r("net income"), r"net\ income"),
        (r("kg", PLAIN), r"\mathrm{kg}"),
        (r("R", '<m:scr m:val="double-struck"/>'), r"\mathbb{R}"),
        (r("𝑥∈ℝ+𝐯+𝜙"), r"x\in\mathbb{R}+\mathbf{v}+\phi"),
    ],
)
def test_construct_becomes_latex(markup, latex):
    assert convert(markup)[1] == latex


def test_tracked_deletions_are_out_and_insertions_in():
    markup = (
        f"{r('a')}<w:del>{r('b')}</w:del><m:r><w:del><m:t>c</m:t></w:del></m:r><m:r><w:ins><m:t>d</m:t></w:ins></m:r>"
    )
    assert convert(markup) == ("ad", "ad")


def test_deleted_construct_leaves_no_empty_frame():
    gone = f"<w:del>{r('1')}</w:del>"
    fraction = f"<m:f><m:fPr><m:ctrlPr><w:del/></m:ctrlPr></m:fPr><m:num>{gone}</m:num><m:den>{gone}</m:den></m:f>"
    assert convert(r("x") + fraction) == ("x", "x")


def test_equation_on_a_slide_stands_once_inline_or_displayed():
    square = "<m:oMath>" + m("sSup", e='<m:r><a:rPr i="1"/><m:t>𝑟</m:t></m:r>', sup="2") + "</m:oMath>"
    inline = paragraph(run("Area grows as ") + f"<a14:m>{square}</a14:m>")
    displayed = paragraph(f"<a14:m><m:oMathPara>{square}</m:oMathPara></a14:m>")
    assert one_slide(alternatives(shape(inline, displayed), shape("Area"))) == "Area grows as $r^{2}$\n\n$$r^{2}$$\n"
