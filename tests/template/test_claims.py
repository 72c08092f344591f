import pytest

from unabridged import template
from unabridged.errors import UsageError
from unabridged.template.opening import open_report

from builders import xlsx


def page(body):
    return f"<!DOCTYPE html><html><body>{body}</body></html>".encode()


def table(*rows):
    cells = ("".join(f"<td>{cell}</td>" for cell in row.split("|")) for row in rows)
    return "<table>" + "".join(f"<tr>{row}</tr>" for row in cells) + "</table>"


def slot_ids(report):
    return [slot["id"] for slot in template.slots(report)]


def word_ids(report):
    return [one["id"] for one in template.slots(report, objects=True) if one["kind"] == "direction"]


def said(report):
    return " ".join(passage.text for passage in open_report(report).passages)


def doubts(body, changes, kinds=("direction", "comparison", "arithmetic")):
    """The messages for a report whose slots get new values, each given by its old text."""
    slots = template.slots(page(body))
    values = {slot["id"]: changes.get(slot["value"], slot["value"]) for slot in slots}
    return [one.message for one in template.refresh(page(body), values).stale if one.kind in kinds]


@pytest.fixture
def refreshed(tmp_path):
    def run(report, values):
        result = template.refresh(report, values, tmp_path / "new.html")
        new = (tmp_path / "new.html").read_bytes()
        assert template.verify(report, new, values).differences == []
        assert template.verify(report, new).differences == []
        return new, [one.message for one in result.stale if one.kind in ("direction", "comparison", "arithmetic")]

    return run


@pytest.mark.parametrize(
    ("rise", "fall"),
    [
        ("Sales rose 3%.", "Sales fell 8%."),
        ("Sales have risen by about 3%.", "Sales have fallen by about 8%."),
        ("Sales are <b>UP</b> 3% on last year.", "Sales are DOWN 8% on last year."),
        ("Sales saw an increase of 3%.", "Sales saw a decrease of 8%."),
        ("An increase of 3% was seen in sales.", "A decrease of 8% was seen in sales."),
        ("Sales saw a 3% rise.", "Sales saw an 8% fall."),
        ("Sales were 3% above target.", "Sales were 8% below target."),
        ("Plant A increased 3%.", "Plant A decreased 8%."),
        ("Sales ▲3%", "Sales ▼8%"),
    ],
)
def test_a_bound_word_follows_its_sign_quarter_after_quarter(refreshed, rise, fall):
    first = report = page(f"<p>{rise}</p>")
    (size,), (word,) = slot_ids(report), word_ids(report)
    for change, expected in ((-0.08, fall), (-0.08, fall), (0.03, said(first))):
        report, stale = refreshed(report, {size: change, word: {"sign_of": size}})
        assert (said(report), stale, word_ids(report)) == (expected, [], [word])
    assert report == first


def test_a_word_follows_two_values_and_unbound_words_stay(refreshed):
    report = page("<p>Sales rose by $0.2m from $4.0m to $4.2m. Costs rose.</p>")
    (size, base, level), (word, _) = slot_ids(report), word_ids(report)
    new, stale = refreshed(report, {size: -3e5, base: 4.2e6, level: 3.9e6, word: {"from": base, "to": level}})
    assert (said(new), stale) == ("Sales fell by $0.3m from $4.2m to $3.9m. Costs rose.", [])


def test_a_word_follows_a_level_since_the_last_report_in_the_named_pair(refreshed):
    report = page("<p>Sales declined to $4.2m.</p>")
    (level,), (word,) = slot_ids(report), word_ids(report)
    new, _ = refreshed(report, {level: 5e6, word: {"to": level, "words": ["gained", "declined"]}})
    assert said(new) == "Sales gained to $5.0m."


def test_zero_asks_for_a_person_and_no_value_leaves_the_word(refreshed):
    report = page("<p>Sales fell 3%.</p>")
    (size,), (word,) = slot_ids(report), word_ids(report)
    new, stale = refreshed(report, {size: 0, word: {"sign_of": size}})
    assert (said(new), stale) == ("Sales fell 0%.", ["'fell' is bound to a change that is now zero; reword it"])
    assert refreshed(report, {word: {"sign_of": size}})[0] == report


