import os
import re
import signal
import socket
import sys
from itertools import islice

import httpx2
import pytest
from mcp.client.streamable_http import streamable_http_client

from unabridged.cli import main
from unabridged.mcp import overview
from unabridged.mcp.reading import ReadOptions
from unabridged.mcp.roots import Roots

from builders import jobs, pdf
from builders.clients import connected, listening, over_stdio
from builders.plugins import write_plugin

#: Backtracking over this text would take years.
SLOW = {"path": "a.txt", "query": "(a+)+b$", "regex": True}


@pytest.fixture
def root(tmp_path):
    (tmp_path / "root").mkdir()
    (tmp_path / "root" / "a.txt").write_text("a" * 60 + "bc")
    return tmp_path / "root"


def workers_of(server):
    return list(filter(jobs.is_running, jobs.children_of(server.pid)))


def is_busy(pid):
    with open(f"/proc/{pid}/stat") as file:
        return file.read().rpartition(") ")[2][0] == "R"


def test_slow_pattern_costs_one_call(root, tmp_path):
    with over_stdio(root, tmp_path / "cache", "--timeout", "4", "--no-cache") as tools:
        slow = tools.start("find", **SLOW)
        assert "aaabc" in tools.text("read", path="a.txt")
        assert slow.result().is_error
        assert "regular expression" in slow.result().content[0].text
        assert "1 match " in tools.text("find", path="a.txt", query="bc")
    assert not (tmp_path / "cache").exists()


def test_null_stands_for_an_argument_that_is_left_out(root, tmp_path):
    with over_stdio(root, tmp_path / "cache") as tools:
        assert "aaabc" in tools.text("read", path="a.txt", at=None, cursor=None, all=None, changes=None)
        assert "1 match " in tools.text("find", path="a.txt", query="bc", regex=None, cursor=None)
        assert tools.error("find", path="a.txt", query=None).endswith("`query`: Field required.")


def test_a_long_temporary_folder_does_no_harm(root, tmp_path):
    (temporary := tmp_path / ("long" * 40)).mkdir()
    with over_stdio(root, tmp_path / "cache", TMPDIR=str(temporary)) as tools:
        assert "aaabc" in tools.text("read", path="a.txt")


def test_an_approved_plug_in_reads(root, tmp_path):
    (tmp_path / "site").mkdir()
    body = """
    return Contents([PartPlan("body", PartKind.BODY, lambda: [Lines(file.read().decode().upper(), 1)])])
    """
    site = write_plugin(tmp_path / "site", "shout", body)
    (config := tmp_path / "config.toml").write_text('readers = ["shout", "plain"]')
    (root / "note.md").write_text("quiet words")
    with over_stdio(root, tmp_path / "cache", "--config", str(config), PYTHONPATH=str(site)) as tools:
        assert "QUIET WORDS" in tools.text("read", path="note.md")


def test_the_password_opens_files_and_none_is_cached(root, tmp_path):
    file = pdf.Pdf(password="sesame")
    file.page(pdf.text("Locked words"))
    (root / "b.pdf").write_bytes(file.build())
    with over_stdio(root, tmp_path / "cache", UNABRIDGED_PASSWORD="sesame") as tools:
        assert "Locked words" in tools.text("read", path="b.pdf")
    assert not (tmp_path / "cache").exists()
    with over_stdio(root, tmp_path / "cache") as tools:
        assert tools.error("read", path="b.pdf").endswith("not for this tool: tell the user.")


def test_open_says_what_is_not_yet_known(root):
    file = pdf.Pdf()
    file.scan("Scan")
    file.page(pdf.text("One"))
    file.page(pdf.draw("Scan"))
    (root / "b.pdf").write_bytes(file.build())
    answers = list(overview.of_file(Roots([root]).resolve("b.pdf"), ReadOptions(ocr="off"), "", 0))
    assert all("Not yet known" in answer for answer in answers)
    assert all(answer.endswith("\np1\np2\n") for answer in answers[1:])
    assert "2 pages, 1 image, 1 ink page" in answers[-1]
    assert "So far: 0 of 2 parts" in answers[-1]


