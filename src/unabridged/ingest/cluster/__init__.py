"""Extraction on a Dask cluster. The host still captures, validates and commits."""

from unabridged.ingest.cluster.errors import ClusterError
from unabridged.ingest.cluster.runner import ClusterRunner

__all__ = ["ClusterError", "ClusterRunner"]
