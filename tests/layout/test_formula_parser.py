"""Formulas are set by hand in type of 10 points, on a baseline at 0, with their axis at -2.5."""

import random
import re

import pytest

from unabridged.layout.formulas import Font, FontKind, Glyph, parse
from unabridged.layout.geometry import Rule

ITALIC, ROMAN = Font("Italic", FontKind.MATH, italic=True), Font("Roman")
LARGE = Font("Large", FontKind.EXTENSION)
SCRIPT = 7
#: In ems above the baseline: the top and bottom of the signs that are not as tall as a letter.
INK = {"=": (0.37, 0.13), "−": (0.27, 0.23), "→": (0.45, 0.05), ".": (0.1, 0), "·": (0.3, 0.2), "(": (0.75, -0.25)}
INK |= {")": INK["("], "|": INK["("], "ˆ": (0.95, 0.8), "˙": (1.2, 1.1), "←": INK["→"], "↦": (0.4, 0.1)}


def run(text, x=0, y=0, size=10, font=ITALIC):
    """Glyphs that are half an em wide. A space is 0.3 em."""
    glyphs = []
    for character in text:
        end = x + size * (0.3 if character == " " else 0.5)
        top, bottom = (y - size * height for height in INK.get(character, (0.68, 0)))
        if character != " ":
            glyphs.append(Glyph(character, 0, x + 0.2, top, end - 0.2, bottom, x, y, end, size, font))
        x = end
    return glyphs


def hung(character, left, top, right, bottom):
    """A glyph that hangs from its baseline, as TeX's large ones do."""
    return [Glyph(character, 0, left, top, right, bottom, left, top, right, 10, LARGE)]


def tall(character, x, height=24):
    return hung(character, x, -2.5 - height / 2, x + 6, -2.5 + height / 2)


def bar(start, end, y=-2.5):
    return [Rule(y, start, end)]


def parsed(*runs):
    parts = [part for each in runs for part in each]
    glyphs = [part._replace(at=at) for at, part in enumerate(parts) if isinstance(part, Glyph)]
    return parse(glyphs[::-1], [part for part in parts if isinstance(part, Rule)])


def fraction(above, below, x, y=0):
    return [*run(above, x, y - 7), *bar(x, x + 5 * len(above), y - 2.5), *run(below, x, y + 7)]


def total(x, y=0):
    return hung("∑", x, y - 9.5, x + 14, y + 4.5)


