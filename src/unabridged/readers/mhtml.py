"""A web page saved as one file, by a browser or by Office."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain
from urllib.parse import urljoin

from unabridged.addresses import UniqueNames
from unabridged.model import (
    Attachment,
    Block,
    Box,
    Contents,
    Figure,
    Gap,
    Label,
    Omission,
    OmissionCode,
    PartKind,
    PartPlan,
    Reason,
    Role,
    Text,
    Unit,
    descend,
    gaps,
)
from unabridged.parsers.mime import Entity
from unabridged.parsers.mime.mhtml import SavedPage, StoredKind, file_name, kind_of, name_of, saved_page_of
from unabridged.readers.families.mail.bodies import read_plain
from unabridged.readers.families.mail.files import FileNames, Pictures, reference
from unabridged.readers.families.mail.header import doubts_first
from unabridged.readers.families.mail.mime import attachment_of, cut_short, head_of, mime_contents
from unabridged.readers.families.web import read_fragment, read_page
from unabridged.source import Source

_WORD_MARGINS = ("header.htm", "header.html")
_NOT_CONTENT = (StoredKind.STYLESHEET, StoredKind.SCRIPT, StoredKind.FONT, StoredKind.SETTINGS)


def read(source: Source) -> Contents:
    site = source.shared(saved_page_of)
    return _SavedPageReader(site, site.root).contents() if site.root else mime_contents(site.message)


class _SavedPageReader:
    """Reads the root page and its frames, with the pictures and style sheets that are stored beside them."""

    def __init__(self, site: SavedPage, root: Entity) -> None:
        self._site, self._root = site, root
        #: Those of each part that has been read.
        self._figures: dict[str, list[Figure]] = {}

    def contents(self) -> Contents:
        page = read_page(self._root.text, partial(self._picture, self._root), partial(self._stylesheet, self._root))
        names = UniqueNames()
        parts = [] if self._site.sheets else [part._replace(name=names.claim(part.name)) for part in page.parts]
        parts += self._frames(names)
        plans = [part._replace(read=partial(self._noting_figures, part)) for part in parts[:-1]]
        plans.append(parts[-1]._replace(read=partial(self._with_the_rest, parts)))
        return Contents(plans, lambda: self._metadata(page), page.bookmarks, self._attachments)

    def _frames(self, names: UniqueNames) -> Iterator[PartPlan]:
        keys = {frame: (f"page{index}",) for index, frame in enumerate(self._site.frames, 1)}
        for frame, name in self._site.sheets.items():
            yield PartPlan(names.claim(name or "sheet"), PartKind.SHEET, partial(self._blocks, frame), keys.pop(frame))
        for number, (frame, key) in enumerate(keys.items(), 1):
            if file_name(frame.location) in _WORD_MARGINS and frame.location.startswith("file:"):
                yield PartPlan(names.claim("margins"), PartKind.MARGINS, partial(self._margins, frame), key)
            else:
                yield PartPlan(names.claim(f"frame{number}"), PartKind.CHAPTER, partial(self._frame, frame), key)

    def _blocks(self, page: Entity) -> list[Block]:
        return read_fragment(page.text, partial(self._picture, page), sheets=partial(self._stylesheet, page))

    def _frame(self, page: Entity) -> list[Block]:
        blocks = self._blocks(page)
        label = Label(f"frame: {page.location}" if page.location else "frame")
        return [label, *blocks] if _has_text(blocks) else blocks

    def _margins(self, page: Entity) -> list[Block]:
        blocks = self._blocks(page)
        boxed = [Box(blocks, label="Headers and footers", role=Role.HEADER)] if _has_text(blocks) else blocks
        return doubts_first(self._site.message.source, boxed)

    def _noting_figures(self, part: PartPlan) -> list[Block]:
        blocks = list(part.read())
        self._figures[part.name] = [block for block in descend(blocks) if isinstance(block, Figure)]
        return blocks

    def _with_the_rest(self, parts: list[PartPlan]) -> Iterator[Block]:
        """The last part, and then whatever is stored and no page shows."""
        yield from self._noting_figures(parts[-1])
        for part in parts if StoredKind.FIGURE in self._stored else ():
            if part.name not in self._figures:
                self._noting_figures(part)
        for figure in self._pictures.not_among(chain.from_iterable(self._figures.values())):
            yield replace(figure, role=Role.BOILERPLATE)
        for kind in _NOT_CONTENT:
            if stored := self._stored.get(kind):
                size, types = sum(len(one.content()) for one in stored), tuple(sorted({one.type for one in stored}))
                yield Gap(Omission(kind.value, Reason.POLICY, len(stored), size=size, media_types=types), visible=False)
        if count := len(self._stored.get(StoredKind.OBJECTS, ())):
            cause, advice = "Office stores it in a form that only Office reads", "save the file as docx or xlsx"
            code = OmissionCode.EMBEDDED_OBJECT
            yield Gap(
                Omission(StoredKind.OBJECTS.value, Reason.UNSUPPORTED, count, Unit.ITEMS, cause, advice, code=code)
            )
        for stray in self._site.message.strays:
            yield Box(read_plain(stray.text), label="Outside the file's parts")
        for name in self._site.missing:
            yield gaps.damaged("sheet", f"the file lacks the page of {name}", Unit.SHEETS)
        if self._site.message.is_cut:
            yield cut_short()

    @cached_property
    def _stored(self) -> dict[StoredKind, list[Entity]]:
        stored: dict[StoredKind, list[Entity]] = {}
        for leaf in self._site.message.leaves():
            stored.setdefault(kind_of(leaf), []).append(leaf)
        return stored

    @cached_property
    def _pictures(self) -> Pictures:
        pictures = Pictures()
        for leaf in self._stored.get(StoredKind.FIGURE, ()):
            pictures.add(leaf.content, leaf.type, leaf.filename, leaf.content_id, leaf.location)
        return pictures

    def _picture(self, page: Entity, src: str) -> Figure | None:
        return self._pictures.find(_absolute(page, src)) or self._pictures.find(src)

    @cached_property
    def _stylesheets(self) -> dict[str, Entity]:
        sheets = self._stored.get(StoredKind.STYLESHEET, ())
        return {reference(key): sheet for sheet in sheets for key in (sheet.location, f"cid:{sheet.content_id}") if key}

    def _stylesheet(self, page: Entity, href: str) -> Source | None:
        sheet = self._stylesheets.get(reference(_absolute(page, href))) or self._stylesheets.get(reference(href))
        return sheet.text if sheet else None

    def _attachments(self) -> list[Attachment]:
        names = FileNames()
        return [
            attachment_of(leaf, FileNames())._replace(name=names.claim(name_of(leaf), leaf.type))
            for leaf in self._stored.get(StoredKind.FILE, ())
        ]

    def _metadata(self, page: Contents) -> dict[str, str]:
        saved = head_of(self._site.message).metadata()
        found = {"title": saved.get("title"), "saved": saved.get("created"), "url": self._root.location}
        return {key: value for key, value in found.items() if value} | dict(page.metadata())


def _absolute(page: Entity, address: str) -> str:
    try:
        return urljoin(page.location, address)
    except ValueError:  # not an address
        return address


def _has_text(blocks: list[Block]) -> bool:
    return any(isinstance(block, Text) and block.text.strip() for block in descend(blocks))
