"""The census of an archive counts its members and their bytes. Each member has a census of its own."""

from unabridged.coverage.census import Census
from unabridged.parsers.archives import members, stored_sizes
from unabridged.source import Source

_INDEPENDENCE = "The census shares the archive's list of members with the reader. Each member has a census of its own."


def survey(source: Source) -> Census:
    return Census({}, _INDEPENDENCE, lambda: len(source.shared(members)), lambda: filter(None, stored_sizes(source)))
