"""How tesseract is run, with a script in its place."""

import os
import signal
import subprocess
import sys
import threading
import time

import pytest
from PIL import Image, ImageDraw

import unabridged
from unabridged.ocr import WORKERS, tesseract, text_detection
from unabridged.ocr.scheduler import Scheduler

from builders.pdf import draw, losses, pdf, text
from builders.scans import ROWS, holding, photograph, picture, printed, scanned, stand_in, without_engines

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for tesseract is a shell script")

WORD = "<span title='bbox 0 0 1600 1000; x_wconf 90'>{}</span>"
ANSWER = f"""cat >/dev/null; echo "<html><p><span title='bbox 200 380 1300 420'>{WORD}</span></p></html>" """
LONG_WORD = "harbour" * 15
TYPED = text("The harbour board met on the first of May.", y=200)


def is_running(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


def wait_for(runs):
    for _ in range(600):
        if runs():
            return
        time.sleep(0.05)
    pytest.fail("tesseract was never started")


def chart():
    image = Image.new("L", (900, 600), 255)
    pen = ImageDraw.Draw(image)
    for at in range(8):
        pen.rectangle((60 + 100 * at, 400 - 40 * at, 120 + 100 * at, 540), 90)
        pen.text((55 + 100 * at, 550), f"Week {at}", 0, font_size=22)
    return image


def hatched_chart():
    image = Image.new("L", (675, 450), 255)
    pen = ImageDraw.Draw(image)
    for left in range(30, 640, 125):
        for y in range(100, 420):
            is_dotted = y % 16 < 13
            for x in range(left, left + 90, 5 if is_dotted else 1):
                pen.line((x, y, x + 1, y), 60)
    return image


def test_on_windows_tesseract_is_sought_where_it_is_installed_and_not_among_the_documents(tmp_path, monkeypatch):
    installed = tmp_path / "Program Files" / "Tesseract-OCR" / "tesseract.exe"
    installed.parent.mkdir(parents=True)
    (tmp_path / "tesseract.exe").touch(0o755)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setenv("PATH", os.pathsep.join(["", "."]))
    monkeypatch.setenv("PROGRAMFILES", str(tmp_path / "Program Files"))
    assert tesseract.find() is None
    installed.touch(0o755)
    assert tesseract.find() == str(installed)


def test_without_an_engine_the_rest_comes_out(monkeypatch):
    without_engines(monkeypatch)
    monkeypatch.setattr(sys, "platform", "linux")
    data = holding(picture()).page(draw("Scan")).page(TYPED).build()
    assert unabridged.extract(data).markdown() == (
        "<!-- p1 -->\n\n[picture]\n\n[not read: scanned page: OCR needs tesseract or rapidocr, which is not installed; "
        'install it: sudo apt install tesseract-ocr, or pip install ".\\[ocr\\]" in your clone of unabridged]\n\n'
        "<!-- p2 -->\n\nThe harbour board met on the first of May.\n"
    )
    with pytest.raises(unabridged.UnsupportedError, match=r"apt install tesseract-ocr, or pip install"):
        unabridged.extract(data, ocr="force")


@pytest.mark.parametrize("image", [photograph, chart, hatched_chart])
def test_other_pictures_cost_no_run_and_raise_no_alarm(image, tmp_path, monkeypatch):
    runs = stand_in(tmp_path, monkeypatch, "exit 1")
    document = unabridged.extract(holding(image()).page(TYPED + draw("Scan", 50, 250, 450, 300)).build())
    assert (document.coverage.status, runs()) == ("complete", [])


def test_a_picture_that_comes_again_is_looked_at_once(monkeypatch):
    looks, look = [], text_detection.as_text
    monkeypatch.setattr(text_detection, "as_text", lambda image: looks.append(image.size) or look(image))
    file = holding(chart())
    for y in (250, 300, 350):
        file.page(printed(*ROWS * 5, y=20) + draw("Scan", 50, y + 50, 300, 200))
    assert (unabridged.extract(file.build()).coverage.status, len(looks)) == ("complete", 1)


def test_a_page_is_read_once_and_few_are_read_ahead(tmp_path, monkeypatch):
    runs = stand_in(tmp_path, monkeypatch, ANSWER.format(LONG_WORD))
    with unabridged.open(scanned(*[picture()] * (WORKERS + 4))) as document:
        assert document.parts[0].markdown() == document.parts[0].markdown()
        assert len(runs()) <= WORKERS + 1
        document.finish()
        document.markdown()
        assert len(runs()) == WORKERS + 4


def test_languages_are_checked_passed_on_and_bound_to_the_cursor(tmp_path, monkeypatch):
    stand_in(tmp_path, monkeypatch, ANSWER.format(f"{LONG_WORD}$8$OMP_THREAD_LIMIT"))
    monkeypatch.setattr(sys, "platform", "linux")
    data = scanned(picture(), picture())
    with pytest.raises(unabridged.UsageError, match=r"among eng, deu.*apt install tesseract-ocr-chi-sim"):
        unabridged.open(data, ocr_lang="eng+chi_sim")
    document = unabridged.extract(data, ocr_lang="deu+eng")
    assert "harbourdeu+eng1" in document.markdown()
    with unabridged.open(data) as other, pytest.raises(unabridged.CursorError):
        other.window(cursor=document.window(max_lines=8).next)


def test_another_thread_reads_a_pdf_while_ocr_is_awaited(tmp_path, monkeypatch):
    stand_in(tmp_path, monkeypatch, ANSWER.format(LONG_WORD))
    result, meanwhile = Scheduler.result, []

    def awaited(scheduler, *arguments):
        other = threading.Thread(target=lambda: meanwhile.append(unabridged.extract(pdf(text("One"))).markdown()))
        other.start()
        other.join(20)
        assert not other.is_alive()
        return result(scheduler, *arguments)

    monkeypatch.setattr(Scheduler, "result", awaited)
    assert "harbour" in unabridged.extract(scanned(picture())).markdown()
    assert meanwhile == ["<!-- p1 -->\n\nOne\n"]


def test_a_page_past_the_time_limit_is_named(tmp_path, monkeypatch):
    runs = stand_in(tmp_path, monkeypatch, "exec sleep 60")
    document = unabridged.extract(scanned(picture()), limits=unabridged.Limits(ocr_seconds=1))
    assert "OCR took longer than the limit of 1 s" in document.markdown()
    assert not any(map(is_running, runs()))


def test_a_crash_costs_its_page(tmp_path, monkeypatch):
    stand_in(tmp_path, monkeypatch, "echo 'Out of memory.' >&2; exit 3")
    document = unabridged.extract(holding(picture()).page(draw("Scan")).page(TYPED).build())
    assert "tesseract ended with status 3 (Out of memory)" in document.markdown()
    assert losses(document) == [("scanned page", 1, "pages")]


def test_closing_ends_the_pages_that_were_read_ahead(tmp_path, monkeypatch):
    runs = stand_in(tmp_path, monkeypatch, "exec sleep 60")
    with unabridged.open(scanned(Image.new("L", (200, 200), 255), picture())) as document:
        assert "[blank page]" in document.parts[0].markdown()
        wait_for(runs)
    assert not any(map(is_running, runs()))


def test_an_interrupt_ends_them_too(tmp_path, monkeypatch):
    runs = stand_in(tmp_path, monkeypatch, "exec sleep 60")
    (tmp_path / "scan.pdf").write_bytes(scanned(picture(), picture()))
    start = "from signal import *; signal(SIGINT, default_int_handler); from unabridged.cli import main; exit(main())"
    with subprocess.Popen([sys.executable, "-c", start, "read", tmp_path / "scan.pdf"]) as process:
        wait_for(runs)
        process.send_signal(signal.SIGINT)
    assert process.returncode == 130
    assert not any(map(is_running, runs()))
