"""Pairs the documents in one folder with the texts in another."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from unabridged.detect import credentials

#: When one folder holds both, these are the texts.
_TEXT_SUFFIXES = (".md", ".txt", ".json")


def paired(
    sources: Path, texts: Path, on_credentials: Callable[[Path], None] | None
) -> tuple[list[tuple[Path, Path | None]], list[Path]]:
    """Pair each document with its text, and list the texts left over. For a.pdf, a.pdf.md outranks a.md.

    A source that holds credentials goes to `on_credentials` instead, unless that is None.
    """
    candidates, documents = _files(texts), _files(sources)
    if sources.samefile(texts):
        candidates = [path for path in candidates if path.suffix in _TEXT_SUFFIXES]
        documents = [path for path in documents if path.suffix not in _TEXT_SUFFIXES]
    elif texts.resolve().is_relative_to(sources.resolve()):
        documents = [path for path in documents if not path.resolve().is_relative_to(texts.resolve())]
    by_stem: dict[Path, list[Path]] = defaultdict(list)
    for path in sorted(candidates, key=lambda path: path.suffix != ".md"):
        by_stem[path.relative_to(texts).with_suffix("")].append(path)
    pairs: list[tuple[Path, Path | None]] = []
    for path in documents:
        name = path.relative_to(sources)
        pairs.append((path, next(iter(by_stem[name] + by_stem[name.with_suffix("")]), None)))
    used = {text for _, text in pairs}
    if on_credentials:
        left_out = dict.fromkeys(path for path in documents if credentials.in_file(path))
        pairs = [pair for pair in pairs if pair[0] not in left_out]
        for path in left_out:
            on_credentials(path)
    return pairs, [path for path in candidates if path not in used]


def _files(folder: Path) -> list[Path]:
    """The files under a folder, without hidden ones. Hidden credentials are kept, to be named or asked for."""
    found = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    kept = (path for path in found if credentials.by_name(str(path)) or not any(name[0] == "." for name in path.parts))
    return sorted(folder / path for path in kept)
