import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import jsonschema
import pytest

import unabridged
from unabridged.addresses import slug
from unabridged.cli import build_parser, main
from unabridged.parsers.ole.writer import compound_file
from unabridged.render.phrases import coverage_line
from unabridged.render.view import View

from builders.pdf import Pdf, draw
from builders.plugins import install_example

ROOT = Path(__file__).parents[2]
REPORT, ORDERS = ROOT / "samples" / "report.docx", ROOT / "samples" / "orders.xlsx"
COMMAND = [sys.executable, "-m", "unabridged"]


@pytest.fixture
def run(capsys):
    def run(*arguments):
        return main([str(argument) for argument in arguments]), *capsys.readouterr()

    return run


def commands(parser=None):
    """Every command by its words, such as "store list"."""
    found = {}
    for action in (parser or build_parser())._actions:
        for name, command in action.choices.items() if isinstance(action, argparse._SubParsersAction) else ():
            found |= {name: command} | {f"{name} {word}": inner for word, inner in commands(command).items()}
    return found


def test_content_and_coverage_go_to_separate_streams(run):
    status, out, err = run("read", REPORT)
    assert (status, out) == (0, unabridged.extract(REPORT).markdown())
    assert re.fullmatch(r"complete: 100% .* Set aside: deleted text \(5 characters\), --changes shows it\n", err)


def test_changes_are_no_longer_called_set_aside_when_shown(run):
    _, out, err = run("read", REPORT, "--changes")
    assert "[deleted by Finance: sixty][inserted by Finance: thirty]" in out
    assert "Set aside" not in err


@pytest.mark.parametrize("extra", [[], ["--window"], ["--json"]])
def test_strict_judges_the_whole_file(run, tmp_path, extra):
    path = tmp_path / "a.txt"
    path.write_bytes(b"fine\n" * 50_000)
    assert run("read", path, "--strict", *extra)[0] == 0
    path.write_bytes(b"fine\n" * 50_000 + b"\xff")
    assert run("read", path, "--encoding", "utf-8", *extra)[0] == 0
    assert run("read", path, "--encoding", "utf-8", "--strict", *extra)[0] == 1


def test_cursor_from_one_run_works_in_the_next(run):
    _, first, err = run("read", ORDERS, "--max-lines", 12)
    assert err.startswith("pending")
    _, second, _ = run("read", ORDERS, *re.search(r"<!-- more: (.*) -->", first)[1].split())
    assert re.findall(r"\| (004\d\d) ", first + second) == [f"00{number}" for number in range(401, 413)]


@pytest.mark.parametrize("sample", [REPORT, ORDERS, ROOT / "README.md"], ids=lambda path: path.name)
@pytest.mark.parametrize("command", [["read"], ["read", "--window"], ["outline"]], ids=" ".join)
def test_json_follows_the_published_schema(run, sample, command):
    schema = json.loads((ROOT / "docs" / "schema.json").read_text(encoding="utf-8"))
    jsonschema.validate(json.loads(run(*command, sample, "--json")[1]), schema)


