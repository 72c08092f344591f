import random
import re
from contextlib import suppress

import pytest

from unabridged.errors import DamagedError
from unabridged.readers.families.equations.mtef import NotUnderstoodError, equation

from builders.mtef import END, FUNCTION, SPACE, SYMBOL, TEXT, V3, V5, VECTOR, native

both_versions = pytest.mark.parametrize("w", [V3, V5], ids=["3", "5"])


def latex(writer, *content, **options):
    return equation(native(writer.equation(*content, **options)))


@pytest.mark.parametrize(
    ("old", "new", "slots", "expected"),
    [
        ((1, 0), (1, 3), ["a"], r"\left(a\right)"),
        ((2, 1), (2, 1), ["a"], r"\left\{a\right."),
        ((0, 0), (0, 3), ["a"], r"\left\langle a\right\rangle"),
        ((11, 0), (9, 0x12), ["0,1"], r"\left[0,1\right)"),
        ((13, 0), (10, 0), ["x", ""], r"\sqrt{x}"),
        ((13, 1), (10, 1), ["x", "3"], r"\sqrt[3]{x}"),
        ((14, 0), (11, 0), ["a", "b"], r"\frac{a}{b}"),
        ((41, 0), (11, 2), ["a+1", "b"], "(a+1)/b"),
        ((17, 1), (13, 1), ["x"], r"\overline{\overline{x}}"),
        ((19, 0), (14, 0x24), ["f", ""], r"\xrightarrow{f}"),
        ((21, 2), (15, 0x31), ["x", "0", "1"], r"\int_{0}^{1} x"),
        ((21, 4), (15, 0x15), ["f", "C", ""], r"\oint_{C} f"),
        ((22, 0), (15, 2), ["f", "", ""], r"\iint f"),
        ((29, 1), (16, 0x70), ["i", "i=1", "n"], r"\sum_{i=1}^{n} i"),
        ((43, 2), (22, 0x70), ["i", "1", "n", "Σ"], r"\sum_{1}^{n} i"),
        ((39, 1), (23, 0x10), ["lim", "x→0", ""], r"\lim_{x\rightarrow0}"),
        ((27, 0), (24, 1), ["a+b", "n"], r"\overbrace{a+b}^{n}"),
        ((44, 2), (29, 1), ["6", "14"], "{}_{6}^{14}"),
        ((45, 0), (30, 3), ["a", "b"], r"\left\langle a\middle|b\right\rangle"),
        ((47, 1), (31, 2), ["AB"], r"\overrightarrow{AB}"),
    ],
)
def test_template_reads_the_same_in_both_versions(old, new, slots, expected):
    assert latex(V3, V3.template(*old, *slots)) == expected
    assert latex(V5, V5.template(*new, *slots)) == expected


def test_scripts_follow_their_base_and_never_double():
    assert latex(V3, "x", V3.template(15, 2, "i", "2"), V3.template(15, 0, "", "3")) == "x_{i}^{2}{}^{3}"


@both_versions
def test_styles(w):
    content = w.chars("sin", FUNCTION), "α", w.chars("  if  50% ", TEXT), w.chars("v", VECTOR), w.chars("var", FUNCTION)
    assert latex(w, *content) == r"\sin\alpha\text{ if 50\% }\mathbf{v}\mathrm{var}"


def test_function_names_that_touch_stay_apart():
    name = V5.chars("l", FUNCTION, options=2) + V5.chars("n", FUNCTION)
    assert latex(V5, name, name, "x") == r"\ln\ln x"


@both_versions
def test_accents_spaces_and_private_letters(w):
    assert latex(w, w.accented("x", 5, 9), w.chars("\ueb05", SPACE), "\uf081") == r"\hat{x}'\quad\mathbb{B}"


@both_versions
def test_matrices_and_piles(w):
    assert latex(w, w.matrix(2, 2, "a", "", "c", "d")) == r"\begin{matrix} a & \\ c & d \end{matrix}"
    assert latex(w, w.pile("a=b", "[c]")) == r"\begin{matrix} a=b \\ {}[c] \end{matrix}"


def test_chosen_font_gives_weight_and_meaning():
    assert (
        latex(V3, b"\x08\1\2Arial\0", V3.chars("a", -1), b"\x08\2\0Symbol\0", V3.chars("a", -2)) == r"\mathbf{a}\alpha"
    )
    assert latex(V5, V5.chars("a", -1), definitions=b"\x11\5Arial\0\x08\1\1") == r"\mathbf{a}"


def test_settings_are_passed_over():
    preferences = b"\x12\0\2\x21\x2f\x45\x8f\1\x41\x50\xf0\2\1\0\0"
    definitions = b"\x66\3abc" + b"\x13Pages\0" + preferences + b"\x10\4" + bytes(6) + b"Black\0"
    nudged = b"\2\x0c\x80\x80\1\2\3\4" + bytes([128 + SYMBOL]) + b"\x12\x22\x2d"
    assert latex(V5, b"\x0f\1", b"\x09\x65\xe0\0", nudged, "1", definitions=definitions) == "-1"


def test_libreoffice_ends_accents_twice_and_draws_bars_as_parentheses():
    content = V3.template(14, 0, V3.accented("a", 9) + END, "b"), V3.template(1, 0, "z", signs="||")
    assert equation(b"\3\1\1\3\0\x0a" + V3.line(b"\x0a", *content) + END) == r"\frac{\hat{a}}{b}\left|z\right|"


def test_padding_is_not_content():
    assert equation(native(V3.equation("x") + b">I\0")) == "x"


def nested(depth):
    return V5.equation((V5.tag(3) + b"\x0a\0\0" + V5.tag(1)) * depth, END * 2 * depth)


@pytest.mark.parametrize(
    ("data", "error", "cause"),
    [
        (b"\2\1\1\1\0", NotUnderstoodError, "version 2"),
        (V5.equation(V5.template(35, 0, "x")), NotUnderstoodError, "template 35"),
        (V5.equation(V5.template(11, 0, "a", "b", "c")), NotUnderstoodError, "more parts"),
        (V5.equation("\ue123"), NotUnderstoodError, "character E123"),
        (V5.equation(V5.accented("x", 99)), NotUnderstoodError, "accent 99"),
        (nested(1000), NotUnderstoodError, "nested"),
        (V3.equation("abc")[:-4], DamagedError, "cut short"),
        (V3.equation("a", END, END, "bc"), DamagedError, "ends before its data"),
        (V3.equation(V3.matrix(2, 2, "a")), DamagedError, "2 by 2 has 1"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_understood_is_refused_whole(data, error, cause):
    with pytest.raises(error, match=cause):
        equation(native(data))


@both_versions
def test_damage_gives_balanced_latex_or_a_named_error(w):
    intact = w.equation(w.template(14, 0, w.accented("x", 9), w.matrix(1, 2, "a", "b")), w.template(29, 1, "i", "1"))
    chance = random.Random(1)
    for _ in range(2000):
        data = bytearray(intact)
        data[chance.randrange(len(data))] = chance.randrange(chance.choice([50, 256]))
        with suppress(DamagedError, NotUnderstoodError):
            bare = re.sub(r"\\.", "", equation(bytes(data)))
            assert bare.count("{") == bare.count("}")
