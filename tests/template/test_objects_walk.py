"""The walk through the sample report in docs/templates.md shows what the commands print."""

import json
import re
import shlex
import shutil
from pathlib import Path

from unabridged.cli import main

ROOT = Path(__file__).parents[2]
SAMPLE = ROOT / "samples" / "quarterly"
PAGE = (ROOT / "docs" / "templates.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(f"```{language}\n(.*?)```", PAGE, re.DOTALL)


def test_commands_print_what_the_page_shows(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(shutil.copytree(SAMPLE, tmp_path / "quarterly"))
    steps = "".join(blocks("console")).split("$ unabridged ")[1:]
    assert len(steps) == 5
    for step in steps:
        command, *lines = step.splitlines()
        assert main(shlex.split(command)) == 0
        printed = capfd.readouterr().out.removeprefix("\ufeff").replace("\r\n", "\n")
        pattern = "".join("(?:.*\n)+" if line == "..." else re.escape(line) + "\n" for line in lines)
        assert re.fullmatch(pattern, printed), printed


def test_excerpts_are_from_the_values_files():
    for excerpt, name in zip(blocks("json"), ["q3.json", "q4.json"], strict=True):
        assert json.loads(excerpt).items() <= json.loads((SAMPLE / name).read_bytes()).items()