@pytest.mark.parametrize(
    ("entry", "problem"),
    [
        ("fell", "wrong shape"),
        ({"sign_of": "x"}, "no slot's id"),
        ({"sign_of": 1, "words": ["a", "b"]}, "no known pair"),
    ],
)
def test_a_bad_binding_is_refused(entry, problem):
    with pytest.raises(UsageError, match=problem):
        template.refresh(page("<p>Sales rose 3%.</p>"), {"direction.sales": entry})


def test_verify_with_values_wants_exactly_the_bound_words():
    old, new = page("<p>Sales rose 3%.</p>"), page("<p>Sales fell 3%.</p>")
    assert [(one.kind, one.old, one.new) for one in template.verify(old, new).changes] == [("word", "rose", "fell")]
    assert not template.verify(old, new, {}).passed
    assert not template.verify(old, new, {"direction.sales": {"sign_of": 1}}).passed
    assert not template.verify(old, old, {"direction.sales": {"sign_of": -1}}).passed
    assert not template.verify(page("<p>It is a rise.</p>"), page("<p>It is an rise.</p>")).passed


YOY = "Sales were $5.0m, up 12% on the same quarter last year."
TARGET = "Sales were $4.2m, above the target of $4.0m."


@pytest.mark.parametrize(
    ("text", "changes", "expected"),
    [
        (YOY, {"$5.0m": 4.6e6, "12%": 0.09}, ""),
        (YOY, {"$5.0m": 5.6e6, "12%": -0.09}, "no longer has the same sign"),
        (YOY.replace("up", "down"), {"$5.0m": 4.6e6, "12%": 0.04}, "which is positive"),
        (YOY.replace("up", "down"), {"$5.0m": 5.6e6, "12%": {"value": -0.04, "sign": -1}}, ""),
        ("Sales were $5.0m, up on last year.", {"$5.0m": 5.6e6}, "a figure not shown"),
        ("Sales rose 5% to $4.2m.", {"5%": 0.03, "$4.2m": 3.9e6}, "fell from $4.2m"),
        (TARGET, {"$4.2m": 3.1e6}, "'above'"),
        (TARGET, {"$4.2m": 4.1e6}, ""),
        (TARGET, {"$4.0m": 4.5e6}, "'above'"),
        ("Sales of $4.2m were ahead of plan.", {"$4.2m": 4.5e6}, "'ahead of'"),
        ("Sales were $4.2m, the highest on record.", {"$4.2m": 4.1e6}, "'highest'"),
        ("Sales were $4.2m, the highest on record.", {"$4.2m": 4.5e6}, ""),
        ("Costs were $4.2m, the lowest on record.", {"$4.2m": 4.1e6}, ""),
        ("North had the highest sales, at $4.2m.", {"$4.2m": 4.5e6}, "'highest'"),
        ("Sales doubled from $2.0m to $4.0m.", {"$2.0m": 4e6, "$4.0m": 8.1e6}, ""),
        ("Sales doubled from $2.0m to $4.0m.", {"$2.0m": 4e6, "$4.0m": 5e6}, "'doubled'"),
        ("Margin was unchanged at 12%.", {"12%": 0.13}, "'unchanged'"),
        ("We have more than 200 staff.", {"200": 300}, ""),
        ("Sales were $4.2m, as the table below shows.", {"$4.2m": 3e6}, ""),
        ("We made 120 cups and 210 pots, 330 in total.", {"120": 150}, "sum of 150 and 210, which is 360"),
        ("Profit was $150k on sales of $600k, a margin of 25%.", {"$150k": 3e5}, "which is 50%"),
        ("Sales went from $400k to $500k, a change of 25%.", {"$500k": 6e5}, "which is 50%"),
        ("North had 60% and South 40%.", {"60%": 0.7}, "now make 110%"),
        ("We ran 2 kilns, 3 wheels and 5 vans.", {"2": 9}, ""),
    ],
)
def test_claims_in_prose(text, changes, expected):
    assert [expected in message for message in doubts(f"<p>{text}</p>", changes)] == [True] * bool(expected)


