"""An OLE compound file ([MS-CFB]): streams in a tree of storages."""

import olefile

from unabridged.errors import DamagedError
from unabridged.source import Source


class Compound:
    """Get one with `source.container(Compound)`. Paths are joined by "/", and match without regard to case."""

    def __init__(self, source: Source) -> None:
        try:
            self._ole = olefile.OleFileIO(source.file)
        except Exception as error:  # olefile fails on broken sector chains in many ways
            raise DamagedError(f"its OLE directory can't be read ({error})") from error

    def __contains__(self, path: str) -> bool:
        return self._ole.exists(path)
