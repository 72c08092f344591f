"""The command that writes source and text side by side as a web page."""

from unabridged.cli.arguments import Commands


def add_commands(commands: Commands) -> None:
    pass
