"""What a confined worker still needs of this machine: some files to read, and a few environment variables."""

import os
import site
import sys
import sysconfig
from collections.abc import Iterator
from glob import escape, glob

from unabridged.ocr import tesseract

_LIBRARIES = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/etc/ld.so.cache", "/nix/store")
#: Where PDFium looks for a font that a file does not embed.
_FONTS = ("/usr/share/fonts", "/usr/share/X11/fonts", "/usr/local/share/fonts")
_SYSTEM_DATA = ("/usr/share/zoneinfo", "/etc/localtime", "/etc/mime.types", "/dev/urandom", "/sys/devices/system/cpu")
#: Under the prefix that tesseract is installed in.
_TESSERACT = ("lib", "share/tessdata", "share/tesseract", "share/tesseract-ocr")

_VARIABLES = ("PATH", "LANG", "LC_ALL", "LC_CTYPE", "TESSDATA_PREFIX", "PYTHONHOME", "PYTHONUTF8")
_SYSTEM_VARIABLES = ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "SYSTEMROOT", "WINDIR", "PATHEXT")
_FOLDER_VARIABLES = ("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP")


def environment(scratch: str) -> dict[str, str]:
    """Any other variable may hold a secret."""
    names = (*_VARIABLES, *_SYSTEM_VARIABLES, *dict(tesseract.WINDOWS_FOLDERS))
    kept = {name: os.environ[name] for name in names if name in os.environ}
    return kept | dict.fromkeys(_FOLDER_VARIABLES, scratch)


def import_path() -> list[str]:
    return [os.path.abspath(entry) for entry in sys.path]


def readable() -> list[str]:
    package = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    linked = filter(os.path.isabs, os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep))
    return [package, *_python(), *_LIBRARIES, *linked, *_FONTS, *_SYSTEM_DATA, *_tesseract()]


def _python() -> Iterator[str]:
    """Not a whole prefix, which may be a project's folder, nor a folder that merely is on the import path."""
    own = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")]
    own += [*site.getsitepackages(), site.getusersitepackages()]
    yield from own
    yield from (os.path.join(prefix, "lib") for prefix in (sys.base_prefix, sys.base_exec_prefix))
    yield from (sys.executable, os.path.join(sys.prefix, "pyvenv.cfg"))
    for root in import_path():
        if root not in own:
            yield from _installed_in(root)


def _installed_in(root: str) -> Iterator[str]:
    """The packages that an installer put there, as with `pip install --target`, by their RECORD files."""
    for record in glob(os.path.join(escape(root), "*.dist-info", "RECORD")):
        with open(record, encoding="utf-8", errors="replace") as lines:
            names = {line.partition(",")[0].partition("/")[0].strip() for line in lines}
        yield from (os.path.join(root, name) for name in names - {"", ".", ".."})


def _tesseract() -> Iterator[str]:
    if found := tesseract.find():
        yield (program := os.path.realpath(found))
        prefix = os.path.dirname(os.path.dirname(program))
        yield from (os.path.join(prefix, folder) for folder in _TESSERACT)
        if data := os.environ.get("TESSDATA_PREFIX"):
            yield data
