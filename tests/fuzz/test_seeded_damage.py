import subprocess
import sys
from pathlib import Path

FUZZ = Path(__file__).parents[2] / "fuzz"


def test_damaged_files_of_every_format_are_read_or_refused():
    done = subprocess.run([sys.executable, FUZZ / "seeded.py", "--count", "400"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    words = done.stdout.split()[1:]
    figures = dict(zip(words[::2], map(int, words[1::2]), strict=True))
    assert (figures["inputs"], figures["faults"]) == (400, 0)
    assert figures["refused"] > 10  # the damage is real
