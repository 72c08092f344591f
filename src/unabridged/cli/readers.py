"""The `readers` command: list them, seal a release, and activate one."""

import argparse
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from unabridged.cli.arguments import Commands, add_command
from unabridged.cli.output import DONE, report, write
from unabridged.render import escape

if TYPE_CHECKING:
    from unabridged.plugins.registry import ListedReader

_CONFIG = "the approved readers; by default unabridged/config.toml under $XDG_CONFIG_HOME"


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "readers", _list, "list the readers, their versions and their order", "", "--json")
    parser.add_argument("--config", metavar="FILE", help=_CONFIG)
    parser.add_argument("--json", action="store_true", help="print a JSON list")
    nested = parser.add_subparsers(title="commands", metavar="COMMAND")

    seal = add_command(nested, "seal", _seal, "record the hashes of a release's folder", "releases/subtitles-1.0")
    seal.add_argument("folder", metavar="DIR", help="a folder such as `pip install --target DIR` makes")

    activate = add_command(nested, "activate", _activate, "pick a reader's version for later runs", "subtitles 1.0")
    activate.add_argument("name", metavar="NAME")
    activate.add_argument("version", metavar="VERSION")
    activate.add_argument("--config", metavar="FILE", default=argparse.SUPPRESS, help=_CONFIG)


def _list(arguments: argparse.Namespace) -> int:
    import dataclasses
    import json

    from unabridged.plugins import load_config
    from unabridged.plugins.registry import listing

    readers = listing(load_config(arguments.config))
    if arguments.json:
        write([json.dumps([dataclasses.asdict(reader) for reader in readers], indent=2), "\n"])
    else:
        write(_table(readers))
    return DONE


def _table(readers: "Sequence[ListedReader]") -> Iterator[str]:
    rows = [["order", "reader", "version", "origin", "takes"]]
    for reader in readers:
        standing = "" if reader.order else "only when named" if reader.approved else "not approved"
        remark = "; ".join(filter(None, [" ".join(reader.kinds or ()), standing, reader.fault]))
        cells = [str(reader.order or "-"), reader.name, reader.version, reader.origin, remark]
        rows.append([escape.one_line(cell) for cell in cells])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(map(str.ljust, row, widths)).rstrip() + "\n"


def _seal(arguments: argparse.Namespace) -> int:
    from unabridged.plugins import releases

    for entry in releases.seal(arguments.folder):
        write([f"sealed {entry}. To use it, run `unabridged readers activate {entry.name} {entry.version}`.\n"])
    return DONE


def _activate(arguments: argparse.Namespace) -> int:
    from unabridged.plugins import load_config, releases

    config = load_config(arguments.config)
    entry = releases.activate(arguments.name, arguments.version)
    write([f"activated {entry}\n"])
    if config.readers and not {entry.name, str(entry)} & {*config.readers}:
        report(f'{config.path} decides which readers run. For this to take effect, put "{entry.name}" in its list.')
    return DONE
