"""The OCR engine that runs the `tesseract` program."""

import os
import re
import sys
import threading
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING

from unabridged.errors import UnsupportedError, UsageError
from unabridged.ocr import DPI, EngineError, Row, Word, joined
from unabridged.options import OcrEngine

if TYPE_CHECKING:
    import subprocess

    from PIL.Image import Image

_LISTING_SECONDS = 20
#: Data for finding a page's orientation and equations, which reads no text.
_NO_LANGUAGES = ("osd", "equ")
#: The installer's folders, each under a variable: for all users, for 32 bits, and for one user.
_WINDOWS_FOLDERS = (
    ("PROGRAMFILES", "Tesseract-OCR"),
    ("PROGRAMFILES(X86)", "Tesseract-OCR"),
    ("LOCALAPPDATA", os.path.join("Programs", "Tesseract-OCR")),
    ("LOCALAPPDATA", "Tesseract-OCR"),
)
#: What it reads under the prefix that it is installed in.
_FOLDERS = ("lib", "share/tessdata", "share/tesseract", "share/tesseract-ocr")
_PASSED_ON = ("PATH", "HOME", "TESSDATA_PREFIX", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "SYSTEMROOT", "TEMP", "TMPDIR")
#: Languages that stack marks over their letters, which it would take for lines of their own.
_STACKING = frozenset({"tha", "lao"})
#: The plain text comes between the end of the page and that of the body.
_PAGE_END, _BODY_END = b"\n  </div>\n", b" </body>"
#: It writes this Thai vowel as the two signs that it looks like, which nobody would search for.
_SARA_AM = re.compile("\u0e4d([\u0e48-\u0e4b]?)\u0e32")
_PROPERTY = re.compile(r"(\w+) ([^;]*)")


class Tesseract:
    """An `engines.Engine` that starts a process for each image."""

    name: OcrEngine = "tesseract"
    variables: Sequence[str] = ("TESSDATA_PREFIX", *dict(_WINDOWS_FOLDERS))

    def __init__(self, languages: str | None) -> None:
        self._languages = languages
        self._lock = threading.Lock()
        self._stopped = False
        self._process: subprocess.Popen[bytes] | None = None

    def version(self) -> str | None:
        """The program's path and date, and its data folder. Asking the program would cost a process at each read."""
        found = find()
        return found and f"{os.path.realpath(found)} {os.path.getmtime(found)} {os.environ.get('TESSDATA_PREFIX')}"

    def recognize(self, image: "Image", *, one_block: bool, timeout: float) -> list[Row]:
        import subprocess

        with self._lock:
            if self._stopped:
                raise EngineError("OCR was stopped")
            self._process = process = _start(self._languages, one_block=one_block)
        pgm = b"P5 %d %d 255\n" % image.size + image.tobytes()
        try:
            output, errors = process.communicate(pgm, timeout)
        except subprocess.TimeoutExpired:
            process.kill()
            process.communicate()
            raise TimeoutError from None
        finally:
            self._process = None  # it holds on to its input
        if process.returncode:
            said = errors.decode(errors="replace").strip().partition("\n")[0].rstrip(".")
            raise EngineError(f"tesseract ended with status {process.returncode}" + f" ({said})" * bool(said))
        return _read_output(output)

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            if process := self._process:
                process.kill()
                process.wait()

    def install_command(self) -> str:
        return _install_command()

    def check_languages(self) -> None:
        installed = _installed_languages()
        for name in ("eng" if self._languages is None else self._languages).split("+"):
            if name not in installed:
                raise UsageError(
                    f"tesseract has no language {name!r}. Choose among {', '.join(installed) or 'none'}, "
                    f"joined by +, or {_way_to_get(name)}."
                )

    def paths(self) -> Iterator[str]:
        if found := find():
            yield (program := os.path.realpath(found))
            prefix = os.path.dirname(os.path.dirname(program))
            yield from (os.path.join(prefix, folder) for folder in _FOLDERS)
            if data := os.environ.get("TESSDATA_PREFIX"):
                yield data