@pytest.mark.parametrize(
    ("rows", "changes", "right"),
    [
        (["East|120", "West|210", "Total|330"], {"120": 150}, ["360"]),
        (["East|120", "West|210", "Total|330"], {"120": 150, "330": 361}, []),
        (["East|120", "West|210", "Total|400"], {"120": 150}, []),
        (["Total|330", "East|120", "West|210"], {"120": 150}, ["360"]),
        (["A|11", "B|22", "Subtotal|33", "C|40", "D|50", "Subtotal|90", "Total|123"], {"40": 45, "90": 95}, ["128"]),
        (["A|110", "B|220", "Subtotal|330", "Tax|33", "Total|363"], {"33": 66}, ["396"]),
        (["Sales|9,120", "Costs|4,010", "Profit|5,110"], {"4,010": 4000}, ["5,120"]),
        (["A|1|2|3"] * 8, {"1": 7}, []),
        (["A|1", "B|2", "C|3"], {"1": 7}, []),
        (["A|1|2|3", "B|2|2|4"], {"1": 7}, []),
        (["A|120|210|330", "B|400|150|550"], {"400": 500}, ["650"]),
        (["A|400|500|25.0%", "B|200|180|-10.0%"], {"500": 600}, ["50.0%"]),
        (["Sales|800|900", "Profit|200|270", "Margin|25.0%|30.0%"], {"270": 450}, ["50.0%"]),
        (["A|300|75%", "B|100|25%"], {"100": 200}, ["60%", "40%"]),
        (["A|75%", "B|25%"], {"25%": 0.35}, ["110%"]),
    ],
)
def test_sums_in_tables(rows, changes, right):
    header = "|".join(["Name", "One", "Two", "Three"][: rows[0].count("|") + 1])
    assert [message.split()[-1] for message in doubts(table(header, *rows), changes)] == right


def test_totals_are_checked_against_replaced_rows_in_the_table_and_in_prose():
    report = page(table("Kiln|Pots", "East|120", "West|210", "Total|330") + "<p>Output reached 330 pots.</p>")
    rows = {"rows": [["East", 100], ["West", 200], ["South", 50]]}
    stale = template.refresh(report, {"table.kiln-pots": rows}).stale
    assert [one.message for one in stale if one.kind == "arithmetic"] == [
        "330 (Total, Pots) is no longer the sum of its rows, which is 350",
        "330 is no longer the total of its table, which is 350",
    ]


def test_link_binds_the_words_that_are_sure(tmp_path):
    def book(name, *numbers):
        labels = ("Sales change", "Costs before", "Costs now", "Waste change")
        sheet = xlsx.worksheet(xlsx.rows(*zip(labels, numbers, strict=True)))
        (tmp_path / name).write_bytes(xlsx.workbook({"S": sheet}))
        return tmp_path / name

    report = page("<p>Sales fell 3.4%.</p><p>Costs rose from $4,120 to $4,370.</p><p>Waste fell 7.7%.</p>")
    links, new = tmp_path / "links.json", tmp_path / "new.html"
    entries = template.link(report, book("q2.xlsx", -0.034, 4120, 4370, 0.077), links).entries
    assert [id for id in entries if id.startswith("direction.")] == word_ids(report)[:2]
    assert template.refresh(report, links).changes == []
    template.refresh(report, links, new, workbook=book("q3.xlsx", 0.021, 4370, 4200, 0.077))
    assert said(new) == "Sales rose 2.1%. Costs fell from $4,370 to $4,200. Waste fell 7.7%."


