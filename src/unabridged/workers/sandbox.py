"""What a worker may use of this machine: some files, and a few environment variables.

Landlock (landlock(7)) keeps it, and all that it starts, from other files, from TCP and from sending signals.
"""

import ctypes
import os
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Mapping, Sequence
from glob import escape, glob
from typing import NamedTuple

from unabridged.ocr.engines import all_engines

_LIBRARIES = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/etc/ld.so.cache", "/nix/store")
#: Where PDFium looks for a font that a file does not embed.
_FONTS = ("/usr/share/fonts", "/usr/share/X11/fonts", "/usr/local/share/fonts")
_SYSTEM_DATA = ("/usr/share/zoneinfo", "/etc/localtime", "/etc/mime.types", "/dev/urandom", "/sys/devices/system/cpu")

_VARIABLES = ("PATH", "LANG", "LC_ALL", "LC_CTYPE", "PYTHONHOME", "PYTHONUTF8")
_SYSTEM_VARIABLES = ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "SYSTEMROOT", "WINDIR", "PATHEXT")
_FOLDER_VARIABLES = ("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP")
#: NumPy and OpenCV would each start a thread for every core, and their buffers count against a worker's memory.
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OPENCV_FOR_THREADS_NUM": "1"}

#: Fields of `struct landlock_ruleset_attr` that the landlock package lacks, and the ABI that brought each.
_TCP_ABI, _BIND_AND_CONNECT = 4, 0b11
_SCOPE_ABI, _ABSTRACT_SOCKETS_AND_SIGNALS = 6, 0b11


class Access(NamedTuple):
    """What a pool's workers get beyond their scratch folder and what Python and OCR need. Paths are absolute."""

    readable: Sequence[str] = ()
    writable: Sequence[str] = ()
    variables: Mapping[str, str] = {}


def environment(scratch: str) -> dict[str, str]:
    """A worker's environment variables. Any other of the host's may hold a secret."""
    names = (*_VARIABLES, *_SYSTEM_VARIABLES, *(name for engine in all_engines() for name in engine.variables))
    kept = {name: os.environ[name] for name in names if name in os.environ}
    return kept | _ONE_THREAD | dict.fromkeys(_FOLDER_VARIABLES, scratch)


def import_path() -> list[str]:
    return [os.path.abspath(entry) for entry in sys.path]


def runtime_paths() -> list[str]:
    """What every worker must read: this package, Python, system libraries, fonts and OCR."""
    package = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    linked = filter(os.path.isabs, os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep))
    ocr = (path for engine in all_engines() for path in engine.paths())
    return [package, *_python(), *_LIBRARIES, *linked, *_FONTS, *_SYSTEM_DATA, *ocr]


def _python() -> Iterator[str]:
    """Python's libraries and packages. Not a whole prefix or import path, which may be a project's folder."""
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


def why_unavailable() -> str:
    """Why workers can't be confined here, as a clause. It is empty where Landlock works."""
    if sys.platform != "linux":
        return "only Linux has Landlock"
    try:
        _abi()
    except ImportError:
        return "the landlock package is not installed"
    except (OSError, ValueError):
        return "this kernel has no Landlock, or has it turned off"
    return ""


def confine(readable: Iterable[str], writable: Iterable[str]) -> None:
    """Deny all other paths to this thread and whatever it starts. Call it before there is a second thread."""
    from landlock import FSAccess, Ruleset

    rules = Ruleset()
    reading = FSAccess.READ_FILE | FSAccess.READ_DIR | FSAccess.EXECUTE
    writing = FSAccess.all() & ~(FSAccess.EXECUTE | FSAccess.MAKE_CHAR | FSAccess.MAKE_BLOCK)
    for paths, access in ((readable, reading), (writable, writing)):
        for path in filter(os.path.exists, paths):
            ctypes.set_errno(0)
            rules.allow(path, rules=access if os.path.isdir(path) else access & FSAccess.all_file())
    rules.apply()
    os.close(rules._fd)
    _deny_tcp_and_signals()


def _abi() -> int:
    from landlock import landlock_abi_version

    ctypes.set_errno(0)  # the package judges a call by errno alone, even one left from an earlier call
    return int(landlock_abi_version())


def _deny_tcp_and_signals() -> None:
    """Add a second layer of rules. It allows REFER, or it would forbid moving files between folders."""
    from landlock import FSAccess, plumbing

    if (abi := _abi()) < _TCP_ABI:
        return
    scoped = _ABSTRACT_SOCKETS_AND_SIGNALS if abi >= _SCOPE_ABI else 0
    fields = (ctypes.c_uint64 * 3)(FSAccess.REFER, _BIND_AND_CONNECT, scoped)
    layer = plumbing.get_create_ruleset()(ctypes.cast(fields, ctypes.POINTER(plumbing.RulesetAttr)), 24, 0)
    root = os.open("/", os.O_PATH)
    plumbing.get_add_rule()(layer, 1, ctypes.byref(plumbing.PathBeneathAttr(FSAccess.REFER, root)), 0)
    plumbing.get_restrict_self()(layer, 0)
    os.close(root)
    os.close(layer)