FORMULAS = {
    "a + b = -c": [run("a + b = −c")],
    "x_{i}^{2}": [run("x"), run("i", 5, 2.5, SCRIPT), run("2", 5, -4, SCRIPT)],
    "e^{x_{i}}y": [run("e"), run("x", 5, -4, SCRIPT), run("i", 8.5, -3, 5), run("y", 11.5)],
    "e^{p_{i}^{+}}": [run("e"), run("p", 5, -3, SCRIPT), run("+", 8.5, -6, 5), run("i", 8.6, -0.5, 5)],
    "x_{H^{k}}": [run("x"), run("H", 5, 2, SCRIPT), run("k", 8.5, 0, 5)],
    "f''_{n}": [run("f"), run("′′", 5, -4, SCRIPT), run("n", 5, 2.5, SCRIPT)],
    r"e^{\prime2}": [run("e"), run("′2", 5, -4, SCRIPT)],
    "g'(x)": [run("g′(x)")],
    "{}_{6}^{14}C": [run("14", 0, -4, SCRIPT), run("6", 3.5, 2.5, SCRIPT), run("C", 7)],
    "R^{a}{}_{bc}": [run("R"), run("a", 5, -4, SCRIPT), run("bc", 9, 1.5, SCRIPT)],
    ")^{2}": [run(")"), run("2", 5, -4, SCRIPT)],
    r"y = \frac{ab}{cd}": [run("y ="), fraction("ab", "cd", 16)],
    r"\frac{1}{\frac{a}{b}}": [
        run("1", 1.5, -7), bar(0, 8), run("a", 2, 4, SCRIPT), bar(2, 5.5, 5.5), run("b", 2, 11.5, SCRIPT)
    ],
    r"\frac{a}{\overline{z}}": [fraction("a", "z", 0), bar(0, 5, -0.8)],
    r"\overline{ab} + \underline{c}": [run("ab + c"), bar(0, 10, -8), bar(21, 26, 1.5)],
    r"\boxed{E}": [run("E", 3), bar(0, 11, -10), bar(0, 11, 3)],
    r"\sqrt[3]{xy}": [run("3", 2, -4, 5), hung("√", 0, -9, 8, 1), bar(8, 18, -8.8), run("xy", 8)],
    r"\sum_{i=1}^{n} \sum_{j=10} x": [
        total(0), run("i=1", 1.75, 11, SCRIPT), run("n", 5.25, -12, SCRIPT),
        total(15.7), run("j=10", 15.7, 11, SCRIPT), run("x", 31.5),
    ],
    r"\sum_{\substack{i<m \\ j<n}} x": [
        total(0), run("i<m", 1.75, 11, SCRIPT), run("j<n", 1.75, 18, SCRIPT), run("x", 16)
    ],
    r"\int_{0}^{1} f\,dx": [
        hung("∫", 0, -13.5, 9, 8.5), run("0", 5, 9, SCRIPT), run("1", 10, -11, SCRIPT), run("f", 15), run("dx", 21.7)
    ],
    r"\lim_{n\rightarrow0} a": [run("lim", font=ROMAN), run("n→0", 2.25, 6.5, SCRIPT), run("a", 16.7)],
    r"\operatorname*{arg\,max}_{x} f": [
        run("arg", font=ROMAN), run("max", 16.7, font=ROMAN), run("x", 14.1, 7, SCRIPT), run("f", 33.4)
    ],
    r"\dot{\hat{x}}y": [run("xy"), run("ˆ", 0.5), run("˙", 0.5)],
    r"\widehat{abc}": [run("abc"), hung("ˆ", 0, -10, 15, -8)],
    r"\overrightarrow{AB}": [run("AB"), run("−", 1, -7.5), run("→", 4.5, -7.5)],
    r"\underbrace{abcde}_{n}": [
        run("abcde"), run("n", 10.75, 13, SCRIPT), bar(4, 8.5, 4), bar(16.5, 21, 4),
        hung("╰", 0, 2, 4, 4.5), hung("╮", 8.5, 3.5, 12.5, 6), hung("╭", 12.5, 3.5, 16.5, 6), hung("╯", 21, 2, 25, 4.5),
    ],
    r"A \xrightarrow{f} B": [run("A −"), run("→ B", 11), run("f", 10.25, -6, SCRIPT)],
    r"a \overset{?}{=} b": [run("a = b"), run("?", 8.75, -6, SCRIPT)],
    r"\left(\frac{a}{b}\right)^{2}": [tall("(", 0), fraction("a", "b", 7), tall(")", 13), run("2", 19, -11, SCRIPT)],
    r"\frac{a}{b}\bigg|_{0}": [fraction("a", "b", 0), tall("|", 6), run("0", 12, 10, SCRIPT)],
    r"\binom{n}{k}": [tall("(", 0), run("n", 6, -6.8), run("k", 6, 6.9), tall(")", 11)],
    r"\binom{m}{2}x": [run("("), run("m", 5, -4.5, SCRIPT), run("2", 5, 3.5, SCRIPT), run(")x", 8.5)],
    r"\begin{pmatrix} x \\ y \end{pmatrix}": [tall("(", 0), run("x", 6, -6), run("y", 6, 6), tall(")", 11)],
    r"\begin{pmatrix} x \\ \hline y \end{pmatrix}": [
        tall("(", 0), run("x", 11, -6), bar(6, 21), run("y", 11, 6), tall(")", 21)
    ],
    r"\begin{bmatrix} a & b \\ c & d \end{bmatrix}": [
        hung("⎡", 0, -15, 6, -2), hung("⎣", 0, -3, 6, 10), hung("⎤", 26, -15, 32, -2), hung("⎦", 26, -3, 32, 10),
        run("a", 6, -6), run("b", 21, -6), run("c", 6, 6), run("d", 21, 6),
    ],
    r"f = \begin{cases} 1 & \text{if }x \\ 0 & \text{otherwise} \end{cases}": [
        run("f ="), tall("{", 16, 30), run("1", 22, -7), run("if", 37, -7, font=ROMAN), run("x", 50, -7),
        run("0", 22, 7), run("otherwise", 37, 7, font=ROMAN),
    ],
    r"\begin{aligned} ab &= c \\ &= \overline{d} \end{aligned}": [run("ab = c"), run("= d", 13, 15), bar(21, 26, 7)],
    r"\begin{gathered} abc \\ d \end{gathered}": [run("abc"), run("d", 5, 15)],
    r"\sin x + \operatorname{tr}(A)": [
        run("sin", font=ROMAN), run("x +", 16.7), run("tr", 33, font=ROMAN), run("(A)", 43)
    ],
    r"\text{rate of 5\% return}": [run("rate of 5% return", font=ROMAN)],
    r"\mathbf{Ax}\mathcal{L}\mathbb{R}\mathfrak{g}": [
        run("Ax", font=Font("Bold", bold=True)), run("L", 10, font=Font("Signs", FontKind.CALLIGRAPHIC)),
        run("R", 15, font=Font("Board", FontKind.BLACKBOARD)), run("g", 20, font=Font("Old", FontKind.FRAKTUR)),
    ],
    r"x\mathbb{Z}\boldsymbol{\alpha}\mathrm{d}\Omega": [run("𝑥ℤ𝜶d\u2126", font=Font("OpenType", FontKind.MATH))],
    r"a \neq b \not\subset c": [run("a = b ⊂ c"), run("\u0338", 8), run("\u0338", 24)],
    r"x \mapsto y": [run("x ↦"), run("→ y", 8.1)],
    r"a\ldots b\cdots c": [run("a...b···c")],
    r"P(A \mid B)|x|": [run("P(A | B)|x|")],
    r"X \sim N": [run("X"), [run("=", 8)[0]._replace(text="~")], run("N", 16)],
    r"a, \quad b": [run("a,"), run("b", 22)],
    r"\$\{\#\}": [run("${#}")],
}  # fmt: skip


