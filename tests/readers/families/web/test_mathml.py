import pytest
from lxml import etree

from unabridged.readers.families.equations import mathml


@pytest.mark.parametrize(
    ("markup", "latex"),
    [
        ("<mi>sin</mi><mi>θ</mi><mo>≤</mo><mn>1.5</mn>", r"\sin\theta\leq1.5"),
        ("<msubsup><mi>x</mi><mi>i</mi><mn>2</mn></msubsup>", "x_{i}^{2}"),
        ("<munderover><mo>∑</mo><mi>i</mi><mi>n</mi></munderover>", r"\sum_{i}^{n}"),
        ("<mover><mi>v</mi><mo>→</mo></mover>", r"\vec{v}"),
        ("<mroot><mi>x</mi><mn>3</mn></mroot>", r"\sqrt[3]{x}"),
        ("<mfenced><mi>a</mi><mi>b</mi></mfenced>", r"\left(a,b\right)"),
        ("<mmultiscripts><mi>C</mi><mprescripts/><mn>6</mn><mn>14</mn></mmultiscripts>", "{}_{6}^{14}C"),
        ('<mi mathvariant="double-struck">R</mi><mtext>if 5%</mtext>', r"\mathbb{R}\text{if 5\%}"),
        (
            "<mo>[</mo><mtable><mtr><mtd><mn>1</mn></mtd><mtd><mn>0</mn></mtd></mtr></mtable><mo>]</mo>",
            r"\left[\begin{matrix} 1 & 0 \end{matrix}\right]",
        ),
        ('<semantics><mi>a</mi><annotation encoding="StarMath 5.0">b</annotation></semantics>', "a"),
        ("<mfrac><mi>a</mi></mfrac>", r"\frac{a}{}"),
    ],
)
def test_construct(markup, latex):
    math = etree.fromstring(f'<math xmlns="http://www.w3.org/1998/Math/MathML">{markup}</math>')
    assert mathml.latex(math) == latex
