"""The command that runs the MCP server."""

from unabridged.cli.arguments import Commands


def add_commands(commands: Commands) -> None:
    pass
