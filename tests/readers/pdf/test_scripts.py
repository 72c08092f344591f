import pytest

import unabridged

from builders.pdf import lines, pdf, text

FILLER = lines(*["The survey counts every frog and newt that lives in the ponds of the"] * 3, y=40)


def read(content, file=None):
    document = unabridged.extract(file.page(content).build() if file else pdf(content))
    assert document.coverage.status == "complete"
    return document.markdown().removeprefix("<!-- p1 -->\n\n")


def raised(line, *, size=7, rise=3.5, way="rise", x=50, y=100):
    """A line in which every second stretch between carets is raised."""
    drawn, last = "", ""
    for at, words in enumerate(line.split("^")):
        own, up = (size, rise) if at % 2 else (10, 0)
        if way == "rise":
            drawn += f"q {up} Ts {text(words, x, y, own)} Q "
        elif way == "last" and up:
            last += text(words, x, y - up, own)
        else:
            drawn += text(words, x, y - up, own)
        x += 0.6 * own * len(words)
    return drawn + last


@pytest.mark.parametrize("way", ["rise", "moved", "last"])
@pytest.mark.parametrize(
    ("size", "rise"), [(7, 3.5), (7, 1.6), (9.7, 5), (10, 2), (10, 3.5), (10, -2), (7, -2), (6.5, -0.75)]
)
@pytest.mark.parametrize(
    "line",
    ["It holds 10^6^ litres", "It holds (10^-12^), or so", "2^100^", "Since 1962^3^, it holds", "Since 1962^a^."],
)
def test_an_index_never_fuses_with_its_number(line, size, rise, way):
    before, index, after = line.split("^")
    tag = "sup" if rise > 0 else "sub"
    assert read(raised(line, size=size, rise=rise, way=way)) == f"{before}<{tag}>{index}</{tag}>{after}\n"


def test_words_that_waver_are_no_indexes():
    assert read(raised("It holds 10^6^ litres", size=10, rise=0.6)) == "It holds 106 litres\n"


@pytest.mark.parametrize("base", ["420 m", "420km", "9.8 m/s", "3 × 10", "5 in", "R", "(a + b)"])
def test_an_exponent_is_no_mark_of_a_note(base):
    body, note = raised(f"It has {base}^2^ now.", y=120), raised("^2^ Counted at night.", y=700)
    assert read(FILLER + body + note).endswith(f"It has {base}<sup>2</sup> now.\n\n<sup>2</sup> Counted at night.\n")
    both = FILLER + raised(f"It has {base}^2^ since 1998^2^ now.", y=120) + note
    assert read(both).endswith(f"{base}<sup>2</sup> since 1998[^p1-2] now.\n\n[^p1-2]: Counted at night.\n")


@pytest.mark.parametrize("size", [7, 10])
@pytest.mark.parametrize(("base", "mark"), [("frogs", 2), ("1,250", 2), ("47", 2), ("it", 2), ("$4.2m", 2), ("10", 1)])
def test_a_true_mark_links(base, mark, size):
    body = raised(f"It has {base}^{mark}^ now.", size=size, y=120)
    note = raised(f"^{mark}^ Counted at night.", size=size, y=700)
    assert read(FILLER + body + note).endswith(f"It has {base}[^p1-{mark}] now.\n\n[^p1-{mark}]: Counted at night.\n")


def test_marks_and_exponents_in_a_table():
    rows = [
        ("Pond", "Area (m^2^)", "Newts"),
        ("North", "10^2^", "47^2^"),
        ("Mill", "930", "52^2^"),
        ("Weir", "615", "8"),
    ]
    cells = (raised(cell, x=50 + 120 * c, y=120 + 16 * r) for r, row in enumerate(rows) for c, cell in enumerate(row))
    assert read(FILLER + "".join(cells) + raised("^2^ Counted at night.", y=700)).endswith(
        "| Pond | Area (m<sup>2</sup>) | Newts |\n| --- | --- | --- |\n| North | 10<sup>2</sup> | 47[^p1-2] |\n"
        "| Mill | 930 | 52[^p1-2] |\n| Weir | 615 | 8 |\n\n[^p1-2]: Counted at night.\n"
    )
