import re
from pathlib import Path

import pytest

from unabridged import template
from unabridged.cli import main
from unabridged.errors import UsageError

Q2 = "<h1>Report for Q2 2026</h1>"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def page(body):
    return f"<!DOCTYPE html><html><body>{body}</body></html>".encode()


def refreshed(body, values=None, period=None):
    """The texts of the new page, with a bar between its blocks, and the result. The refresh must pass `verify`."""
    result = template.refresh(page(body), values, "new.html", period=period)
    assert template.verify(page(body), "new.html", values, period=period).differences == []
    with open("new.html", encoding="utf-8") as file:
        return re.sub("(?:<[^>]*>)+", "|", file.read()).strip("|"), result


def table(*rows):
    return "<table>" + "".join(f"<tr><td>{'</td><td>'.join(row.split('|'))}</td></tr>" for row in rows) + "</table>"


@pytest.mark.parametrize(
    ("own", "period", "old", "new"),
    [
        ("Q2 2026", "Q3 2026", "Up on Q2 2025, 1Q26 and Q4 '25 in Q2", "Up on Q3 2025, 2Q26 and Q1 '26 in Q3"),
        ("Q2 2026", "q3 2026", "The second quarter closed in June", "The third quarter closed in September"),
        ("Q2 2026", "Q3", "three months ended June 30, 2026", "three months ended September 30, 2026"),
        ("Q2 2026", "Q3 2026", "On 31 March, 30/06/2026 and 2025-06-30", "On 30 June, 30/09/2026 and 2025-09-30"),
        ("Q2 2026", "Q3 2026", "From 1 April to 30 June 2026", "From 1 July to 30 September 2026"),
        ("Q2 2026", "Q3 2026", "twelve months ended 30 June 2026", "twelve months ended 30 September 2026"),
        ("Q2 2026", "Q3 2026", "Deals signed in Q2 2026", "Deals signed in Q3 2026"),
        ("Q2 2026", "Q3 2026", "Apr 2026, May 2026 and Jun 2026", "Jul 2026, Aug 2026 and Sep 2026"),
        ("Q2 2026", "Q3 2026", "May 1, 2026 – May 31, 2026", "August 1, 2026 – August 31, 2026"),
        ("Q4 2026", "Q1 2027", "In 2026, as in FY25, on 31 December", "In 2027, as in FY26, on 31 March"),
        ("Q4 FY26", "Q1 FY27", "Q4 FY25 ended 30 June 2025", "Q1 FY26 ended 30 September 2025"),
        ("Q2 FY26", "Q3 FY26", "The quarter ended July 31, 2025", "The quarter ended October 31, 2025"),
        ("January 2028", "February 2028", "31 January 2028 or 31 Jan 2027", "29 February 2028 or 28 Feb 2027"),
        ("January 2028", "February 2028", "As at 31 January", "As at 29 February"),
        ("February 2028", "March 2028", "29 February 2028 or 28 Feb 2027", "31 March 2028 or 31 Mar 2027"),
        ("H1 2026", "H2 2026", "six months ended 30 June 2026", "six months ended 31 December 2026"),
        ("2025", "2026", "In 2024, 2023 and Q4 2025, to 31 March 2025", "In 2025, 2024 and Q4 2026, to 31 March 2026"),
        ("FY2025/26", "FY2026/27", "In 2024-25 and FY24/25", "In 2025-26 and FY25/26"),
        ("2. Quartal 2026", "Q3 2026", "Stand 30. Juni 2026", "Stand 30. September 2026"),
    ],
)
def test_each_period_moves_by_the_step_in_its_own_form(own, period, old, new):
    text, result = refreshed(f"<h1>Report for {own}</h1><p>{old}.</p>", period=period)
    assert text.split("|")[1] == f"{new}."
    assert result.stale == []


@pytest.mark.parametrize(
    ("words", "reason", "is_stale"),
    [
        ("We were founded in 1998", "it reads as history", False),
        ("Under the Companies Act of 2006", "it reads as history", False),
        ("The pier dates from 1998", "it reads as history", False),
        ("Our best in 2026", "the report stays in its year", False),
        ("The lease was signed on 30 June 2026", "it reads as history", True),
        ("Approved on 14 July 2026", "it is no period's end", True),
        ("Paid on 31 May 2026", "it is no period's end", True),
        ("Net zero by 2040", "it is far from the report's period", True),
        ("The six months ended June 30, 2026", "it ends a half, which can't move by 3 months", True),
        ("In H1 2026", "a half can't move by 3 months", True),
        ("Cash at December 31, 2025", "it reads as the end of a year", True),
        ("Sales from 1 January", "it reads as the start of a year", True),
        ("In the third half", "its form doesn't show how to move it", True),
        ("In week 12", "its form doesn't show how to move it", True),
    ],
)
def test_what_cannot_move_stays_and_is_listed(words, reason, is_stale):
    text, result = refreshed(f"{Q2}<p>{words}.</p>", period="Q3 2026")
    assert text == f"Report for Q3 2026|{words}."
    assert [one["reason"] for one in result.to_dict()["period"]["stayed"]] == [reason]
    assert bool(result.stale) == is_stale


