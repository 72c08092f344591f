"""Landing pages: a folder with a Markdown file for each document."""

import os
import re
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from unabridged.errors import DamagedError, UsageError
from unabridged.store.export.front_matter import (
    ID_DIGITS,
    MARK,
    body_digest,
    front_matter,
    open_page,
    page_id,
    read_body,
    read_fields,
)
from unabridged.store.export.selection import Exported
from unabridged.store.records import Scope

#: With the digest and a draft's ending, a name stays under the 143 bytes of eCryptfs, the lowest limit in wide use.
_STEM_BYTES = 96
_NAME = re.compile(rf"[\w-]+-[0-9a-f]{{{ID_DIGITS}}}\.md")
_DRAFT = re.compile(rf"\.{_NAME.pattern}\.\d+\.tmp")
_MARKED = re.compile(rf"^{MARK}:".encode(), re.MULTILINE)
_HEAD_BYTES = 1 << 16
#: How front matter opens, in YAML, TOML and JSON.
_OPENS_FRONT_MATTER = re.compile(r"[\s\ufeff]*(?:---|\+\+\+|;;;)")


@dataclass
class Outcome:
    """The lists hold names in the folder."""

    #: Files that are not ours, and stand where a page should.
    blocked: list[str] = field(default_factory=list)
    #: Pages of this scope that the export did not write, and that are still there.
    stale: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)


def write_pages(files: Iterable[Exported], folder: Path, scope: Scope, prune: bool = False) -> Outcome:
    outcome, names, started = Outcome(), set(), time.time()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for file in files:
            names.add(name := _page_name(file))
            if _may_replace(folder / name):
                _write(file, folder / name)
            else:
                outcome.blocked.append(name)
        for name in sorted(set(os.listdir(folder)) - names):
            if _DRAFT.fullmatch(name):
                _clear_draft(folder / name, started)
            elif _NAME.fullmatch(name):
                _settle(folder / name, scope, prune, outcome)
    except OSError as error:
        cause = "it is not a folder" if isinstance(error, FileExistsError) else error.strerror or error
        raise UsageError(f"can't write pages to {folder}: {cause}. Choose another place with -o.") from error
    return outcome


def _page_name(file: Exported) -> str:
    """The stem is for people. The digest keeps pages apart, whatever a disk makes of case and accents."""
    stem = re.sub(r"\W+", "-", file.name).encode()[:_STEM_BYTES].decode(errors="ignore").strip("-")
    return f"{stem or 'file'}-{page_id(file)}.md"


def _body(file: Exported) -> Iterator[str]:
    texts = (fragment.own_text for fragment in file.fragments())
    first = next(texts, "[the document is empty]\n" if file.coverage.empty else "")
    yield "\n<!-- start of the text -->\n" if _OPENS_FRONT_MATTER.match(first) else "\n"
    yield first
    yield from texts


def _write(file: Exported, path: Path) -> None:
    """The body is walked twice, for its digest and for itself, so that it is never held whole.

    The draft is named after its page, so that a later export can tell it from the drafts of other programs.
    """
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    draft.unlink(missing_ok=True)
    try:
        with draft.open("x", encoding="utf-8", newline="") as page:
            with suppress(FileNotFoundError):
                draft.chmod(path.stat().st_mode)
            page.write(front_matter(file, _body(file)))
            page.writelines(_body(file))
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _may_replace(path: Path) -> bool:
    """An empty file is what a power cut leaves of a page."""
    if not os.path.lexists(path):
        return True
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    return not head or bool(_MARKED.search(head))


def _clear_draft(path: Path, started: float) -> None:
    """A newer one belongs to an export that is still at work."""
    with suppress(FileNotFoundError):
        if path.lstat().st_mtime < started:
            path.unlink()


def _settle(path: Path, scope: Scope, prune: bool, outcome: Outcome) -> None:
    """Only a page with the name and the body that an export gave it is ever removed."""
    if path.is_symlink() or not path.is_file() or not _may_replace(path):
        return
    untouched = False
    with suppress(DamagedError, UnicodeError), open_page(path) as page:
        fields = read_fields(page)
        if (fields.get("tenant"), fields.get("profile")) != (scope.tenant, scope.profile):
            return
        named = path.name.endswith(f"-{fields.get('page_id')}.md")
        untouched = prune and named and fields.get("body_sha256") == body_digest(read_body(page))
    if untouched:
        path.unlink()
    (outcome.removed if untouched else outcome.stale).append(path.name)
