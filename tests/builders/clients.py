"""The real server in a process of its own, behind the SDK's client."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from functools import partial

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

COMMAND = [sys.executable, "-m", "unabridged", "mcp"]


class Tools:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def start(self, tool, **arguments):
        return self.portal.start_task_soon(partial(self.client.call_tool, tool, arguments))

    def result(self, tool, **arguments):
        result = self.start(tool, **arguments).result()
        text = result.content[0].text
        assert len(text) <= max(arguments.get("max_chars", 0), 8000)
        assert "max_chars" in arguments or len(text.splitlines()) <= 200
        return result

    def text(self, tool, **arguments):
        result = self.result(tool, **arguments)
        assert not result.is_error, result.content[0].text
        return result.content[0].text

    def error(self, tool, **arguments):
        result = self.result(tool, **arguments)
        assert result.is_error, result.content[0].text
        return result.content[0].text

    def pages(self, tool, **arguments):
        pages = [self.text(tool, **arguments)]
        while found := re.search(r"cursor=(\S+) -->\n\Z", pages[-1]):
            pages.append(self.text(tool, **arguments, cursor=found[1]))
        return pages


@contextmanager
def connected(server):
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:
        yield Tools(portal, client)


def over_stdio(folder, cache, *flags, **variables):
    environment = {"XDG_CACHE_HOME": str(cache), **variables}
    return connected(
        StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], *flags], cwd=folder, env=environment)
    )


@contextmanager
def listening(folder, *flags, **variables):
    """The process and its address, on a free port of loopback."""
    command = [*COMMAND, "--http", "--port", "0", "--root", str(folder), *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=os.environ | variables) as process:
        try:
            yield process, re.search(r"http://127\.0\.0\.1:\d+/mcp", process.stderr.readline())[0]
        finally:
            process.terminate()
