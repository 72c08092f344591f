"""The public names, arguments, flags and MCP tools, one to a line. Run it to see those that the manual shows."""

import argparse
import asyncio
import enum
import inspect
import re
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import unabridged
from unabridged.cli import build_parser

PACKAGES = ["unabridged", *(f"unabridged.{name}" for name in ("ingest", "plugins", "store", "template"))]
OTHERS = {
    "unabridged.audit": "Invented Missing Share",
    "unabridged.chunks": "Metadata estimate_tokens",
    "unabridged.integrations.langchain": "UnabridgedLoader",
    "unabridged.integrations.llamaindex": "UnabridgedReader",
    "unabridged.model": "Block Box Cell Code Figure Formula Gap Grid Heading Label Lines ListItem Mark Note Paragraph "
    "PartKind Quotation Reason Role SheetCell Span Table Unit",
    "unabridged.options": "Options",
}
#: The library makes these, so their constructors are its own affair.
MADE_BY_CALLERS = {"Config", "Count", "Format", "Limits", "Omission", "Options", "Reader", "Scope"}
#: The manual shows the members of these, which a caller is handed, though it may not name the class.
HANDED_OUT = {
    "Change", "Doubt", "Invented", "Item", "Metadata", "Missing", "Omission", "Reason", "Role", "Roster", "Share",
    "Status", "StoreEntry", "Summary", "Unit",
}  # fmt: skip

ROOT = Path(__file__).parents[2]
FOR_DEVELOPERS = {"architecture.md", "benchmarks.md", "fuzzing.md", "glossary.md"}


def lines():
    return sorted({*_library(), *_commands(build_parser(), "unabridged"), *_tools()})


def shown():
    """The lines whose names all stand as code in the user's manual."""
    pages = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md"), *(ROOT / "skills").rglob("*.md")]
    texts = [page.read_text(encoding="utf-8") for page in pages if page.name not in FOR_DEVELOPERS]
    code = " ".join(piece for text in texts for piece in re.findall(r"```.*?```|`[^`]+`", text, re.DOTALL))
    words = {*re.findall(r"\w+", code), *re.findall(r"-[\w-]+", code)}
    return [line for line in lines() if words.issuperset(_names(line))]


def _names(line):
    if line.startswith("$"):
        return [word for word in line.split()[1:] if not word.isupper() or word.startswith("-")]
    path, _, value = line.partition(" = ")  # the manual shows an enumeration's members by their values
    *outer, last = re.findall(r"\w+", re.sub(r" at \d+$", "", path))
    return [*(name for name in outer if name[0].isupper() and name not in HANDED_OUT), value or last]


def _library():
    document = unabridged.extract(b"Some attributes are set only on an instance.")
    for kind, made in (("Document", document), ("Part", document.parts[0])):
        yield from (f"unabridged.{kind}.{name}" for name in dir(made) if not name.startswith("_"))
    listed = {name: import_module(name).__all__ for name in PACKAGES} | {k: v.split() for k, v in OTHERS.items()}
    for module, names in listed.items():
        for name in names:
            value, path = getattr(import_module(module), name), f"{module}.{name}"
            yield path
            if inspect.isclass(value):
                yield from _members(value, path)
                if name in MADE_BY_CALLERS or module.startswith(("unabridged.model", "unabridged.integrations")):
                    yield from () if issubclass(value, enum.Enum) else _parameters(value, path)
            elif callable(value):
                yield from _parameters(value, path)


def _members(kind, path):
    ours = [base for base in kind.__mro__ if base.__module__.startswith("unabridged")]
    yield from (f"{path} is {base.__name__}" for base in kind.__mro__[1:-3] if issubclass(kind, Exception))
    if issubclass(kind, enum.Enum):
        yield from (f"{path}.{member.name} = {member.value}" for member in kind)
        return
    for name in {name for base in ours for name in (*vars(base), *inspect.get_annotations(base))}:
        if not name.startswith("_"):
            yield f"{path}.{name}"
            if inspect.isfunction(member := getattr(kind, name, None)) or inspect.ismethod(member):
                yield from _parameters(member, f"{path}.{name}")


def _parameters(function, path):
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    for place, parameter in enumerate(parameters, 1):
        position = f" at {place}" if parameter.kind is parameter.POSITIONAL_OR_KEYWORD else ""
        optional = "" if parameter.default is parameter.empty else "="
        yield f"{path}({parameter.name}{optional}){position}"


def _commands(parser, path):
    yield f"$ {path}"
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, command in action.choices.items():
                yield from _commands(command, f"{path} {name}")
        elif not isinstance(action, argparse._HelpAction):
            value = "" if action.nargs == 0 or not action.option_strings else " VALUE"
            for word in action.option_strings or [action.metavar or action.dest.upper()]:
                yield f"$ {path} {word}{value}"
                yield from (f"$ {path} {word} {choice}" for choice in action.choices or ())


def _tools():
    from unabridged.mcp.server import build

    for tool in asyncio.run(build(SimpleNamespace(roots="", store=None)).list_tools()):
        required = tool.input_schema.get("required", ())
        yield from (
            f"mcp {tool.name}({name}{'=' * (name not in required)})" for name in tool.input_schema["properties"]
        )


if __name__ == "__main__":
    print(*shown(), sep="\n")
