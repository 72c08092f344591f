"""Plug-ins laid out as `pip install --target` leaves them."""

import shutil
import tomllib
from pathlib import Path
from textwrap import dedent, indent

EXAMPLE = Path(__file__).parents[2] / "examples" / "subtitles"


def write_plugin(folder, name, body, *, version="1.0", takes='kinds=["markdown"]', interface=1, top=""):
    """A reader whose `read(file)` has this body. All names of the model and the interface are at hand."""
    write_metadata(folder, f"plug_{name}", version, {name: f"plug_{name}:reader"})
    (folder / f"plug_{name}.py").write_text(
        f"from unabridged.model import *\nfrom unabridged.plugins import *\n{top}\n"
        f"def read(file):\n{indent(dedent(body), '    ')}\n"
        f"reader = Reader(name={name!r}, version={version!r}, interface={interface}, read=read, {takes})\n"
    )
    return folder


def install_example(folder):
    project = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]
    write_metadata(folder, "unabridged_subtitles", project["version"], project["entry-points"]["unabridged.readers"])
    shutil.copy(EXAMPLE / "unabridged_subtitles.py", folder)
    return folder


def write_metadata(folder, package, version, points):
    info = folder / f"{package}-{version}.dist-info"
    info.mkdir(parents=True, exist_ok=True)
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: {version}\n")
    lines = "".join(f"{name} = {target}\n" for name, target in points.items())
    (info / "entry_points.txt").write_text(f"[unabridged.readers]\n{lines}")
