"""Where the config and the record of releases are kept."""

import os
import sys
from pathlib import Path


def config_file() -> Path:
    return _home("XDG_CONFIG_HOME", "~/.config") / "config.toml"


def releases_folder() -> Path:
    return _home("XDG_DATA_HOME", "~/.local/share") / "readers"


def _home(variable: str, usual: str) -> Path:
    # The XDG Base Directory Specification has a relative path ignored.
    if not os.path.isabs(chosen := os.environ.get(variable, "")):
        chosen = os.path.expanduser("~/AppData/Roaming" if sys.platform == "win32" else usual)
    return Path(chosen, "unabridged")
