"""The `tesseract` program: whether it is there, its languages, its arguments and its output."""

import os
import re
import subprocess
import sys
from collections.abc import Iterator

from unabridged.errors import UnsupportedError, UsageError
from unabridged.ocr import DPI, Row, Word

_LISTING_SECONDS = 20
#: Data for finding a page's orientation and equations, which reads no text.
_NO_LANGUAGES = ("osd", "equ")
#: The installer's folders, each under a variable: for all users, for 32 bits, and for one user.
WINDOWS_FOLDERS = (
    ("PROGRAMFILES", "Tesseract-OCR"),
    ("PROGRAMFILES(X86)", "Tesseract-OCR"),
    ("LOCALAPPDATA", os.path.join("Programs", "Tesseract-OCR")),
    ("LOCALAPPDATA", "Tesseract-OCR"),
)
_PROPERTY = re.compile(r"(\w+) ([^;]*)")


def install_command() -> str:
    commands = {"darwin": "brew install tesseract", "win32": "winget install UB-Mannheim.TesseractOCR"}
    return commands.get(sys.platform, "sudo apt install tesseract-ocr")


def find() -> str | None:
    """The program's path, from PATH or from where its Windows installer puts it, which is not on PATH.

    The working folder may hold anybody's files, so it is never searched. Given a bare name, `shutil.which` would look
    there first on Windows.
    """
    folders, name = os.get_exec_path(), "tesseract"
    if sys.platform == "win32":
        name += ".exe"
        folders += [os.path.join(os.environ.get(variable, ""), folder) for variable, folder in WINDOWS_FOLDERS]
    paths = (os.path.join(folder, name) for folder in folders if os.path.isabs(folder))
    return next((path for path in paths if os.path.isfile(path) and os.access(path, os.X_OK)), None)


def program() -> str:
    if found := find():
        return found
    raise UnsupportedError(f"OCR needs the tesseract program, which is not installed. Run `{install_command()}`.")


def installed_languages() -> list[str]:
    try:
        listing = subprocess.run([program(), "--list-langs"], capture_output=True, timeout=_LISTING_SECONDS, check=True)
    except (OSError, subprocess.SubprocessError) as error:
        raise UnsupportedError(f"the tesseract program does not run. Run `{install_command()}`.") from error
    return [name for name in listing.stdout.decode(errors="replace").splitlines()[1:] if name not in _NO_LANGUAGES]


def check_languages(languages: str) -> None:
    installed = installed_languages()
    for name in languages.split("+"):
        if name not in installed:
            raise UsageError(
                f"tesseract has no language {name!r}. Choose among {', '.join(installed) or 'none'}, "
                f"joined by +, or {_way_to_get(name)}."
            )


def _way_to_get(name: str) -> str:
    if not re.fullmatch(r"[a-z]{3}(_[a-z]+)*", name):
        return "install another by its three-letter code, such as deu"
    ways = {
        "darwin": "run `brew install tesseract-lang`",
        "win32": f"put {name}.traineddata into tesseract's tessdata folder",
    }
    return ways.get(sys.platform, f"run `sudo apt install tesseract-ocr-{name.replace('_', '-')}`")


def start(languages: str | None, *, one_block: bool) -> "subprocess.Popen[bytes]":
    """A process that takes an image on its standard input, and writes hOCR."""
    arguments = ["stdin", "stdout", "--dpi", str(DPI), "--psm", "6" if one_block else "3", "-l", languages or "eng"]
    return subprocess.Popen(
        [program(), *arguments, "-c", "tessedit_create_hocr=1"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env={**os.environ, "OMP_THREAD_LIMIT": "1"},  # sheets run side by side, and its own threads only contend
    )


def rows(hocr: bytes) -> Iterator[tuple[Row, bool]]:
    """Each line of hOCR 1.2, and whether it is level. Tesseract gives a `textangle` to one that is not."""
    from lxml import etree

    root = etree.fromstring(hocr, etree.XMLParser(resolve_entities=False, no_network=True, recover=True))
    for line in root.iterfind(".//{*}p/{*}span"):
        words = []
        for span in line:
            facts = _properties(span.get("title", ""))
            if text := "".join(map(str, span.itertext())).strip():
                left, top, right, bottom = facts["bbox"]
                words.append(Word(text, (left, top, right, bottom), facts["x_wconf"][0] / 100))
        if words:
            facts = _properties(line.get("title", ""))
            left, top, right, bottom = facts["bbox"]
            slope, offset = facts.get("baseline", (0, 0))  # from the bottom left corner
            height = facts.get("x_size", [0])[0] or bottom - top
            yield Row(words, bottom + offset + slope * (right - left) / 2, height), "textangle" not in facts


def _properties(title: str) -> dict[str, list[float]]:
    return {name: list(map(float, values.split())) for name, values in _PROPERTY.findall(title)}
