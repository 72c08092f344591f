"""The `template` command."""

from unabridged.cli.arguments import Commands


def add_commands(commands: Commands) -> None:
    pass
