"""Each folder in `graphs` holds reports, with the graphs and slots that one version gave. It never changes."""

import json
from pathlib import Path

import jsonschema
import pytest

from unabridged import template
from unabridged.template.graph import schema

GRAPHS = Path(__file__).parent / "graphs"
each_report = pytest.mark.parametrize("report", sorted(GRAPHS.glob("v*/report.*")), ids=lambda path: path.name)


def stored(report, what):
    return json.loads(report.with_name(f"{what}{report.suffix}.json").read_bytes())


def outline(node):
    return [node["id"], node["anchor"], node["role"], node["class"], list(map(outline, node["children"]))]


def test_todays_version_has_a_sample():
    assert stored(GRAPHS / f"v{schema.VERSION}" / "report.docx", "graph")["schema_version"] == schema.VERSION


@each_report
def test_the_graph_still_meets_the_schema_and_describes_its_report(report):
    jsonschema.validate(old := stored(report, "graph"), schema.json_schema())
    assert outline(template.infer(report)["root"]) == outline(old["root"])


@each_report
def test_a_mapping_made_then_still_fits(report):
    assert {slot["id"]: slot["value"] for slot in template.slots(report)} == stored(report, "values")