def test_a_range_from_the_years_start_grows_and_a_quarters_range_moves():
    text, result = refreshed(f"{Q2}<p>For January–June 2026 and April–June 2026.</p>", period="Q3 2026")
    assert text.endswith("For January–September 2026 and July–September 2026.")
    assert [finding.message for finding in result.stale] == ["not supplied, so 'January' stays"]


def test_a_header_above_says_how_many_months_a_date_ends():
    rows = "|Three months ended|Six months ended", "|June 30, 2026|June 30, 2026"
    head = "".join(f"<tr><th>{row.replace('|', '</th><th>')}</th></tr>" for row in rows)
    body = f"{Q2}<table><thead>{head}</thead><tr><td>Staff</td><td>2026</td><td>7</td></tr></table>"
    assert refreshed(body, period="Q3 2026")[0].endswith("|September 30, 2026|June 30, 2026|Staff|2026|7")


def test_a_count_that_looks_like_a_year_does_not_move():
    text, _ = refreshed("<h1>Report 2025</h1>" + table("Site|2025|2024", "North|2025|1800"), period="2026")
    assert text == "Report 2026|Site|2026|2025|North|2025|1800"


def test_far_years_move_in_a_series_alone():
    rows = table("Summary|Five years|", "|2025|2024|2023", "Staff|7|8|9")
    text, _ = refreshed(f"<h1>Report 2025</h1>{rows}<p>She led it from 2023.</p>", period="2026")
    assert text.endswith("|2026|2025|2024|Staff|7|8|9|She led it from 2023.")


def test_among_many_like_amounts_a_repeat_must_say_what_it_is():
    others = "".join(f"<p>Pier {name}: $1.{at}m.</p>" for at, name in enumerate("ABCDEF", 1))
    body = f"<p>Revenue was $4.2m.</p><p>We paid $4.2m.</p><p>Sales of $4.2m came.</p>{others}"
    assert refreshed(body, {"revenue": 4.8})[0].startswith("Revenue was $4.8m.|We paid $4.2m.|Sales of $4.8m came.")


def test_a_report_that_names_only_dates_has_a_period():
    text, _ = refreshed("<p>For the three months ended June 30, 2026 and 2025.</p>", period="Q3 2026")
    assert text == "For the three months ended September 30, 2026 and 2025."


def test_the_year_that_a_report_opens_with_is_its_own():
    text, _ = refreshed("<p>For the year ended June 30, 2023.</p><p>In 2022, and only in 2022.</p>", period="2025")
    assert text == "For the year ended June 30, 2025.|In 2024, and only in 2024."


def test_an_ambiguous_period_can_be_named():
    body = "<p>After Q1 2026 came Q2 2026.</p>"
    with pytest.raises(UsageError, match=r'may be Q1 2026 or Q2 2026\. Name both, as in --period "Q2 2026 to Q3 2026"'):
        refreshed(body, period="Q3 2026")
    assert refreshed(body, period="Q2 2026 to Q3 2026")[0] == "After Q2 2026 came Q3 2026."


@pytest.mark.parametrize(
    ("period", "error"),
    [
        ("soon", "is no quarter"),
        ("", "is no quarter"),
        ("30 June 2026", "is no quarter"),
        ("h2 2026", 'names no half.*"H1 2026 to h2 2026"'),
        ("July 2026", 'names no month.*"June 2026 to July 2026"'),
        ("Q2 2026 to 2027", "Name two of a kind"),
        (None, "Give --values, --period or both"),
    ],
)
def test_a_period_that_cannot_be_used_is_refused(period, error):
    with pytest.raises(UsageError, match=error):
        refreshed(Q2, period=period)


def test_a_given_value_and_a_constant_win_over_the_step():
    body = f"{Q2}<p>Closed on 30 June 2026.</p><p>Launch in Q1 2026.</p><p>Our 1Q26 start.</p>"
    text, result = refreshed(body, {"closed": {"date": "2026-09-27"}, "launch": {"constant": True}}, "Q3 2026")
    assert text == "Report for Q3 2026|Closed on 27 September 2026.|Launch in Q1 2026.|Our 1Q26 start."
    assert result.stale == []


