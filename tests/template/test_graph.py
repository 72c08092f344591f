import json
from pathlib import Path

import jsonschema
import pytest

from unabridged import template
from unabridged.cli import main
from unabridged.template import graph as nodes
from unabridged.template.graph import schema

from builders.docx import docx, p, r

SCHEMA = json.loads((Path(__file__).parents[2] / "docs/templates/graph.schema.json").read_bytes())


def bookmark(name, content):
    return f'<w:bookmarkStart w:id="1" w:name="{name}"/>{content}<w:bookmarkEnd w:id="1"/>'


def page(body):
    return f"<!DOCTYPE html><html><body>{body}</body></html>".encode()


def walk(node):
    yield node
    for child in node["children"]:
        yield from walk(child)


def by_anchor(file, **options):
    graph = template.infer(file, **options)
    jsonschema.validate(graph, SCHEMA)
    return {node["anchor"]["value"]: node for node in walk(graph["root"])}


def classes(file, *anchors, **options):
    found = by_anchor(file, **options)
    return [found[anchor]["class"] for anchor in anchors]


def test_the_published_schema_is_current():
    assert schema.json_schema() == SCHEMA


def test_no_run_of_a_split_value_is_frozen_even_at_threshold_zero():
    file = docx(p(r("Sales were "), r("$"), r("4.2"), r("m"), r(" in all.")) + p(r("Thanks.")))
    anchors = "body/p[1]", *(f"body/p[1]/r[{n}]" for n in range(1, 6)), "body/p[2]"
    expected = ["needs-review", "frozen", "needs-review", "needs-review", "needs-review", "frozen", "frozen"]
    assert classes(file, *anchors, confidence_threshold=0) == expected


def test_a_bookmarked_value_is_surgical_unless_it_is_under_the_threshold():
    file = docx(p(r("Signed by "), bookmark("signer", r("the board"))))
    assert classes(file, "bookmark(signer)") == ["surgical"]
    assert classes(file, "bookmark(signer)", "body/p[1]/r[1]", confidence_threshold=1) == ["needs-review"] * 2


@pytest.mark.parametrize(
    ("marked", "slots"),
    [
        ("Our revenue reached $4.2m at last.", {"mark": "$4.2m"}),
        ("Total revenue: $4.2m", {"mark": "$4.2m"}),
        ("Revenue was $4.2m. Margin was 12%.", {"revenue": "$4.2m", "margin": "12%"}),
        ("It was a good year.", {}),
        ("12 High Street, Old Town", {"mark": "12 High Street, Old Town"}),
    ],
)
def test_a_bookmark_over_prose_is_not_one_value(marked, slots):
    assert {slot["id"]: slot["value"] for slot in template.slots(docx(p(bookmark("mark", r(marked)))))} == slots


def test_each_public_name_is_a_function_and_no_module():
    for _ in range(2):  # the first use imports the modules
        assert all(callable(getattr(template, name)) for name in template.__all__)


def test_the_two_rules_override_a_declared_role():
    file = page(
        '<img id="logo" data-role="static-chrome" src="a.png"><p id="sum" data-role="static-chrome">$4.2m</p>'
        '<p id="odd" data-role="kpi-value">None</p><p id="by" data-role="metadata">Finance</p>'
    )
    assert classes(file, "logo", "sum", "odd", "by") == ["regenerate", "needs-review", "needs-review", "frozen"]
    assert classes(file, "logo", confidence_threshold=1) == ["regenerate"]
    assert [by_anchor(file)[id]["role"] for id in ("sum", "odd", "by")] == ["static-chrome", "kpi-value", "metadata"]


@pytest.mark.parametrize(
    ("body", "period"),
    [
        ("<p>Better than Q1 2026.</p><h1>Report for Q2 2026</h1>", "Q2 2026"),
        ("<h1>Report</h1><p>We were founded in 1998.</p>", None),
    ],
)
def test_the_source_period_is_the_reports_own(body, period):
    assert template.infer(page(body))["root"]["provenance"]["source_period"] == period


@pytest.mark.parametrize("change", [{"data_shaped_literal": True}, {"role": "chart"}, {"confidence": 2}])
def test_the_schema_holds_the_rules(change):
    graph = template.infer(page("<p>Hello</p>"))
    graph["root"] |= change
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(graph, SCHEMA)


@pytest.fixture
def infer(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("q2.docx").write_bytes(docx(p(r("Sales: $4.2m"))))
    return lambda *flags: main(["template", "infer", "--in", str(tmp_path / "q2.docx"), *flags])


def test_the_command_writes_the_graph_and_a_summary(infer, capsys):
    assert infer("--out", "g.json", "--format", "json") == 0
    graph, summary = json.loads(Path("g.json").read_bytes()), json.loads(capsys.readouterr().out)
    assert (graph["template_id"], graph["format"], graph["root"]["provenance"]["source"]) == ("q2", "office", "q2.docx")
    assert summary["nodes"] == summary["classes"]["needs-review"] == len(list(walk(graph["root"])))


@pytest.mark.parametrize(
    "flags", [("--out", "q2.docx"), ("--confidence-threshold", "nan"), ("--template-id", ""), ("--names", "none.txt")]
)
def test_a_refusal_writes_nothing(infer, flags):
    before = Path("q2.docx").read_bytes()
    assert infer("--out", "g.json", *flags) == 2
    assert {path.name: path.read_bytes() for path in Path().iterdir()} == {"q2.docx": before}


@pytest.mark.parametrize(
    ("name", "fault"), [("_class", lambda *_: "frozen"), ("_class", lambda *_: "odd"), ("Ids.claim", lambda *_: "same")]
)
def test_an_invalid_graph_is_not_written(infer, monkeypatch, capsys, name, fault):
    monkeypatch.setattr(f"{nodes.__name__}.{name}", fault)
    assert infer("--out", "g.json") == 2
    assert "the graph is not valid" in capsys.readouterr().err
    assert not Path("g.json").exists()
