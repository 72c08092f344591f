"""What is special to rapidocr. `test_scanned_pages` runs it on pages too."""

import os
import subprocess
import sys
import threading

import pytest
from PIL import Image, ImageDraw

import unabridged
from unabridged.ocr import EngineError
from unabridged.ocr.rapidocr import RapidOcr

from builders import pdf
from builders.scans import PROSE, needs_rapidocr, picture, scanned

pytestmark = needs_rapidocr

OFFLINE = """
import os, sys, unabridged

def refuse(event, arguments):
    if event in ("socket.__new__", "socket.getaddrinfo", "socket.gethostbyname"):
        print(event, file=sys.stderr)
        raise OSError("no sockets")
    if event == "import" and arguments[0] == "onnxruntime":
        assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"

sys.addaudithook(refuse)
print(unabridged.extract(sys.stdin.buffer.read(), ocr_engine="rapidocr").markdown())
"""


def written(size, *texts, font_size=40):
    image = Image.new("L", size, 255)
    for place, text in texts:
        ImageDraw.Draw(image).text(place, text, 0, font_size=font_size)
    return image


def lines_in(image):
    return [" ".join(word.text for word in row.words) for row in recognized(image)]


def recognized(image, engine=None, timeout=300):
    return (engine or RapidOcr(None)).recognize(image, one_block=False, timeout=timeout)


def test_it_opens_no_socket_prints_nothing_and_leaves_no_file(tmp_path):
    variables = {name: value for name, value in os.environ.items() if not name.startswith(("ORT_", "XDG_"))}
    done = subprocess.run(
        [sys.executable, "-c", OFFLINE],
        input=scanned(picture()),
        capture_output=True,
        env=variables | {"HOME": str(tmp_path)},
    )
    assert (PROSE in done.stdout.decode(), done.stderr, os.listdir(tmp_path)) == (True, b"", [])


def test_figures_keep_their_spaces_and_their_boxes_hug_the_ink():
    text = "at 9,978 4,529 1,401 4,309 7,165 rent 1,095 2,028"
    image = written((1200, 120), ((40, 30), text))
    [row] = recognized(image)
    assert [word.text for word in row.words] == text.split()
    pen = ImageDraw.Draw(image)
    assert row.words[1].box == pytest.approx(
        pen.textbbox((40 + pen.textlength("at ", font_size=40), 30), "9,978", font_size=40), abs=4
    )


def test_small_print_on_a_long_page_is_read_across_the_tiles():
    texts = [((20, y), f"Berth {y} is free") for y in (20, 635, 1305, 8765)]
    assert lines_in(written((300, 9100), *texts, font_size=14)) == [text for _, text in texts]


def test_a_lone_sign_is_read_as_its_row_has_it():
    cells = [("Fuel", 50), ("£", 200), ("8,412", 260), ("$", 320), ("7,905", 360)]
    image = picture("".join(pdf.text(cell, x, 100, 11, "Serif") for cell, x in cells))
    assert sorted(lines_in(image.resize((image.width * 3 // 2, image.height * 3 // 2)))) == sorted(dict(cells))


def test_a_very_long_line_is_whole():
    text = " ".join([PROSE] * 2)
    assert lines_in(written((5600, 100), ((20, 20), text))) == [text]


def test_a_vertical_line_is_read_either_way_but_not_again_in_a_block():
    line = written((400, 100), ((30, 20), "Tonnes landed"))
    for turn in (90, 270):
        [row] = recognized(line.rotate(turn, expand=True))
        assert ([word.text for word in row.words], row.horizontal) == (["Tonnes", "landed"], False)
    assert RapidOcr(None).recognize(line.rotate(90, expand=True), one_block=True, timeout=300) == []


def test_letters_that_the_model_passes_over_are_marked():
    import numpy as np

    from unabridged.ocr.line_words import Letter, row_of

    line = written((400, 60), ((10, 5), "A"), ((200, 5), "B"))
    row = row_of([Letter("A", 22, 0.9)], np.asarray(line), np.eye(2, 3))
    assert [(word.text, word.confidence) for word in row.words] == [("A", 0.9), ("\ufffd", 0)]


@pytest.mark.parametrize("language", ["tha", "eng+kor", "rus", "vie", ""])
def test_a_language_that_its_models_lack_is_refused(language):
    with pytest.raises(unabridged.UsageError, match=r"rapidocr has no language .* use --ocr-engine tesseract"):
        unabridged.extract(b"One", ocr_engine="rapidocr", ocr_lang=language)


def test_it_keeps_its_deadline():
    with pytest.raises(TimeoutError):
        recognized(picture(), timeout=0.001)


def test_stop_ends_a_run_after_the_step_in_work(monkeypatch):
    engine, steps = RapidOcr(None), []
    recognized(Image.new("L", (9, 9)))  # it loads onnxruntime
    session = sys.modules["onnxruntime"].InferenceSession
    run, stopping = session.run, threading.Thread(target=engine.stop)

    def step(*arguments):
        steps.append(stopping.start())
        stopping.join(0.2)
        assert stopping.is_alive()
        return run(*arguments)

    monkeypatch.setattr(session, "run", step)
    with pytest.raises(EngineError, match="stopped"):
        recognized(picture(), engine)
    stopping.join()
    assert len(steps) == 1
