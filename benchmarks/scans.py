"""Scores each OCR engine on pages with known words, at 200 dpi: upright, turned, skewed, and blurred past reading.

    python benchmarks/scans.py FOLDER_OF_PDFS [--pages 10] [--only upright,blurred] [--engines tesseract,rapidocr]

The pages are the first pages of prose in Latin letters, from files evenly spread over the folder. The reference is
pdfium's text of the page. It fails unless each readable kind gives 95% of the words and no blurred page passes as read.
"""

import argparse
import io
import re
import sys
import time
import unicodedata
from collections import Counter
from pathlib import Path
from typing import get_args

import pypdfium2
from PIL import Image, ImageChops, ImageFilter

import unabridged
from unabridged.options import OcrEngine

DPI = 200
GOAL = 0.95
LEAST_WORDS, MOST_WORDS = 200, 900


def skewed(image, degrees):
    return image.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=255)


def blurred(image, at):
    """The image, blurred past reading. Every other page is noisy too, which makes it look sharp."""
    image = image.filter(ImageFilter.GaussianBlur(4 + at % 3))
    return ImageChops.add(image, Image.effect_noise(image.size, 8), offset=-128) if at % 2 else image


KINDS = {
    "upright": lambda image, at: image,
    "rotated": lambda image, at: image.rotate(90 * (1 + at % 3), expand=True),
    "skewed": lambda image, at: skewed(image, (1.5, -3, 5, -2, 7)[at % 5]),
    "blurred": blurred,
}


def words(text):
    """The words of a text. One that a hyphen breaks counts as one word."""
    text = re.sub(r"[-\ufffe\x02]\s*", "", unicodedata.normalize("NFKC", text))
    return Counter(re.findall(r"[^\W_]{2,}", text.casefold()))


def first_page(path):
    """The words and the image of a file's first page, if that is prose."""
    try:
        with pypdfium2.PdfDocument(path) as pdf:
            page = pdf[0]
            found = words(page.get_textpage().get_text_bounded())
            plain = sum(count for word, count in found.items() if word.isascii() and word.isalpha())
            if LEAST_WORDS <= found.total() <= MOST_WORDS and plain > 0.85 * found.total():
                return path.name, found, page.render(DPI / 72, grayscale=True).to_pil().convert("L")
    except pypdfium2.PdfiumError:
        pass
    return None


def as_pdf(images):
    file = io.BytesIO()
    images[0].save(file, "PDF", save_all=True, append_images=images[1:], resolution=DPI, quality=85)
    return file.getvalue()


def measure(engine, kind, pages):
    data = as_pdf([KINDS[kind](image, at) for at, (_, _, image) in enumerate(pages)])
    started = time.perf_counter()
    document = unabridged.extract(data, ocr_engine=engine)
    seconds = time.perf_counter() - started
    found = passed = 0
    for (name, wanted, _), part, line in zip(pages, document.parts, document.coverage.parts, strict=True):
        hits = (words(re.sub(r"(?m)<br>|^\[[^^].*\]$", " ", part.markdown())) & wanted).total()
        is_read = not any(omission.unit == "pages" for omission in line.omissions)
        found, passed = found + hits, passed + is_read
        print(f"  {name}: {hits / wanted.total():.3f}{'' if is_read else ', unreadable'}", file=sys.stderr)
    share = found / sum(wanted.total() for _, wanted, _ in pages)
    figures = f"words {share:.3f}  passed as read {passed} of {len(pages)}  {seconds / len(pages):.1f} s a page"
    print(f"{engine:9} {kind:8} {figures}", flush=True)
    return passed == 0 if kind == "blurred" else share >= GOAL


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pages", type=int, default=10)
    parser.add_argument("--only", default=",".join(KINDS))
    parser.add_argument("--engines", default=",".join(get_args(OcrEngine)))
    arguments = parser.parse_args()
    found = filter(None, map(first_page, sorted(arguments.folder.rglob("*.pdf"))))
    pages = list({frozenset(page[1]): page for page in found}.values())  # a page that two files have, once
    count = min(arguments.pages, len(pages))
    if not count:
        parser.error("the folder has no PDF that starts with a page of prose")
    pages = [pages[at * len(pages) // count] for at in range(count)]
    engines, kinds = arguments.engines.split(","), arguments.only.split(",")
    verdicts = [measure(engine, kind, pages) for engine in engines for kind in kinds]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
