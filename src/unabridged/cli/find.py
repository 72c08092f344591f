"""The command that searches files and folders."""

from unabridged.cli.arguments import Commands


def add_commands(commands: Commands) -> None:
    pass