@pytest.mark.skipif(sys.platform != "linux", reason="finds the workers in /proc")
def test_killed_worker_costs_one_call_and_none_outlives_its_call_or_the_server(root):
    with listening(root) as (server, url), connected(url) as tools:

        def busy_worker():
            tools.text("find", path="a.txt", query="bc")
            (worker,) = workers_of(server)
            assert jobs.eventually(lambda: not is_busy(worker))
            call = tools.start("find", **SLOW)
            assert jobs.eventually(lambda: is_busy(worker))
            return call, worker

        call, worker = busy_worker()
        os.kill(worker, signal.SIGKILL)
        assert "the worker process died" in call.result().content[0].text
        call, worker = busy_worker()
        call.cancel()
        assert jobs.eventually(lambda: not jobs.is_running(worker))
        assert "outside the folders" in tools.error("read", path="../b.txt")
        assert "aaabc" in tools.text("read", path="a.txt")
        (worker,) = workers_of(server)
    assert jobs.eventually(lambda: not jobs.is_running(worker))


def test_http_checks_token_host_and_origin(root):
    allowed = {"Authorization": "Bearer sesame"}
    with listening(root, UNABRIDGED_MCP_TOKEN="sesame") as (_, url):

        def status(headers):
            return httpx2.post(url, json={}, headers=headers, trust_env=False).status_code

        assert status({}) == status({"Authorization": "Bearer sesam"}) == 401
        assert status(allowed | {"Host": "other.example"}) == 421
        assert status(allowed | {"Origin": "http://other.example"}) == 403
        client = httpx2.AsyncClient(headers=allowed, trust_env=False)
        with connected(streamable_http_client(url, http_client=client)) as tools:
            assert "aaabc" in tools.text("read", path="a.txt")


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "other.example"])
def test_no_binding_beyond_loopback_without_a_token(host, monkeypatch, capsys):
    monkeypatch.delenv("UNABRIDGED_MCP_TOKEN", raising=False)
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("it tried to bind"))
    assert main(["mcp", "--http", "--host", host]) == 2
    assert "Set UNABRIDGED_MCP_TOKEN or --token" in capsys.readouterr().err


def test_parts_of_an_unread_file_are_paged_without_reading_it(root):
    (root / "b.pdf").write_bytes(pdf.pdf(*[pdf.text("Words")] * 300))
    file = Roots([root]).resolve("b.pdf")
    _, draft = islice(overview.of_file(file, ReadOptions(), "", 0), 2)
    (rest,) = overview.of_file(file, ReadOptions(), re.search(r"cursor=(\S+)", draft)[1], 0)
    assert re.findall(r"(?m)^p(\d+)$", draft + rest) == [str(n) for n in range(1, 301)]


@pytest.mark.parametrize("flags", [[], ["--no-cache"]])
def test_reply_says_whether_an_overdue_file_goes_on(root, tmp_path, flags):
    (tmp_path / "site").mkdir()
    body = f"""
    import os, time
    while not os.path.exists({str(root / "go")!r}):
        time.sleep(0.01)
    return Contents([PartPlan("body", PartKind.BODY, lambda: [Lines(file.read().decode(), 1)])])
    """
    site = write_plugin(tmp_path / "site", "held", body)
    (config := tmp_path / "config.toml").write_text('readers = ["held"]')
    (root / "note.md").write_text("quiet words")
    flags = [*flags, "--config", str(config), "--timeout", "3"]
    with over_stdio(root, tmp_path / "cache", *flags, PYTHONPATH=str(site)) as tools:
        advice = "ask the user for a longer --timeout" if "--no-cache" in flags else "still being read"
        assert advice in tools.error("find", path="note.md", query="quiet")
        (root / "go").touch()
        assert "1 match " in tools.text("find", path="note.md", query="quiet")
