"""A document loader for LangChain."""

from collections.abc import Iterator
from typing import Any

from unabridged.chunks import Tokenizer
from unabridged.integrations.loading import ChunkLoader, Paths, Problem
from unabridged.render.view import View

try:
    from langchain_core.document_loaders import BaseLoader
    from langchain_core.documents import Document
except ModuleNotFoundError as error:
    raise ImportError('the loader needs langchain-core. In the clone, run: pip install ".[langchain]"') from error


class UnabridgedLoader(BaseLoader):
    """Loads files, folders and URLs as chunks, which need no splitting. `options` are those of `unabridged.open`.

    A file that is refused, shallow or empty is warned of and listed in `problems`; with `strict`, it is an error.
    """

    def __init__(
        self,
        paths: Paths,
        *,
        max_tokens: int = 512,
        tokenizer: Tokenizer | None = None,
        all: bool = False,
        changes: bool = False,
        strict: bool = False,
        **options: Any,
    ) -> None:
        self._paths = list(paths) if isinstance(paths, Iterator) else paths
        self._loader = ChunkLoader(max_tokens, tokenizer, View(all, changes), strict, options)
        self.problems: list[Problem] = self._loader.problems

    def lazy_load(self) -> Iterator[Document]:
        for record in self._loader.records(self._paths):
            yield Document(id=record.id, page_content=record.text, metadata=record.metadata)