def test_published_schema_is_current(run):
    assert json.loads(run("schema")[1]) == json.loads((ROOT / "docs" / "schema.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("sample", [REPORT, ORDERS], ids=lambda path: path.name)
def test_streamed_json_is_the_librarys_dict(run, sample):
    assert json.loads(run("read", sample, "--json")[1]) == unabridged.extract(sample).to_dict()


def test_json_sends_no_control_codes(run, tmp_path):
    (path := tmp_path / "a.txt").write_text("a\x1b\x7f\x9bb", encoding="utf-8")
    out = run("read", path, "--json")[1]
    assert out.isascii()
    assert json.loads(out)["parts"][0]["blocks"][0]["text"] == "a\x1b\x7f\x9bb"


@pytest.mark.parametrize(
    ("content", "arguments", "message"),
    [
        (None, [], "there is no such file. Check the path."),
        (b"", [], "an empty file (0 bytes)"),
        (b"ID3\x04\0\0", [], "an audio file"),
        (compound_file({"EncryptedPackage": b"x"}), [], "rights management"),
        (ORDERS.read_bytes(), ["--at", "Costs!A1"], "The parts are 'Orders'"),
        (b"text", ["--cursor", "00000000.0.1.1.0.0"], "the cursor is stale"),
        (b"text", ["--max-chars", "5"], "at least 100 characters"),
        (b"text", ["--type", "wav"], "Choose one of: text, markdown"),
        (b"text", ["--limit", "file_bytes=2"], "past the limit of 2"),
        (b"text", ["--limit", "speed=2"], "file_bytes, unpacked_bytes"),
        (b"text", ["--frobnicate"], "See `unabridged read --help`"),
        (ORDERS.read_bytes(), ["--at", "A10"], "A cell follows its sheet, as in 'Orders!A10'."),
        (REPORT.read_bytes(), ["--at", "Payment terms"], "A heading is written as '#payment-terms'."),
        (b"text", ["-o", "/no/such/folder/out.md"], "can't write to"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_gets_one_line_and_status_2(run, tmp_path, content, arguments, message):
    path = tmp_path / "input"
    if content is not None:
        path.write_bytes(content)
    status, out, err = run("read", path, *arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["report.docx"], "a command comes first, as in `unabridged read report.docx`."),
        (["read", "nosuch://place/a.pdf"], "fsspec knows no protocol nosuch://"),
        (["find", "thirty"], "standard input is empty."),
    ],
)
def test_habit_from_another_tool_is_answered(arguments, message):
    done = subprocess.run([*COMMAND, *arguments], input="", capture_output=True, text=True, check=False)
    assert done.returncode == 2
    assert message in done.stderr


@pytest.mark.parametrize(
    ("at", "place"), [("Orders!A10", "Orders!A10 to Orders!A13"), ("Orders!A5:C9", "Orders!A5 to Orders!A9")]
)
def test_window_of_a_sheet_names_a_range_that_runs_forwards(run, at, place):
    assert run("read", ORDERS, "--at", at)[1].startswith(f"<!-- orders.xlsx, {place}; nothing omitted -->")


def test_range_of_pages_may_reach_past_the_last(run):
    out = run("read", ROOT / "samples" / "lease.pdf", "--ocr", "off", "--at", "p2-9")[1]
    assert re.findall(r"<!-- (p\d) -->", out) == ["p2", "p3"]


def test_verdict_says_where_ocr_was_used(run, tmp_path):
    page = tmp_path / "a.html"
    page.write_text('<html><p>The signed page of the lease follows below.</p><img src="scan.png" alt="Page 2">')
    assert "OCR" not in run("read", page)[2]
    recognised = replace(unabridged.extract(page).coverage, ocr=True)
    assert "Some of it is OCR" in coverage_line(recognised, View())


def test_a_pdf_in_which_ocr_finds_nothing_is_not_told_to_become_a_pdf(run, tmp_path, monkeypatch):
    monkeypatch.setattr("unabridged.ocr.tesseract.Tesseract.check_languages", lambda engine: None)
    file = Pdf()
    file.gradient("Sky")
    (tmp_path / "a.pdf").write_bytes(file.page(draw("Sky", width=99, height=99)).build())
    assert "as PDF" not in run("read", tmp_path / "a.pdf", "--ocr", "force")[2]


def test_loss_of_the_body_is_not_placed_at_the_body(run, tmp_path):
    with zipfile.ZipFile(REPORT) as intact, zipfile.ZipFile(tmp_path / "a.docx", "w") as broken:
        for name in intact.namelist():
            broken.writestr(name, b"no XML" if name == "word/document.xml" else intact.read(name))
    assert "Not read: body: word/document.xml is not XML" in run("read", tmp_path / "a.docx")[2]


def test_folder_is_refused(run, tmp_path):
    assert run("read", tmp_path) == (2, "", f"unabridged: {tmp_path}: this is a folder. Name a file in it.\n")


def test_file_name_sends_no_control_codes(run):
    assert "\x1b" not in run("read", "a\x1b[2J.txt")[2]


def test_output_file_is_replaced_only_on_success(run, tmp_path):
    (target := tmp_path / "out.md").write_text("precious")
    assert run("read", REPORT, "--at", "nowhere", "-o", target)[0] == 2
    assert run("read", target, "-o", target)[0] == 2
    assert target.read_text() == "precious"
    assert run("read", REPORT, "-o", target)[:2] == (0, "")
    assert target.read_text(encoding="utf-8").startswith("# Depot report")
    assert os.listdir(tmp_path) == ["out.md"]


@pytest.mark.skipif(sys.platform == "win32", reason="it limits the length of the whole path")
def test_output_file_may_have_the_longest_name(run, tmp_path):
    target = tmp_path / ("a" * os.pathconf(tmp_path, "PC_NAME_MAX"))
    assert run("read", REPORT, "-o", target)[:2] == (0, "")
    assert target.read_text(encoding="utf-8") == unabridged.extract(REPORT).markdown()


def test_standard_input_is_read_from_a_pipe():
    done = subprocess.run([*COMMAND, "read", "-"], input=REPORT.read_bytes(), capture_output=True, check=True)
    assert done.stdout.decode() == unabridged.extract(REPORT).markdown()


def test_output_is_utf8_in_any_locale():
    environment = os.environ | {"LC_ALL": "C", "PYTHONIOENCODING": "ascii", "PYTHONUTF8": "0"}
    done = subprocess.run([*COMMAND, "read", "-"], input="café".encode(), capture_output=True, env=environment)
    assert done.stdout == "café".encode()


def test_closed_pipe_ends_quietly(tmp_path):
    (path := tmp_path / "a.txt").write_bytes(b"line\n" * 500_000)
    with subprocess.Popen([*COMMAND, "read", path], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        child.stdout.readline()
        child.stdout.close()
        assert (child.stderr.read(), child.wait()) == (b"", 0)


def test_text_loads_no_other_formats_dependency():
    script = "import sys, unabridged; unabridged.extract(b'hello').markdown(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert {"lxml", "msgspec", "olefile", "pypdfium2_raw", "pyromark"}.isdisjoint(loaded)


@pytest.mark.parametrize("sample", [REPORT, ORDERS], ids=lambda path: path.suffix)
@pytest.mark.parametrize(
    ("flags", "needless"),
    [([], "hashlib threading unabridged.cache unabridged.render.window"), (["--window"], "unabridged.render.outline")],
    ids=["whole", "window"],
)
def test_reading_loads_no_module_that_it_does_not_use(sample, flags, needless):
    script = "import sys; from unabridged.cli import main; main(); print(*sys.modules)"
    command = [sys.executable, "-c", script, "read", sample, *flags, "-o", os.devnull]
    loaded = set(subprocess.run(command, capture_output=True, text=True, check=True).stdout.split())
    assert "lxml.etree" in loaded
    assert (
        loaded & {*needless.split(), "json", "msgspec", "PIL", "shutil", "subprocess", "tempfile", "zipfile"} == set()
    )


@pytest.mark.parametrize("name", commands())
def test_examples_in_the_help_run(run, name, tmp_path, monkeypatch):
    for sample in (REPORT, ORDERS):
        (tmp_path / sample.name).write_bytes(sample.read_bytes())
    monkeypatch.chdir(tmp_path)
    examples = commands()[name].epilog.splitlines()[1:]
    if name.startswith(("ingest", "store")):
        shutil.copytree(REPORT.parent, "docs", ignore=lambda _, names: set(names) - {REPORT.name, ORDERS.name})
        assert run("ingest", "docs", "--store", "kb", "--jobs", "1")[0] == 0
    if name.startswith("template"):
        shutil.copytree(ROOT / "samples" / "quarterly", tmp_path, dirs_exist_ok=True)
        assert run("template", "refresh", "--in", "q2.docx", "--values", "q3.json", "--out", "q3.docx")[0] == 0
    if name.startswith("readers "):
        assert run("readers", "seal", install_example(Path("releases/subtitles-1.0")))[0] == 0
    if name == "mcp":  # a server ends with its input, so it needs a process of its own
        lines = [COMMAND + shlex.split(example)[1:] for example in examples if "--http" not in example]
        assert {subprocess.run(line, input=b"", timeout=60).returncode for line in lines} == {0}
    elif name == "serve":  # it runs until it is stopped, and takes any free port here
        [line] = [COMMAND + shlex.split(example)[1:] + ["--port", "0"] for example in examples]
        with subprocess.Popen(line, stderr=subprocess.PIPE) as server:
            announced = server.stderr.readline()
            server.terminate()
        assert (b"http://127.0.0.1:" in announced, server.returncode) == (True, 0)
    else:
        assert {run(*shlex.split(example)[1:])[0] for example in examples} == {0}


@pytest.mark.parametrize("name", commands())
def test_every_command_and_flag_is_in_the_manual(name):
    manual = (ROOT / "docs" / "command-line.md").read_text(encoding="utf-8")
    section = re.search(rf"(?ms)^## `{name.split()[0]}.*?(?=^## )", manual)[0]
    for page in re.findall(r"\]\(([\w/-]+\.md)", section):
        manual += (ROOT / "docs" / page).read_text(encoding="utf-8")
    flags = [action.option_strings[-1] for action in commands()[name]._actions if action.option_strings]
    assert [word for word in [f"`{name}", *flags] if word not in manual and word != "--help"] == []


@pytest.mark.parametrize(
    "page", [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").rglob("*.md"))], ids=lambda page: page.name
)
def test_links_in_the_manual_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    for target, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose):
        linked = page.parent / target if target else page
        assert linked.exists()
        assert not anchor or anchor in map(slug, re.findall(r"(?m)^#+ (.*)", linked.read_text(encoding="utf-8")))
