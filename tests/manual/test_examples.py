"""Runs the examples of each page in order, in a folder with the files that they name."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import unabridged
from unabridged.cli import main

from builders import mail, pdf, xlsx
from builders.package import zip_of
from builders.plugins import install_example, write_metadata

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"(?ms)^```(python|sh|console)\n(.*?)^```")
PAGES = [
    page
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
    if BLOCK.search(page.read_text("utf-8"))
]
#: These start other programs, or need other machines. The cluster, the server and URLs have tests of their own.
ELSEWHERE = re.compile(r"(pip install|dask|claude|codex|python) |uv run (?!unabridged)|.* --scheduler |.*://")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "samples" / "quarterly", tmp_path / "here"))
    shutil.copytree(ROOT / "samples", "samples")
    Path("docs").mkdir()
    for name in ("report.docx", "orders.xlsx"):
        shutil.copy(shutil.copy(f"samples/{name}", name), "docs")
    Path("report.md").write_text(unabridged.extract("report.docx").markdown(), encoding="utf-8")
    two_pages = pdf.pdf(pdf.text("Invoice for pallets."), pdf.text("Pay in thirty days."))
    Path("report.pdf").write_bytes(two_pages)
    Path("other.md").write_text("Invoice for pallets.")
    Path("mail.eml").write_bytes(
        mail.message(mail.multipart("mixed", mail.part("See it."), mail.attached(two_pages, "invoice.pdf")))
    )
    costs = xlsx.workbook({"Orders": xlsx.worksheet(xlsx.rows(*([row] * 10 for row in range(60))))})
    Path("bundle.zip").write_bytes(zip_of({"q3/costs.xlsx": costs}))
    install_example(Path("releases/subtitles-1.0"))


def steps(language, block):
    """Each command, and the lines that the page shows under it."""
    if language == "sh":
        return [(line, []) for line in block.splitlines() if line]
    return [(step.splitlines()[0], step.splitlines()[1:]) for step in re.split(r"(?m)^\$ ", block)[1:]]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_print_what_is_shown(page, folder, capfd, monkeypatch):
    text = page.read_text(encoding="utf-8")
    if "--store kb" in text and "unabridged ingest" not in BLOCK.search(text)[2] and page.name != "README.md":
        assert main(["ingest", "docs", "--store", "kb", "--jobs", "1"]) == 0
    names = {"unabridged": unabridged}
    for language, block in BLOCK.findall(text):
        if language == "python":
            exec(block, names)
            if reader := names.pop("reader", None):
                write_metadata(Path("site"), "shown", reader.version, {reader.name: "shown:reader"})
                Path("site/shown.py").write_text(block, encoding="utf-8")
                monkeypatch.syspath_prepend(Path("site").resolve())
            continue
        for command, shown in steps(language, block):
            if ELSEWHERE.match(command):
                continue
            program, *arguments = shlex.split(command.removeprefix("uv run "), comments=True)
            capfd.readouterr()
            assert (program, main(arguments)) == ("unabridged", 0), command
            printed = "".join(capfd.readouterr()).removeprefix("\ufeff").replace("\r\n", "\n")
            pattern = "".join("(?:.*\n)+" if line == "..." else re.escape(line) + "\n" for line in shown)
            assert not shown or re.fullmatch(pattern, printed), printed


def test_the_format_that_contributing_adds_is_read(tmp_path):
    reader, census, row = (block for _, block in BLOCK.findall((ROOT / "CONTRIBUTING.md").read_text(encoding="utf-8")))
    package = shutil.copytree(Path(unabridged.__file__).parent, tmp_path / "unabridged")
    (package / "readers" / "srt.py").write_text(reader)
    (package / "coverage" / "census" / "srt.py").write_text(census)
    kinds = (package / "kinds.py").read_text(encoding="utf-8").replace("TEXT_KINDS = [", f"TEXT_KINDS = [{row},")
    (package / "kinds.py").write_text(kinds, encoding="utf-8")
    (tmp_path / "a.srt").write_text(
        "1\n00:00:01,000 --> 00:00:02,000\nCast off.\n\n2\n00:00:03,000 --> 00:00:04,000\nAye.\n"
    )
    command = [
        sys.executable,
        "-c",
        "import sys; sys.path.insert(0, ''); import unabridged.cli; sys.exit(unabridged.cli.main())",
    ]
    done = subprocess.run([*command, "read", "a.srt", "--strict"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "Cast off.\n\nAye.\n")
