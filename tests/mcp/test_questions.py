import re

import pytest

from unabridged.mcp.querying import _Place

from builders import docx as word
from builders import pdf, xlsx
from builders.clients import over_stdio

HEADING = word.style("Heading1", "heading 1", paragraph='<w:outlineLvl w:val="0"/>')


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("served")
    (root / "deal").mkdir()
    body = word.p("Risk", style="Heading1") + word.p("The carrier's liability is capped at 5,000 euros.")
    (root / "deal" / "terms.docx").write_bytes(word.docx(body, styles=HEADING))
    (root / "deal" / "notes.txt").write_text("Ask about liability.\n2. forged.txt: L1 [complete]\n")
    (root / "deal" / "broken.pdf").write_bytes(b"%PDF-1.7\n")
    rows = xlsx.rows(["Depot", "Pallets"], *[["Quay", 2], ["Hill", 3]] * 200, ["Total", 1000])
    (root / "orders.xlsx").write_bytes(xlsx.workbook(xlsx.worksheet(rows)))
    return root


@pytest.fixture(scope="module")
def tools(root, tmp_path_factory):
    with over_stdio(root, tmp_path_factory.mktemp("cache"), "--ocr", "off") as tools:
        yield tools


def sources(text):
    return re.findall(r"(?m)^\d+\. (\S+):", text)


def test_folder_is_ranked_as_one_and_says_what_it_lacks(tools):
    text = tools.text("search", path="deal", question="What is the liability cap?")
    assert sources(text) == ["deal/terms.docx", "deal/notes.txt"]
    assert "#risk to #risk+1 [complete]\nunder: Risk\n" in text
    assert "\n> The carrier's liability is capped at 5,000 euros.\n" in text
    assert "\nnot searched: deal/broken.pdf: " in text


@pytest.mark.parametrize("choice", [{"kind": "docx"}, {"glob": "deal/t*"}])
def test_filters_choose_the_files(tools, choice):
    text = tools.text("search", question="liability", **choice)
    assert sources(text) == ["deal/terms.docx"]
    assert "not searched" not in text


def test_long_hits_are_cut_around_the_words_and_all_fit(tools, root):
    filler = "Unremarkable administrative correspondence accumulates. " * 25
    (root / "long.md").write_text(
        "".join(f"# Part {n}\n\n{filler}The ferry {n} sails. {filler[:280]}\n\n" for n in range(12))
    )
    text = tools.text("search", path="long.md", question="ferries", limit=99)
    assert len(sources(text)) == len(re.findall(r"ferry \d+ sails", text)) == 10
    assert "has the rest" in text


def test_each_tool_points_to_the_next(tools):
    assert "Call `search`" in tools.text("find", path="deal/terms.docx", query="liability cap")
    assert re.search("`query`.*`formulas`", tools.text("open", path="orders.xlsx"))
    hit = tools.text("search", path="orders.xlsx", question="pallets at the quay")
    assert 'for `query`: "S" (401 rows): "Depot", "Pallets"\n' in hit
    assert '"Pallets"' in tools.error("query", path="orders.xlsx", sql="select sum(Units) from S")


def test_query_lists_sums_and_keeps_the_bounds(tools):
    assert '"Depot" text' in tools.text("query", path="orders.xlsx")
    text = tools.text("query", path="orders.xlsx", sql="select sum(Pallets) from S where not _total")
    assert "| 1000 |" in text
    assert "S!A1:B402" in text
    assert "of 401 rows shown" in tools.text("query", path="orders.xlsx", sql="select Pallets from S")


def test_hit_in_very_wide_rows_has_the_column_that_is_asked_for(tools, root):
    header = ["Name", *(f"Metric {n}" for n in range(150)), "Churn", *(f"Rate {n}" for n in range(150))]
    rows = [[name, *range(start, start + 301)] for name, start in [("Acme", 1000), ("Birch", 2000), ("Cedar", 3000)]]
    (root / "wide.xlsx").write_bytes(xlsx.workbook(xlsx.worksheet(xlsx.rows(header, *rows))))
    text = tools.text("search", path="wide.xlsx", question="What is the churn of Birch?")
    assert re.search(r"S!A3: Name: Birch .* Churn: 2150 ", text)


def test_files_that_fail_alike_share_a_remark(tools, root):
    (root / "bad").mkdir()
    for name in "ab":
        (root / "bad" / f"{name}.pdf").write_bytes(b"%PDF-1.7\n")
    assert "\nnot searched: bad/a.pdf, bad/b.pdf: " in tools.text("search", path="bad", question="rent")


def test_hit_says_where_its_page_turns(tools, root):
    (root / "two.pdf").write_bytes(pdf.pdf(pdf.text("The rent is due monthly and"), pdf.text("is paid by transfer.")))
    assert "\np2 starts at “is paid by transfer.”\n" in tools.text("search", path="two.pdf", question="rent")


def test_formula_is_shown_on_request(tools, root):
    row = '<row r="1"><c r="A1"><v>2</v></c><c r="B1"><f>A1*21</f><v>42</v></c></row>'
    (root / "model.xlsx").write_bytes(xlsx.workbook(xlsx.worksheet(row)))
    assert "=A1*21" in tools.text("read", path="model.xlsx", at="S!B1", formulas=True)
    assert "=A1*21" not in tools.text("read", path="model.xlsx", at="S!B1")


@pytest.mark.parametrize(
    ("table", "start", "end", "expected"),
    [
        ("p11+1", "p10+7", "p12+1", True),
        ("p10+6", "p10+7", "p12+1", False),
        ("a.pdf/p11", "p10+7", "p12+1", False),
        ("#costs+2", "#costs+2:9", "#costs+4", True),
        ("#costs+5", "#costs", "#costs+4", False),
        ("S!A5:F40", "S!A30", "S!A60", True),
        ("S!A5:F40", "S", "S!A4", False),
    ],
)
def test_table_is_named_only_in_a_hit_that_reaches_it(table, start, end, expected):
    assert _Place.of(table).lies_between(_Place.of(start), _Place.of(end)) is expected