@pytest.mark.parametrize("latex", FORMULAS)
def test_formula(latex):
    assert parsed(*FORMULAS[latex]) == (latex, True)


def test_letters_of_a_ligature_keep_their_order():
    [ligature] = run("f", 5, font=ROMAN)
    assert parsed(run("e", font=ROMAN), [ligature, ligature._replace(text="i")]).latex == r"\mathrm{efi}"


@pytest.mark.parametrize(
    "runs",
    [
        [run("a\ufffdb")],
        [run("ab"), bar(40, 50)],
        [run("ab"), run("ˆ", 30)],
        [run("a"), run("b", 0.5)],
        [run("a"), run("b", 5, -4)],
        [run("ab"), hung("⎜", 11, -8, 15, 2)],
        [run("ab"), run("n", 30, -14, SCRIPT)],
        [run("a", 0, -6), run("b", 15, -6), bar(0, 20), run("c", 0, 6), run("d", 15, 6)],
    ],
    ids=["unknown", "rule", "accent", "overprinted", "large script", "piece", "stray label", "ruled table"],
)
def test_what_has_no_place_is_unsound_and_keeps_its_letters(runs):
    latex, is_sound = parsed(*runs)
    assert not is_sound
    assert {"a", "b"} <= set(re.sub(r"\\[a-z]+", "", latex))


def test_scripts_nested_without_end_are_unsound():
    latex, is_sound = parsed(*(run("x", 5 * level, -3 * level, 10 - 3 * bool(level)) for level in range(1500)))
    assert not is_sound
    assert latex.count("x") == 1500


def test_too_many_glyphs_are_given_as_they_come():
    assert parsed(run("x" * 2001)) == ("x" * 2001, False)
    assert parsed(*(run("=", at / 100) for at in range(40))) == ("=" * 40, False)


@pytest.mark.parametrize("seed", range(20))
def test_shaken_formulas_lose_no_figure_and_keep_their_braces_paired(seed):
    chance = random.Random(seed)
    for _ in range(20):
        parts = [part for runs in chance.sample(list(FORMULAS.values()), 3) for each in runs for part in each]
        parts = [part for part in parts if chance.random() < 0.7]
        latex = re.sub(r"\\[{}]", "", parsed(parts).latex)
        assert latex.count("{") == latex.count("}")
        assert sum(map(str.isdigit, latex)) >= sum(isinstance(part, Glyph) and part.text.isdigit() for part in parts)
