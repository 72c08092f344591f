"""A reader for LlamaIndex."""

from collections.abc import Iterator, Mapping
from typing import Any

from unabridged.chunks import Tokenizer
from unabridged.integrations.loading import ChunkLoader, Paths, Problem
from unabridged.render.view import View

try:
    from llama_index.core.readers.base import BaseReader
    from llama_index.core.schema import NodeRelationship, RelatedNodeInfo, TextNode
except ModuleNotFoundError as error:
    raise ImportError('the reader needs llama-index-core. In the clone, run: pip install ".[llamaindex]"') from error

#: LlamaIndex puts metadata before the text. An embedding gets none, so the budget holds; a model gets what it cites.
_FOR_THE_MODEL = frozenset(
    {"source", "title", "headings", "address", "page", "origin", "coverage", "omissions", "doubts"}
)


class UnabridgedReader(BaseReader):
    """Reads files, folders and URLs as chunks, which need no splitting. `options` are those of `unabridged.open`.

    A file that is refused, shallow or empty is warned of and listed in `problems`; with `strict`, it is an error.
    """

    def __init__(
        self,
        *,
        max_tokens: int = 512,
        tokenizer: Tokenizer | None = None,
        all: bool = False,
        changes: bool = False,
        strict: bool = False,
        **options: Any,
    ) -> None:
        self._loader = ChunkLoader(max_tokens, tokenizer, View(all, changes), strict, options)
        self.problems: list[Problem] = self._loader.problems

    def lazy_load_data(  # type: ignore[override]
        self, file: Paths, extra_info: Mapping[str, Any] | None = None
    ) -> Iterator[TextNode]:
        """A node for each chunk, whose `ref_doc_id` is its file's path. `extra_info` is added to its metadata.

        An index would take a `Document` for a text that is yet to be split, and could neither show nor delete it.
        """
        for record in self._loader.records(file):
            metadata = {**record.metadata, **(extra_info or {})}
            yield TextNode(
                id_=record.id,
                text=record.text,
                metadata=metadata,
                relationships={NodeRelationship.SOURCE: RelatedNodeInfo(node_id=str(record.metadata["source"]))},
                excluded_embed_metadata_keys=list(metadata),
                excluded_llm_metadata_keys=[name for name in record.metadata if name not in _FOR_THE_MODEL],
            )
