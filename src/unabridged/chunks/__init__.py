"""Passages for retrieval, cut by structure to a budget of tokens."""

from unabridged.chunks.chunk import Chunk, Metadata, chunks_of, stream_chunks
from unabridged.chunks.tokens import Tokenizer, estimate_tokens

__all__ = ["Chunk", "Metadata", "Tokenizer", "chunks_of", "estimate_tokens", "stream_chunks"]
