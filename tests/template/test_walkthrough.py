"""The walk through the sample report in docs/templates.md quotes real entries, and gives the right report."""

import json
import re
import shutil
from pathlib import Path

import unabridged
from unabridged.template import link, refresh

ROOT = Path(__file__).parents[2]
SAMPLE = ROOT / "samples" / "quarterly"
PAGE = (ROOT / "docs" / "templates.md").read_text(encoding="utf-8")


def test_excerpts_are_from_the_values_files(tmp_path):
    link(SAMPLE / "q2.docx", shutil.copy(SAMPLE / "q2.xlsx", tmp_path), tmp_path / "links.json")
    excerpts = re.findall("```json\n(.*?)```", PAGE, re.DOTALL)
    for excerpt, path in zip(excerpts, [tmp_path / "links.json", SAMPLE / "q3.json"], strict=True):
        assert json.loads(excerpt).items() <= json.loads(path.read_bytes()).items()


def test_the_linked_refresh_says_what_the_one_by_hand_says(tmp_path):
    links, linked, typed = (tmp_path / name for name in ("links.json", "linked.docx", "typed.docx"))
    link(SAMPLE / "q2.docx", shutil.copy(SAMPLE / "q2.xlsx", tmp_path), links)
    refresh(SAMPLE / "q2.docx", links, linked, workbook=SAMPLE / "q3.xlsx", period="Q3 2026")
    refresh(SAMPLE / "q2.docx", SAMPLE / "q3.json", typed)
    assert unabridged.extract(linked).markdown() == unabridged.extract(typed).markdown()
    refresh(linked, links, typed, workbook=SAMPLE / "q3.xlsx")  # the links still fit the refreshed report
    assert unabridged.extract(linked).markdown() == unabridged.extract(typed).markdown()
