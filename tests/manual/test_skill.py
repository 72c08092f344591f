import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SKILL = (ROOT / "skills" / "unabridged" / "SKILL.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("command", re.findall(r"^unabridged (.*)", SKILL, re.MULTILINE))
def test_each_command_of_the_skill_runs(command):
    arguments = [sys.executable, "-m", "unabridged", *shlex.split(command)]
    assert subprocess.run(arguments, cwd=ROOT / "samples", capture_output=True, check=True).stdout
