"""Pictures of pages with known words, and a stand-in for tesseract."""

import io
import os
import re
import shutil

import pypdfium2
import pytest
from PIL import Image

from unabridged.ocr import rapidocr

from builders.pdf import Pdf, lines

needs_tesseract = pytest.mark.skipif(
    not shutil.which("tesseract") and not os.environ.get("REQUIRE_TESSERACT"),
    reason="the tesseract program is not installed (apt install tesseract-ocr, or brew install tesseract)",
)
needs_rapidocr = pytest.mark.skipif(
    not rapidocr.find() and not os.environ.get("REQUIRE_RAPIDOCR"),
    reason='rapidocr is not installed (pip install ".[ocr]")',
)
ENGINES = [pytest.param("tesseract", marks=needs_tesseract), pytest.param("rapidocr", marks=needs_rapidocr)]

ROWS = (
    "The harbour board met on the first of May and",
    "agreed that the slipway must be kept clear of",
    "weed and timber until the boats are launched.",
)
PROSE = " ".join(ROWS)
MARK = "[read by OCR]"


def serif():
    file = Pdf()
    file.fonts["Serif"] = file.add("<</Type/Font/Subtype/Type1/BaseFont/Times-Roman/Encoding/WinAnsiEncoding>>")
    return file


def printed(*rows, y=100):
    return lines(*rows or ROWS, y=y, size=14, pitch=17, font="Serif")


def picture(content=None, width=400, height=240):
    """The top left corner of a page, at 200 dpi."""
    with pypdfium2.PdfDocument(serif().page(content or printed()).build()) as pdf:
        image = pdf[0].render(200 / 72, crop=(0, 800 - height, 600 - width, 0), grayscale=True)
        return image.to_pil().convert("L")


def photograph():
    return Image.merge("RGB", [Image.effect_mandelbrot((900, 600), (-2, -1, 1, 1), n) for n in (20, 50, 90)])


def saved(image, kind="PNG", **options):
    file = io.BytesIO()
    image.save(file, kind, **{"dpi": (200, 200), **options})
    return file.getvalue()


def scanned(*images):
    return saved(images[0], "PDF", save_all=True, append_images=images[1:], quality=90)


def holding(image):
    """A PDF without pages yet, in which `image` is called Scan."""
    file = serif()
    file.image("Scan", image.convert("L").tobytes(), *image.size)
    return file


def markdown(document):
    """Without the figure of confidence, which differs between versions of tesseract."""
    return re.sub(r"\[read by OCR, confidence \d+%\]", MARK, document.markdown())


def without_engines(monkeypatch):
    """Make it seem, in this process, that no OCR engine is installed."""
    monkeypatch.setattr("unabridged.ocr.tesseract.find", lambda: None)
    monkeypatch.setattr("unabridged.ocr.rapidocr.find", list)


def stand_in(folder, monkeypatch, script):
    """Put a shell script in tesseract's place. Gives a function that lists the process ids of its runs."""
    log = folder / "runs"
    log.touch()
    program = folder / "tesseract"
    program.write_text(
        f'#!/bin/sh\n[ "$1" = --list-langs ] && exec printf "List:\\neng\\ndeu\\n"\necho $$ >> {log}\n{script}\n'
    )
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    return lambda: list(map(int, log.read_text().split()))
