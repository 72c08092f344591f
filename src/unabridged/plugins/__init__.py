"""Readers as plug-ins: the interface that they are written against, and the roster that chooses among them."""

from unabridged.plugins.config import Config, load_config
from unabridged.plugins.interface import Count, Decline, File, Format, Reader, ReaderError
from unabridged.plugins.registry import Roster, roster

__all__ = ["Config", "Count", "Decline", "File", "Format", "Reader", "ReaderError", "Roster", "load_config", "roster"]
