"""Landlock (landlock(7)): keeps a process, and all that it starts, from other files, from TCP and from signals."""

import ctypes
import os
import sys
from collections.abc import Iterable

#: Fields of `struct landlock_ruleset_attr` that the landlock package lacks, and the ABI that brought each.
_TCP_ABI, _BIND_AND_CONNECT = 4, 0b11
_SCOPE_ABI, _ABSTRACT_SOCKETS_AND_SIGNALS = 6, 0b11


def why_unavailable() -> str:
    """A clause, or nothing where Landlock works."""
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
    """It binds the calling thread and those that it starts later, so call it before there is another."""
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
    """A second layer. Any layer forbids moving files between folders, unless a rule allows it (REFER)."""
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
