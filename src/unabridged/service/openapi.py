"""The OpenAPI 3.1 description. It is made from the commands' options and the published JSON's types."""

from collections.abc import Mapping
from typing import Any

import msgspec
from msgspec import Struct

from unabridged.render import schema
from unabridged.service.commands import JSON, JSON_LINES, MARKDOWN, PASSWORD_HEADER, Command, Parameter
from unabridged.service.errors import STATUSES
from unabridged.version import __version__

MEDIA_TYPES = (JSON, MARKDOWN, JSON_LINES)
#: The headers that carry the verdict, whatever the body's format.
HEADERS = {
    "Unabridged-Status": "The coverage's status.",
    "Unabridged-Ratio": "The share of the counted text that is out, from 0 to 1.",
    "Unabridged-Verdict": "The verdict in words, percent-encoded.",
    "Unabridged-Next": "After a window that is not the last, the cursor of the next.",
}
_TEXT = {"type": "string"}
_FILE = {"type": "string", "format": "binary"}


class Reading(Struct):
    """A document's Markdown, or one window's, and how much was read. next is the cursor of the next window."""

    name: str
    kind: str
    markdown: str
    next: str | None
    verdict: str
    coverage: schema.Coverage


class Cause(Struct):
    """code is stable. message and advice are for people."""

    code: str
    message: str
    advice: str


class Failure(Struct):
    """Why a request has no answer."""

    error: Cause


class Health(Struct):
    """requests is how many of the places are taken."""

    status: str
    version: str
    requests: int
    places: int


def description(commands: Mapping[str, Command]) -> dict[str, Any]:
    records = Reading, schema.Document, schema.Window, schema.Check, Failure, Health
    references, schemas = msgspec.json.schema_components(records, ref_template="#/components/schemas/{name}")
    *readings, check, failure, health = references
    schemas["Cause"]["properties"]["code"] = {**_TEXT, "enum": list(STATUSES)}
    failures: dict[str, Any] = {
        str(status): {
            "description": "Codes: " + ", ".join(code for code in STATUSES if STATUSES[code] == status),
            "content": {JSON: {"schema": failure}},
        }
        for status in STATUSES.values()
    }
    failures["503"]["headers"] = {"Retry-After": {"description": "Seconds to wait.", "schema": {"type": "integer"}}}
    answers: dict[str, tuple[str, dict[str, Any]]] = {
        "/read": ("Read a document", {JSON: {"anyOf": readings}, MARKDOWN: _TEXT, JSON_LINES: _TEXT}),
        "/check": ("Measure how much of a document a text holds", {JSON: check}),
    }
    paths: dict[str, Any] = {
        path: {"post": _operation(path, command, *answers[path], failures)} for path, command in commands.items()
    }
    alive = {"200": {"description": "The server is up.", "content": {JSON: {"schema": health}}}}
    paths["/health"] = {"get": {"operationId": "health", "security": [], "responses": alive}}
    return {
        "openapi": "3.1.0",
        "info": {"title": "unabridged", "version": __version__},
        "security": [{"token": []}, {}],
        "paths": paths,
        "components": {"schemas": schemas, "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
    }


def _operation(
    path: str, command: Command, summary: str, bodies: Mapping[str, Any], failures: Mapping[str, Any]
) -> dict[str, Any]:
    parameters = [
        {"name": PASSWORD_HEADER, "in": "header", "description": each.meaning, "schema": _TEXT}
        if name == "password"
        else {"name": name, "in": "query", "description": each.meaning, "schema": _schema(each)}
        for name, each in command.parameters.items()
    ]
    fields = {**dict.fromkeys(command.files, _FILE), "password": _TEXT}
    form = {"type": "object", "properties": fields, "required": command.files[:1]}
    answer = {
        "description": "The answer, with the verdict in its headers.",
        "headers": {name: {"description": meaning, "schema": _TEXT} for name, meaning in HEADERS.items()},
        "content": {media_type: {"schema": body} for media_type, body in bodies.items()},
    }
    return {
        "operationId": path.strip("/"),
        "summary": summary,
        "parameters": parameters,
        "requestBody": {
            "description": "The document's bytes, of any Content-Type, or a form. A form's fields may be options.",
            "required": True,
            "content": {"application/octet-stream": {"schema": _FILE}, "multipart/form-data": {"schema": form}},
        },
        "responses": {"200": answer, **failures},
    }


def _schema(parameter: Parameter) -> dict[str, Any]:
    facts = {"type": parameter.type, "enum": parameter.choices or None, "default": parameter.default}
    return {name: value for name, value in facts.items() if value is not None}
