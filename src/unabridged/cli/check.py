"""The command that audits a text, or our own output, against its source."""

from unabridged.cli.arguments import Commands


def add_commands(commands: Commands) -> None:
    pass
