import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SKILL = (ROOT / "skills" / "unabridged" / "SKILL.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("block", re.findall(r"(?ms)^```sh\n(.*?)^```", SKILL), ids=lambda block: block.split("\n")[0])
def test_each_command_of_the_skill_runs(block, tmp_path):
    folder = shutil.copytree(ROOT / "samples", tmp_path / "samples")
    for command in block.splitlines():
        arguments = [sys.executable, "-m", *shlex.split(command)]
        assert subprocess.run(arguments, cwd=folder, capture_output=True, check=True).stdout
