"""Runs a plug-in on a file, checks what it yields, and picks the census that judges it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice

from unabridged.coverage.census import Census, survey
from unabridged.coverage.tally import of_stream
from unabridged.document.opening import Opened, PluginContents
from unabridged.kinds import KINDS, TEXT_KINDS, Kind, by_suffix, media_type_of
from unabridged.model import Block, Contents, Gap, PartKind, PartPlan, Reason, descend
from unabridged.plugins.entry import Entry
from unabridged.plugins.interface import Decline, File, Format, Reader
from unabridged.plugins.loading import blamed_on, broken, load
from unabridged.source import Source

#: What a format that we don't know is taken for.
_CARRIERS = frozenset({*(kind.name for kind in TEXT_KINDS), "zip", "tar", "gzip", "ole", "sqlite", "binary"})


def offer(entry: Entry, opened: Opened) -> Opened | None:
    """The file as the plug-in reads it, or None if it does not take such files. It may raise `Decline`."""
    reader = load(entry)
    if new := _format_of(reader, opened):
        kind, media_type = Kind(new.name, new.description, " ".join(new.suffixes)), new.media_type
    elif opened.kind.name in reader.kinds:
        kind, media_type = opened.kind, media_type_of(opened.kind.name)
    else:
        return None
    file = File(opened.plain, kind.name)
    census = partial(_our_census, opened.plain, kind) if kind.census else partial(_its_census, entry, reader, file)
    plugin = PluginContents(_contents(entry, reader, file), census, media_type)
    return opened._replace(kind=kind, notices=[] if new else opened.notices, plugin=plugin)


def _format_of(reader: Reader, opened: Opened) -> Format | None:
    """A kind that we know stays that kind, so that no plug-in puts its own count in the place of ours."""
    suffix = opened.stored.suffix
    if opened.is_forced or opened.kind.name not in _CARRIERS or by_suffix(suffix) not in (None, KINDS["text"]):
        return None
    return next((each for each in reader.formats if suffix in (s.lower().lstrip(".") for s in each.suffixes)), None)


def _our_census(source: Source, kind: Kind) -> Census:
    census = survey(source, kind)
    said = "A plug-in read the file, and all its parts are set against our census as one. Beside our own reader:"
    return census._replace(independence=f"{said} {census.independence}")


def _its_census(entry: Entry, reader: Reader, file: File) -> Census:
    if not (count := reader.count):
        return Census({}, f"There is no census of this format, and the reader {entry} has no count: nothing is proved.")

    def texts() -> Iterator[str]:
        with blamed_on(entry):
            yield from count.texts(file)

    said = f"The reader {entry} made its own count, which unabridged can't check. It says: {count.independence}"
    return Census({"text": lambda: of_stream(texts(), texts)}, said)


def _contents(entry: Entry, reader: Reader, file: File) -> Contents:
    with blamed_on(entry, Decline):
        made = reader.read(file)
        contents = made if isinstance(made, Contents) else _one_body(made, partial(reader.read, file))
        plans = list(contents.parts) or [PartPlan("body", PartKind.BODY, tuple)]
        if len({plan.name for plan in plans if plan.name and plan.kind is not PartKind.ATTACHMENT}) < len(plans):
            raise broken(entry, "planned a part that is an attachment, or has no name of its own")

    def read(plan: PartPlan) -> Iterator[Block]:
        with blamed_on(entry):
            for block in plan.read():
                _check(entry, block)
                yield block
        if plan is plans[-1]:
            yield from map(replace, file._remarks)

    return contents._replace(parts=[plan._replace(read=partial(read, plan), sources=()) for plan in plans])


def _one_body(blocks: Iterable[Block], again: Callable[[], Iterable[Block] | Contents]) -> Contents:
    """A generator can decline only once it runs, so its first block is taken now, and kept for the first reading."""
    rest = iter(blocks)
    started = [chain(list(islice(rest, 1)), rest)]

    def read() -> Iterable[Block]:
        made = started.pop() if started else again()
        if isinstance(made, Contents):
            raise TypeError("it gave blocks at first, and then parts")
        return made

    return Contents([PartPlan("body", PartKind.BODY, read)])


def _check(entry: Entry, outermost: Block) -> None:
    for block in descend([outermost]):
        if not isinstance(block, Block) or type(block).__module__ != Block.__module__:
            raise broken(entry, f"yielded a {type(block).__name__}, which is no block of unabridged.model")
        if isinstance(block, Gap) and (block.omission.reason == Reason.POLICY or block.omission.count < 0):
            raise broken(entry, "yielded a gap that excuses its loss as policy, or has a negative count")