def _install_command() -> str:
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
        folders += [os.path.join(os.environ.get(variable, ""), folder) for variable, folder in _WINDOWS_FOLDERS]
    paths = (os.path.join(folder, name) for folder in folders if os.path.isabs(folder))
    return next((path for path in paths if os.path.isfile(path) and os.access(path, os.X_OK)), None)


def _program() -> str:
    if found := find():
        return found
    raise EngineError("the tesseract program is gone")


def _installed_languages() -> list[str]:
    import subprocess

    try:
        listing = subprocess.run(
            [_program(), "--list-langs"], capture_output=True, timeout=_LISTING_SECONDS, check=True
        )
    except (OSError, subprocess.SubprocessError) as error:
        raise UnsupportedError(f"the tesseract program does not run. Run `{_install_command()}`.") from error
    return [name for name in listing.stdout.decode(errors="replace").splitlines()[1:] if name not in _NO_LANGUAGES]


def _way_to_get(name: str) -> str:
    if not re.fullmatch(r"[a-z]{3}(_[a-z]+)*", name):
        return "install another by its three-letter code, such as deu"
    ways = {
        "darwin": "run `brew install tesseract-lang`",
        "win32": f"put {name}.traineddata into tesseract's tessdata folder",
    }
    return ways.get(sys.platform, f"run `sudo apt install tesseract-ocr-{name.replace('_', '-')}`")


def _start(languages: str | None, *, one_block: bool) -> "subprocess.Popen[bytes]":
    """A process that takes an image on its standard input, and writes hOCR with the plain text inside it."""
    import subprocess

    arguments = ["stdin", "stdout", "--dpi", str(DPI), "--psm", "6" if one_block else "3", "-l", languages or "eng"]
    settings = ["tessedit_create_hocr=1", "tessedit_create_txt=1", "preserve_interword_spaces=1"]
    if _STACKING.intersection((languages or "").split("+")):
        settings.append("textord_min_linesize=2.5")
    return subprocess.Popen(
        [_program(), *arguments, *(word for setting in settings for word in ("-c", setting))],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=_environment(),
    )


def _environment() -> dict[str, str]:
    """The program's variables. Any other of the host's may hold a secret."""
    kept = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
    return kept | {"OMP_THREAD_LIMIT": "1"}  # page images run side by side, and its own threads only contend


def _read_output(output: bytes) -> list[Row]:
    """The lines, with the spaces of the plain text. hOCR parts Chinese, Japanese, Korean and Thai at most letters."""
    hocr, _, rest = output.replace(b"\r\n", b"\n").partition(_PAGE_END)
    rows = list(_rows(hocr))
    lines = [line.split() for line in rest.rpartition(_BODY_END)[0].decode(errors="replace").split("\n")]
    spelt = {"".join(words): words for words in lines}
    return [row._replace(words=_regrouped(row.words, spelt.get(_letters(row.words), ()))) for row in rows]


def _regrouped(pieces: Sequence[Word], texts: Sequence[str]) -> Sequence[Word]:
    """The pieces, joined into the words `texts`. Those that stand far apart stay so, as the cells of a table do."""
    if not 0 < len(texts) < len(pieces):
        return pieces
    starts, at = {0, *accumulate(map(len, texts))}, 0
    height = max(piece.box[3] - piece.box[1] for piece in pieces)
    groups: list[list[Word]] = []
    for piece in pieces:
        if at in starts or piece.box[0] - groups[-1][-1].box[2] > height:
            groups.append([])
        groups[-1].append(piece)
        at += len(piece.text)
    return [word._replace(text=_SARA_AM.sub("\\1\u0e33", word.text)) for word in map(joined, groups)]


def _letters(words: Sequence[Word]) -> str:
    return "".join(word.text for word in words)


def _rows(hocr: bytes) -> Iterator[Row]:
    """The lines of an hOCR 1.2 document. Tesseract gives a `textangle` to one that is not horizontal."""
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
            yield Row(words, bottom + offset + slope * (right - left) / 2, height, "textangle" not in facts)


def _properties(title: str) -> dict[str, list[float]]:
    return {name: list(map(float, values.split())) for name, values in _PROPERTY.findall(title)}
