"""Work for a pool. A worker imports it by name."""

import os
import re
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path


def chatter():
    print("noise", flush=True)
    return os.getpid()


def hang_with_child():
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
    yield [os.getpid(), child.pid]
    re.search("(a+)+$", "a" * 60 + "b")  # holds the interpreter lock for years


def reply_with(message):
    """Write a message of its own to the worker's channel, as a reader that is out of control might."""
    os.write(int(sys.argv[1]), len(message).to_bytes(4) + message)
    return 1


def meet(folder, mine, other):
    Path(folder, mine).touch()
    while not Path(folder, other).exists():
        time.sleep(0.01)
    return mine


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def children_of(pid):
    children = []
    for thread in Path(f"/proc/{pid}/task").iterdir():
        with suppress(OSError):  # the thread has just ended
            children += map(int, (thread / "children").read_text().split())
    return children


def eventually(condition):
    for _ in range(1000):
        if found := condition():
            return found
        time.sleep(0.02)
    return None


def draft_and_hang():
    yield "draft"
    time.sleep(60)


def wait_for(folder, mine, other):
    """Add a line to the file `mine`, and return when `other` exists."""
    with Path(folder, mine).open("a") as file:
        file.write(f"{os.getpid()}\n")
    while not Path(folder, other).exists():
        time.sleep(0.01)
