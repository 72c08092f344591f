"""The graph as it is published. The JSON Schema and the check of a graph are both made from these types and rules.

The docstrings here are the descriptions in the JSON Schema.
"""

from typing import Annotated, Any, Literal, NamedTuple

import msgspec
from msgspec import Meta, Struct, field

from unabridged.errors import DamagedError
from unabridged.template.model import Role

Version = Literal[1]
VERSION: Version = 1

Class = Literal["frozen", "surgical", "regenerate", "needs-review"]
Method = Literal["native-parse", "rule-based"]
Name = Annotated[str, Meta(min_length=1)]


class Anchor(Struct):
    """Where a node lies in the report."""

    kind: Literal["ooxml_path", "element_id", "css_selector"]
    value: Name


class Provenance(Struct):
    """method is native-parse where the file itself says what the node is. source is the file's name."""

    method: Method
    source: str
    source_period: str | None


class Node(Struct):
    """An element of the report. id is unique in the graph. data_shaped_literal says that a value lies within it."""

    id: Name
    anchor: Anchor
    role: Role
    class_: Class = field(name="class")
    confidence: Annotated[float, Meta(ge=0, le=1)]
    provenance: Provenance
    data_shaped_literal: bool
    children: "list[Node]"


class Graph(Struct):
    """A Report Structure Graph: the elements of a Word or HTML report, in document order."""

    schema_version: Version
    format: Literal["office", "html"]
    template_id: Name
    root: Node


class _Rule(NamedTuple):
    description: str
    field: str
    values: tuple[object, ...]
    classes: tuple[Class, ...]


_RULES = (
    _Rule("a drawing is always regenerate", "role", ("chart", "image"), ("regenerate",)),
    _Rule(
        "a node with a data-shaped literal is never frozen",
        "data_shaped_literal",
        (True,),
        ("surgical", "regenerate", "needs-review"),
    ),
)


def json_schema() -> dict[str, Any]:
    schema = msgspec.json.schema(Graph)
    schema["$defs"]["Node"]["allOf"] = [
        {
            "description": rule.description,
            "if": {"properties": {rule.field: {"enum": list(rule.values)}}},
            "then": {"properties": {"class": {"enum": list(rule.classes)}}},
        }
        for rule in _RULES
    ]
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


def checked(graph: Graph) -> dict[str, Any]:
    """The graph as plain data, if it meets the schema and its ids are unique."""
    try:
        plain: dict[str, Any] = msgspec.to_builtins(graph)
        msgspec.convert(plain, Graph)
    except msgspec.ValidationError as error:
        raise _invalid(str(error)) from error
    except RecursionError as error:
        raise _invalid("its elements are nested too deeply for JSON") from error
    ids, waiting = set(), [plain["root"]]
    while waiting:
        node = waiting.pop()
        if node["id"] in ids:
            raise _invalid(f"two nodes have the id {node['id']}")
        for rule in _RULES:
            if node[rule.field] in rule.values and node["class"] not in rule.classes:
                raise _invalid(f"{node['id']} is {node['class']}, but {rule.description}")
        ids.add(node["id"])
        waiting += node["children"]
    return plain


def _invalid(cause: str) -> DamagedError:
    return DamagedError(f"the graph is not valid, so it was not written: {cause}. Save the report anew, and try again.")
