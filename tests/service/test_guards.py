"""Who may call the service, and what a large, slow or failing request costs."""

import http.client
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from unabridged.cli import main
from unabridged.limits import MIB

from builders import jobs
from builders.plugins import write_plugin
from builders.service import failure, reply_on, serving

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="looks at processes in /proc")

#: A reader of Markdown that does as the file says.
UNRULY = """
import os, time
order = file.read()
if order == b"crash":
    os.abort()
while order == b"hang":
    time.sleep(1)
hoard = bytearray(1 << 30 if order == b"hoard" else 0)
return Contents([PartPlan("body", PartKind.BODY, lambda: [Lines(order.decode(), 1)])])
"""


@pytest.fixture
def unruly(tmp_path):
    write_plugin(tmp_path, "unruly", UNRULY)
    (config := tmp_path / "config.toml").write_text('readers = ["unruly"]')
    return lambda *flags: serving("--jobs", "1", "--config", str(config), *flags, PYTHONPATH=str(tmp_path))


def sent_whole(server, size, **headers):
    """The reply to a client that reads nothing until it has sent all."""
    connection = http.client.HTTPConnection("127.0.0.1", server.port)
    connection.request("POST", "/read", bytes(size), {"Connection": "close", **headers})
    with connection.getresponse() as reply:
        return reply.status, reply.headers["Retry-After"]


def test_token_host_and_origin():
    allowed = {"Authorization": "Bearer sesame"}
    with serving("--allow-host", "reader.example", UNABRIDGED_SERVE_TOKEN="sesame") as server:
        assert failure(server.post(b"words")) == (401, "token")
        assert sent_whole(server, 30 * MIB, Authorization="Bearer sesam") == (401, None)
        assert failure(server.post(b"words", headers=allowed | {"Host": "localhost.example"})) == (421, "host")
        assert failure(server.post(b"words", headers=allowed | {"Origin": "null"})) == (403, "origin")
        named = {"Host": "reader.example:80", "Origin": "https://reader.example"}
        assert server.post(b"words", headers=allowed | named).json()["markdown"] == "words"
        assert server.client.get("/health").json()["status"] == "ok"


def test_no_binding_beyond_loopback_without_a_token(monkeypatch, capsys):
    monkeypatch.delenv("UNABRIDGED_SERVE_TOKEN", raising=False)
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("it tried to bind"))
    assert main(["serve", "--host", "0.0.0.0"]) == 2
    assert "Set UNABRIDGED_SERVE_TOKEN or --token" in capsys.readouterr().err


def test_large_body_and_full_queue_are_refused_unread():
    with serving("--max-body", "30", "--jobs", "1", "--queue", "0") as server:
        with server.begin(f"Content-Length: {30 * MIB + 1}", "Expect: 100-continue") as waiting:
            assert waiting.recv(12) == b"HTTP/1.1 413"
        assert sent_whole(server, 60 * MIB) == (413, None)
        unfinished = server.begin("Transfer-Encoding: chunked", body=b"%x\r\n" % (99 * MIB) + bytes(31 * MIB))
        assert reply_on(unfinished)[1]["error"]["code"] == "too_large"

        holder = server.begin("Content-Length: 5", "Expect: 100-continue")
        assert holder.recv(99).startswith(b"HTTP/1.1 100")
        assert reply_on(server.begin("Content-Length: 5"))[0] == 503
        assert sent_whole(server, 30 * MIB) == (503, "1")
        assert server.has_requests(1)
        holder.sendall(b"words")
        assert reply_on(holder)[1]["markdown"] == "words"


def test_deadline_memory_and_crash_cost_one_request(unruly):
    with unruly("--timeout", "3", "--memory", "400") as server:
        for order, expected in (("hang", (422, "overdue")), ("hoard", (422, "memory")), ("crash", (500, "crashed"))):
            assert failure(server.post(order, name="a.md")) == expected
            assert server.post("words", name="a.md").json()["markdown"] == "words"


def test_plugin_that_is_not_approved_is_refused(tmp_path):
    with serving(PYTHONPATH=str(write_plugin(tmp_path, "unruly", UNRULY))) as server:
        assert failure(server.post(b"crash", name="a.md", reader="unruly")) == (400, "usage")


def test_client_that_leaves_frees_its_place(unruly):
    with unruly() as server:
        running = server.begin("Content-Length: 4", body=b"hang", target="/read?name=a.md")
        assert server.has_requests(1)
        queued, sending = server.begin("Content-Length: 2", body=b"ab"), server.begin("Content-Length: 9", body=b"ab")
        for left, connection in ((3, sending), (2, queued), (1, running)):
            assert server.has_requests(left)
            connection.close()
        assert server.post("words", name="a.md").json()["markdown"] == "words"
        server.process.terminate()
        assert (server.process.wait(), server.process.stderr.read()) == (0, "")


def test_client_that_stalls_frees_its_place():
    with serving("--timeout", "4") as server:
        long = (b"word " * 200 + b"\n") * 8000
        with server.begin(f"Content-Length: {len(long)}", body=long) as deaf:
            silent = server.begin("Content-Length: 9", body=b"ab")
            assert deaf.recv(9) == b"HTTP/1.1 "
            assert reply_on(silent)[0] == 408
            assert server.has_requests(0)
            server.process.terminate()
            assert server.process.wait(60) == 0


def test_each_client_gets_its_own_and_nothing_stays(tmp_path):
    with serving("--jobs", "2", TMPDIR=str(tmp_path), XDG_CACHE_HOME=str(tmp_path)) as server:
        texts = [f"client {n} " * (1 if n % 8 else 150_000) + "ends\n" for n in range(32)]
        with ThreadPoolExecutor(32) as threads:
            assert list(threads.map(lambda text: server.post(text).json()["markdown"], texts)) == texts
        assert server.post(texts[0], window=True).status_code == 200
        assert server.has_requests(0)
        assert [path for path in tmp_path.rglob("*") if path.is_file()] == []
        for pid in (server.process.pid, *server.workers()):
            handles = Path(f"/proc/{pid}/fd").iterdir()
            assert not any(os.path.realpath(handle).startswith(f"{tmp_path}/#") for handle in handles)


def test_sigterm_finishes_what_is_in_flight(tmp_path):
    with serving(TMPDIR=str(tmp_path)) as server:
        in_flight = server.begin("Content-Length: 5", body=b"wo")
        assert server.has_requests(1)
        server.process.terminate()

        def refuses():
            with socket.socket() as connection:
                return connection.connect_ex(("127.0.0.1", server.port)) != 0

        assert jobs.eventually(refuses)
        workers = server.workers()
        in_flight.sendall(b"rds")
        assert reply_on(in_flight)[1]["markdown"] == "words"
        assert server.process.wait() == 0
    assert workers
    assert not any(map(jobs.is_running, workers))
    assert list(tmp_path.iterdir()) == []


def test_neither_the_server_loads_the_mcp_sdk_nor_a_worker_the_web_framework():
    script = (
        "import sys, unabridged.cli.served; assert 'starlette' not in sys.modules;"
        "import unabridged.service.app; assert 'mcp' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
