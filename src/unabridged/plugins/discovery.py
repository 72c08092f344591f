"""Makes the roster from the config, the sealed releases and the installed plug-ins, and imports none of them."""

import os
from collections.abc import Sequence

from unabridged.errors import UsageError
from unabridged.plugins import releases
from unabridged.plugins.choosing import Roster, candidates
from unabridged.plugins.config import BUILT_IN, Config, load_config, split_choice
from unabridged.plugins.entry import Entry, installed
from unabridged.readers.registry import BUILT_IN_KINDS, config_file
from unabridged.version import __version__

_BUILT_IN_ENTRIES = [Entry(name, __version__) for name in BUILT_IN_KINDS]


#: A config or its path, or a roster that was made from one.
ConfigLike = Config | Roster | str | os.PathLike[str]


def roster(config: ConfigLike | None = None, pinned: str | None = None) -> Roster:
    """The approved readers. It refuses one that is missing or altered, and a `pinned` one that is not among them."""
    if isinstance(config, Roster):
        return config
    if not isinstance(config, Config | str | os.PathLike | None):
        raise UsageError(f"`config` is a path, a Config or None, not {type(config).__name__}.")
    config = config if isinstance(config, Config) else load_config(config)
    made = unverified_roster(config)
    if pinned is not None:
        _check_approved(split_choice(pinned)[0], made, config)
    for entry in candidates(made, pinned):
        if entry.origin == "sealed":
            releases.verify(entry)
    return made


def unverified_roster(config: Config) -> Roster:
    active = releases.active()
    choices = _spelt_out(config.readers or (*active, BUILT_IN))
    known = (
        available() if any(split_choice(choice)[0] not in BUILT_IN_KINDS for choice in choices) else _BUILT_IN_ENTRIES
    )
    order = [_resolved(choice, known, active, config) for choice in choices]
    # A version in the config approves that version alone.
    spares = [entry for entry in known if entry.name in choices and entry not in order]
    return Roster(tuple(order), tuple(spares))


def available() -> list[Entry]:
    """All readers, approved or not. No plug-in passes for one of ours, nor an installed one for a sealed one."""
    sealed = releases.sealed()
    taken = set(map(str, sealed))
    return [
        *_BUILT_IN_ENTRIES,
        *sealed,
        *(entry for entry in installed() if entry.name not in BUILT_IN_KINDS and str(entry) not in taken),
    ]


def _spelt_out(choices: Sequence[str]) -> list[str]:
    named = {split_choice(choice)[0] for choice in choices}
    rest = [name for name in BUILT_IN_KINDS if name not in named]
    return [each for choice in choices for each in (rest if choice == BUILT_IN else [choice])]


def _resolved(choice: str, known: Sequence[Entry], active: dict[str, str], config: Config) -> Entry:
    name, version = split_choice(choice)
    if not version and name not in BUILT_IN_KINDS:
        version = active.get(name, "")
    named = [entry for entry in known if entry.name == name]
    found = [entry for entry in named if (entry.version == version if version else entry.origin != "sealed")]
    if len(found) == 1:
        return found[0]
    if found:
        raise UsageError(f"{len(found)} installed packages have a reader named {name}. Uninstall all but one.")
    if named and not version:
        raise UsageError(
            f"no release of the reader {name} is active. Run `unabridged readers activate {name} {named[-1].version}`."
        )
    where = f"{config.path}: " if config.readers and config.path else ""
    there = ", ".join(map(str, available()))
    wanted = f"{name}@{version}" if version else name
    raise UsageError(f"{where}there is no reader {wanted}. Install or seal it, or choose among: {there}.")


def _check_approved(name: str, made: Roster, config: Config) -> None:
    if all(entry.name != name for entry in made.order) and any(entry.name == name for entry in available()):
        raise UsageError(
            f'the reader {name} is not approved. Add "{name}" to `readers` in {config.path or config_file()}, '
            f"or choose one of: {', '.join(map(str, made.order))}."
        )
