import io
import json
import sys
import zipfile
from pathlib import Path

import jsonschema
import pytest

from unabridged.cli import main
from unabridged.render.schema import json_schema

SAMPLES = Path(__file__).parents[2] / "samples"


@pytest.fixture
def find(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {"b.txt": "one\nTwo pears\n", "a/c.md": "two\n", "d.txt": "none\n", ".git/e.txt": "two\n", "empty": ""}
    for name, text in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    Path("a/loop").symlink_to(tmp_path)
    return lambda *arguments: (main(["find", *map(str, arguments)]), *capsys.readouterr())


@pytest.mark.parametrize(
    ("arguments", "status", "out"),
    [
        ("two .", 0, "a/c.md:L1: two\nb.txt:L2: Two pears\n"),
        ("-rinF two", 0, "a/c.md:L1: two\nb.txt:L2: Two pears\n"),
        ("two -h .", 0, "L1: two\nL2: Two pears\n"),
        ("two b.txt", 0, "L2: Two pears\n"),
        ("-H -e one -e pears b.txt", 0, "b.txt:L1: one\nb.txt:L2: Two pears\n"),
        ("-E ^t.o$ .", 0, "a/c.md:L1: two\n"),
        ("-s -l Two .", 0, "b.txt\n"),
        ("-L two .", 0, "d.txt\nempty\n"),
        ("-cw one b.txt d.txt", 0, "b.txt:1\nd.txt:0\n"),
        ("-l two . --include *.txt", 0, "b.txt\n"),
        ("-l two . --exclude *.txt", 0, "a/c.md\n"),
        ("-q two .", 0, ""),
        ("three .", 1, ""),
    ],
)
def test_the_habits_of_grep(find, arguments, status, out):
    assert find(*arguments.split()) == (status, out, "")


def test_a_cut_list_says_so(find):
    assert find("-m", "1", "e", "b.txt") == (0, "L1: one\n", "b.txt: 1 of 2 matches shown\n")


def test_a_missing_file_does_not_stop_the_search(find):
    status, out, err = find("two", "gone.txt", "b.txt")
    assert (status, out) == (2, "b.txt:L2: Two pears\n")
    assert err.startswith("unabridged: gone.txt")


def test_a_file_that_is_no_document_is_noted_in_a_folder(find):
    Path("a/program").write_bytes(b"\x7fELF\x02\x01\x01" + bytes(200))
    status, out, err = find("two", "a")
    assert (status, out) == (0, "a/c.md:L1: two\n")
    link, program = err.splitlines()
    assert link.startswith("not searched: a/loop: it links out of the folder")
    assert program.startswith("not searched: a/program")


def test_a_bad_expression_is_reported_once(find):
    status, out, err = find("-E", "(", ".")
    assert (status, out, err.count("\n")) == (2, "", 1)


def test_standard_input_and_control_codes(find, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"a plain line with \x1b[31m red in it\n")))
    assert find("red", "-")[:2] == (0, "L1: a plain line with ␛[31m red in it\n")


def test_colour_on_a_terminal(find, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert find("two", "b.txt")[1] == "\x1b[32mL2\x1b[0m: \x1b[1;31mTwo\x1b[0m pears\n"


def test_a_cell_inside_an_attachment(find):
    with zipfile.ZipFile("all.zip", "w") as archive:
        archive.write(SAMPLES / "orders.xlsx", "orders.xlsx")
    row = "(row: 00404 | 2026-07-05 | Quay | 10 | 0%; header: Order | Day | Depot | Pallets | Discount)"
    assert find("00404", "all.zip")[1] == f"orders.xlsx/Orders!A5: 00404 {row}\n"


def test_json_follows_the_schema(find):
    status, out, _ = find("sixty days", SAMPLES / "report.docx", "--json")
    jsonschema.validate(record := json.loads(out), json_schema())
    assert (status, record["total"], record["set_aside"]) == (1, 0, {"--changes": 1})
