"""The readers that come with the package."""

from unabridged.kinds import KINDS, Kind

_PLAIN = "plain"


def usual_reader(kind: Kind) -> str:
    return _PLAIN if kind.reader == "text" else kind.reader


def _kinds_by_reader() -> dict[str, list[str]]:
    taken: dict[str, list[str]] = {}
    for kind in KINDS.values():
        if kind.reader and usual_reader(kind) != _PLAIN:
            taken.setdefault(usual_reader(kind), []).append(kind.name)
    # Last, since it takes what others read better. It takes no markup or mail, whose lines are not their text.
    return taken | {_PLAIN: [kind.name for kind in KINDS.values() if kind.census in ("text", "csv")]}


#: The kinds that each takes, in the default order of preference.
OWN = _kinds_by_reader()


def as_read_by(name: str, kind: Kind) -> Kind:
    return kind._replace(reader="text", census="text") if name == _PLAIN and kind.reader else kind