def test_the_command_lists_what_moved_and_verify_holds_it_to_the_period(folder, capsys):
    (folder / "a.html").write_bytes(page(f"{Q2}<p>Founded in 1998, we grew in Q2 2026.</p>"))
    assert main(["template", "refresh", "--in", "a.html", "--period", "Q3 2026", "--out", "b.html"]) == 0
    assert capsys.readouterr().out.splitlines() == [
        "Wrote b.html with 2 changes.",
        "Moved from Q2 2026 to Q3 2026 (2):",
        "  Q2 2026 -> Q3 2026 (report and 1 more)",
        "Not moved (1):",
        "  1998 stays, as it reads as history (founded)",
        "Nothing looks stale.",
    ]
    assert main(["template", "verify", "a.html", "b.html", "--period", "Q3 2026"]) == 0
    assert main(["template", "verify", "a.html", "b.html", "--period", "Q4 2026"]) == 1


def first_id(body):
    return template.slots(page(body))[0]["id"]


@pytest.mark.parametrize(
    ("first", "value", "old", "new"),
    [
        ("Revenue was $4.2m", 4_812_000, "We took $4.2 million, or $4,200,000", "We took $4.8 million, or $4,812,000"),
        ("Revenue was $4.2m", "$4.8m", "We took USD 4.2 million", "We took USD 4.8 million"),
        ("Revenue was $4.2m", 4.8, "We took $4.2 million", "We took $4.8 million"),
        ("We carried 240,200 people", 281_900, "All 240200 paid", "All 281900 paid"),
        ("Margin was 12.5%", 0.131, "A margin of 12.5 per cent", "A margin of 13.1 per cent"),
        ("Closed on 30 June 2026", "30 September 2026", "As of June 30, 2026", "As of September 30, 2026"),
        ("Report Q2 2026", "Q3 2026", "The second quarter of 2026", "The third quarter of 2026"),
    ],
)
def test_one_value_sets_its_repeats(first, value, old, new):
    body = f"<p>{first}.</p><p>{old}.</p>"
    text, result = refreshed(body, {first_id(body): value})
    assert text.split("|")[1] == f"{new}."
    assert {one["of"] for one in result.to_dict()["repeats"]} == {first_id(body)}
    assert result.stale == []


@pytest.mark.parametrize(
    ("first", "value", "other"),
    [
        ("Fares grew 5%", 0.07, "<p>Freight fares grew 5%.</p>"),
        ("Margin was 12.5%", 0.131, "<p>Churn was 12.5%.</p>"),
        ("We have 1,200 staff", 1300, "<p>We sold 1,200 boats.</p>"),
        ("Revenue was $4.2m", 4_800_000, "<p>Costs were $4.2m.</p>"),
        ("Revenue was $4.2m", 4_800_000, "<p>It was $4.2m last year.</p>"),
        ("Revenue was $4.2m", 4_800_000, "<p>That is up from $4.2m.</p>"),
        ("Revenue was $4.2m", 4_800_000, "<p>That is €4.2m.</p>"),
        ("Revenue was $4.2m", "$4.8m", "<p>That is $4,200,000.</p>"),
        ("Revenue was $4.2m", 4_800_000, table("Site|Revenue", "North|$4.2m", "South|$4.2m")),
        ("Closed on 30 June 2026", "30 September 2026", "<p>The lease was signed on 30 June 2026.</p>"),
        ("Closed on 30 June 2026", "30 September 2026", "<p>The six months ended 30 June 2026.</p>"),
        ("Closed on 30 June 2026", "30 September 2026", table("Invoice|Due", "Rope|30 June 2026")),
        ("Report Q2 2026", "Q3 2026", table("Site|Q1 2026|Q2 2026", "North|7|8")),
    ],
)
def test_a_chance_equality_is_left_and_listed(first, value, other):
    body = f"<p>{first}.</p>{other}"
    _, result = refreshed(body, {first_id(body): value})
    assert [change.id for change in result.changes] == [first_id(body)]
    assert "not-supplied" in {finding.kind for finding in result.stale}


def test_equal_values_that_are_given_different_ones_set_no_repeat():
    body = "<p>Kiln: $4.2m.</p><p>Shop: $4.2m.</p><p>Yard: $4.2m.</p>"
    assert refreshed(body, {"kiln": 4_800_000, "shop": 4_200_000})[0] == "Kiln: $4.8m.|Shop: $4.2m.|Yard: $4.2m."


def test_slots_under_one_name_move_together_or_stay_together():
    day = '<b data-bind="day">{}</b>'.format
    body = f"{Q2}<p>At {day('30 June 2026')}</p><p>Signed {day('30 June 2026')}</p><p>To {day('2026-06-30')}</p>"
    assert refreshed(body, None, "Q3")[0].endswith("|30 September 2026|Signed |30 September 2026|To |2026-09-30")
    assert refreshed(body, {"day": {"constant": True}}, "Q3")[0].endswith("|30 June 2026|To |2026-06-30")


