import os
import shutil
import sys
from functools import partial

import pytest

from unabridged.mcp.reading import ReadOptions
from unabridged.mcp.roots import Roots
from unabridged.mcp.service import Service, ToolCall, worker_pool
from unabridged.render.view import View
from unabridged.workers.errors import InvalidReplyError
from unabridged.workers.pool import Worker
from unabridged.workers.sandbox import why_unavailable

confined = pytest.mark.skipif(bool(why_unavailable()), reason="needs Landlock")


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (tmp_path / "root").mkdir()
    (tmp_path / "root" / "a.txt").write_text("served")
    return tmp_path / "root"


@pytest.fixture
def service(root):
    roots, options = Roots([root]), ReadOptions(ocr="off")
    with worker_pool(roots, options) as pool:
        yield Service.of(pool, roots, options, 30, 1 << 32)


@confined
def test_worker_reads_only_the_roots_and_writes_only_the_cache(service, root, tmp_path):
    (private := tmp_path / "private.txt").write_text("private")
    assert service.pool.call((root / "a.txt").read_text, str) == "served"
    assert service.pool.call(partial((tmp_path / "cache" / "unabridged" / "x").write_text, "x"), int) == 1
    for forbidden in (private.read_text, (root / "new.txt").touch, (tmp_path / "cache" / "x").touch):
        with pytest.raises(RuntimeError, match="PermissionError"):
            service.pool.call(forbidden, str)


def test_workers_fill_the_cache_even_after_it_is_deleted(service, root, tmp_path):
    for name in ("first.txt", "second.txt"):
        (root / name).write_text("served\n" + "padding\n" * 5000)
        assert "1 match " in ToolCall(service).find(name, "served", False, "", View())
        assert os.listdir(tmp_path / "cache" / "unabridged")
        shutil.rmtree(tmp_path / "cache")


def test_password_is_not_in_the_environment_and_keeps_the_cache_shut(root, tmp_path, monkeypatch):
    monkeypatch.setenv("UNABRIDGED_PASSWORD", "sesame")
    with worker_pool(Roots([root]), ReadOptions(password="sesame")) as pool:
        assert pool.call(partial(os.getenv, "UNABRIDGED_PASSWORD", ""), str) == ""
    assert not (tmp_path / "cache").exists()


def test_malformed_reply_costs_one_call(service, monkeypatch):
    call = Worker.call
    with monkeypatch.context() as patch:
        patch.setattr(Worker, "call", lambda worker, _, *rest: call(worker, os.getpid, *rest))
        with pytest.raises(InvalidReplyError, match=r"a\.txt: .* malformed .* Call again"):
            ToolCall(service).read("a.txt", "", "", 1000, View())
    assert "served" in ToolCall(service).read("a.txt", "", "", 1000, View())


@pytest.mark.skipif(sys.platform != "linux", reason="needs names that are not UTF-8")
def test_folder_with_a_name_that_is_not_utf_8_is_searched(service, root):
    (root / "caf\udce9.txt").write_text("served")
    assert "2 matches" in ToolCall(service).find(".", "served", False, "", View())
