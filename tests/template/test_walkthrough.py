"""The walk through the sample report in docs/templates.md quotes the real values files."""

import json
import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
SAMPLE = ROOT / "samples" / "quarterly"
PAGE = (ROOT / "docs" / "templates.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(f"```{language}\n(.*?)```", PAGE, re.DOTALL)


def test_excerpts_are_from_the_values_files():
    for excerpt, name in zip(blocks("json"), ["q3.json", "q4.json"], strict=True):
        assert json.loads(excerpt).items() <= json.loads((SAMPLE / name).read_bytes()).items()