def test_constant_must_be_true():
    with pytest.raises(UsageError, match="can only be true"):
        refreshed(Q2, {"report": {"constant": False}})


def values_of(words):
    return [slot["value"] for slot in template.slots(page(f"<p>{words}</p>"))]


@pytest.mark.parametrize(
    "words",
    [
        "Graph 2: Fares",
        "Map 1. Routes",
        "It runs on Python 3.11 and firmware 4.2",
        "221B Baker Street",
        "Visit us at 12-14 High Street",
        "100 West 42nd Street",
        "Hauptstraße 12, Berlin",
        "12 rue de la Paix",
        "Unit 4, 7 Kiln Court",
        "See section 4, page 12 and Table A.1 of v2.1, on CO2 and COVID-19 in the 1990s, at example.com/2026/a1",
    ],
)
def test_labels_versions_and_street_numbers_are_neither_slots_nor_stale(words):
    assert values_of(words) == []
    assert refreshed(f"<p>{words}</p>", {})[1].stale == []


def test_a_number_that_is_no_data_keeps_its_id_and_leaves_the_others_theirs():
    body = "<p>Graph 2 shows 40 boats.</p>"
    assert [slot["id"] for slot in template.slots(page(body))] == ["graph-shows-boats"]
    assert refreshed(body, {"graph-shows": 3, "graph-shows-boats": 41})[0] == "Graph 3 shows 41 boats."


@pytest.mark.parametrize(
    ("old", "value", "new"),
    [
        ("1m 19s", 95, "1m 35s"),
        ("1m 19s", 119.7, "2m 0s"),
        ("1m 19s", 2, "2m 0s"),
        ("1m 19s", "2m", "2m"),
        ("1m 19s", "0:01:05", "1m 5s"),
        ("1m 19s", "1m", "1m 19s"),
        ("1m 09.5s", 61.25, "1m 01.3s"),
        ("2h 30m", 3.25, "3h 15m"),
        ("1h30m", {"value": 6000, "scale": 1}, "1h40m"),
        ("3 min 20 s", 245, "4 min 5 s"),
        ("8s", 75, "75s"),
    ],
)
def test_a_duration_is_one_value_and_keeps_its_form(old, value, new):
    assert values_of(f"Firing took {old}.") == [old]
    assert refreshed(f"<p>Firing took {old}.</p>", {"firing-took": value})[0] == f"Firing took {new}."


def test_the_parts_of_a_duration_can_still_be_given_by_their_ids():
    values = {"firing-took": 3, "firing-took-2": "15m"}
    assert refreshed("<p>Firing took 2h 30m.</p>", values)[0] == "Firing took 3h 15m."


def test_months_in_a_list_or_a_range_move_together():
    text, _ = refreshed(f"{Q2}<p>In April, May and June (Apr–Jun), June sales grew, said April Jones.</p>", None, "Q3")
    assert text.endswith("In July, August and September (Jul–Sep), September sales grew, said April Jones.")


def test_digits_in_no_slot_are_listed_until_given_a_value_or_marked_constant():
    body = "<p>Fares grew 40pc.</p><p>Odds: 3:1.</p><p>Sales volume 1,200.</p><p>Still 3:1.</p><p>12 New boats came</p>"
    found = {finding.id: finding.message.split("'")[1] for finding in refreshed(body, {})[1].stale}
    assert list(found.values()) == ["40pc", "3:1", "1,200", "3:1", "12"]
    fares, odds, volume, _, boats = found
    text, result = refreshed(body, {fares: 45, odds: {"constant": True}, volume: 1350, boats: "9"})
    assert text == "Fares grew 45pc.|Odds: 3:1.|Sales volume 1,350.|Still 3:1.|9 New boats came"
    assert result.stale == []


def test_a_period_that_stays_in_an_alt_text_is_told():
    body = f'{Q2}<img src="a.png" alt="Fares to June 2026"><img src="b.png" alt="Logo">'
    _, result = refreshed(body, {"picture.logo": {"constant": True}}, "Q3 2026")
    assert [finding.message for finding in result.stale] == [
        "'June 2026' still stands, and would be 'September 2026' in Q3 2026",
        "the picture was not replaced",
    ]


def test_the_old_categories_of_a_replaced_chart_are_not_stale():
    def chart(*categories):
        return {"chart.income-month": {"categories": categories, "series": [{"values": [1, 2]}] * 2}}

    template.refresh(Path(__file__).parents[2] / "samples/quarterly/q2.docx", chart("Q1 2026", "Q2 2026"), "a.docx")
    for values, is_stale in ((chart("Q2 2026", "Q3 2026"), False), (None, True)):
        found = template.refresh("a.docx", values, period="Q3 2026").stale
        assert any(finding.place == "chart label" for finding in found) == is_stale