def test_verify_says_that_changes_are_still_tracked(tmp_path):
    report, new = page("<p>Sales rose 3%.</p>"), tmp_path / "new.html"
    template.refresh(report, {"sales": -0.02, "direction.sales": {"sign_of": "sales"}}, new, tracked=True)
    assert "<del>rose</del><ins>fell</ins>" in new.read_text()
    assert "Accept them first" in template.verify(report, new).differences[0].problem


@pytest.mark.parametrize(
    ("body", "changes", "expected"),
    [
        ("<p>We made a loss of $212,400.</p>", {"$212,400": -318700}, "became -$318,700"),
        (
            "<p>Margin improved by 2.3 percentage points.</p>",
            {"2.3 percentage points": "-1.2 percentage points"},
            "sign",
        ),
        ("<p>The result was a poor -$212,400.</p>", {"-$212,400": 318700}, "became $318,700"),
        ("<p>We made a loss of -$212,400.</p>", {"-$212,400": {"value": 318700, "sign": -1}}, "became -$318,700"),
        ("<p>We made a loss of $212,400.</p>", {"$212,400": 318700}, ""),
        (table("Item|Now", "Net loss|212"), {"212": -319}, "'loss' labels"),
        (table("Item|Now", "Profit/(loss)|212"), {"212": -319}, ""),
        (table("Item|Now", "Cash flow|212"), {"212": -319}, ""),
        ("<p>Gull was the busiest route, with 612 trips.</p>", {"612": 312}, "'busiest'"),
        ("<p>Gull was the most popular route, with 612 trips.</p>", {"612": 312}, "'most popular'"),
        ("<p>Gull was the fastest-growing route, with 612 trips.</p>", {"612": 312}, "'fastest-growing'"),
        ("<p>The latest interest in the west forest brought at least 612 trips.</p>", {"612": 312}, ""),
        ("<p>The three largest routes:</p>" + table("Route|Trips", "Gull|612"), {"612": 312}, "'largest' introduces"),
        ("<p>The three largest routes:</p>" + table("Route|Trips", "Gull|612"), {}, ""),
        (table("Route|Trips", "Gull|612") + "<p>Table 1: Top five routes</p>", {"612": 312}, "'Top five'"),
        (table("Route|Trips", "Gull|612").replace(">", "><caption>Best routes</caption>", 1), {"612": 312}, "'Best'"),
    ],
)
def test_changes_of_sign_and_superlatives(body, changes, expected):
    assert [expected in message for message in doubts(body, changes)] == [True] * bool(expected)


def test_replaced_rows_are_checked_for_signs_and_rankings():
    report = page("<p>The largest items:</p>" + table("Item|Now", "Sales|900", "Net loss|212"))
    stale = template.refresh(report, {"table.item-now": {"rows": [["Sales", 800], ["Net loss", -319]]}}).stale
    assert [one.message.split()[0] for one in stale] == ["'loss'", "'largest'"]


def test_a_turned_word_puts_the_rest_of_its_sentence_in_doubt(refreshed):
    report = page("<p>Revenue was up 6.6%, a strong improvement. Morale is good.</p>")
    (size,), (word,) = slot_ids(report), word_ids(report)
    assert refreshed(report, {size: 0.041, word: {"sign_of": size}})[1] == []
    assert refreshed(report, {size: -0.041, word: {"sign_of": size}})[1] == [
        "'up' became 'down', but its sentence still says 'strong', 'improvement'"
    ]


@pytest.mark.parametrize("unit", ["$000", "£'000", "€000s", "Item ($000)", "(000s)"])
def test_a_unit_label_is_no_data(unit):
    report = page(table(f"{unit}|Now", "Sales|4,000"))
    (id,) = slot_ids(report)
    assert template.refresh(report, {id: 5000}).stale == []


def test_values_that_name_a_unit_label_still_work():
    report = page(table("Item|Sales ($000)", "East|4,000"))
    assert slot_ids(report) == ["item-sales.east.sales"]
    changes = template.refresh(report, {"item-sales.header.sales.sales": "£000"}).changes
    assert [(one.old, one.new) for one in changes] == [("$000", "£000")]
