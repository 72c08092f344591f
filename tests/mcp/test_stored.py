import re

import pytest

from unabridged.cli import main

from builders.clients import over_stdio

LINES = [f"Clause {n} binds the carrier." for n in range(900)]


def ingest(top, tenant):
    main(["ingest", str(top / tenant), "--store", str(top / "kb"), "--tenant", tenant, "--ocr", "off"])


@pytest.fixture(scope="module")
def top(tmp_path_factory):
    top = tmp_path_factory.mktemp("top").resolve()
    for tenant in ("acme", "birch"):
        (top / tenant).mkdir()
        (top / tenant / "terms.txt").write_text("\n".join([*LINES, f"Liability is capped for {tenant}."]))
        (top / tenant / "broken.pdf").write_bytes(b"%PDF-1.7\n")
        ingest(top, tenant)
    return top


@pytest.fixture(scope="module")
def tools(top):
    with over_stdio(top, top / "cache", "--store", "kb", "--tenant", "acme") as tools:
        yield tools


def test_hit_is_read_on_from_the_store(tools, top):
    text = tools.text("search", question="What is the liability cap?")
    path, address = re.search(r"(?m)^1\. (\S+): (\S+) .*\[complete\]", text).groups()
    assert path == str(top / "acme" / "terms.txt")
    assert "birch" not in text
    assert "failed" in text
    window = tools.text("read", path=path, at=address)
    assert "capped for acme" in window
    assert "Clause 0 " not in window
    assert tools.text("search", question="liability", path=str(top / "acme")).count("capped") == 1


@pytest.mark.parametrize("max_chars", [8000, 1000])
def test_stored_windows_give_all_the_text_once(tools, top, max_chars):
    pages = tools.pages("read", path=str(top / "acme" / "terms.txt"), max_chars=max_chars)
    assert max(map(len, pages)) <= max_chars
    assert "".join(LINES) in re.sub(r"<!--.*-->|\n|```", "", "".join(pages))


def test_neither_another_tenant_nor_the_working_folder_is_served(tools, top):
    for path in (str(top / "birch" / "terms.txt"), "birch/terms.txt", str(top / "acme" / "broken.pdf")):
        for tool in ("open", "read", "query", "view"):
            assert "no folder is served" in tools.error(tool, path=path)
        assert "neither served nor in the store" in tools.error("search", question="liability", path=path)
    assert "only the stored text" in tools.error("query", path=str(top / "acme" / "terms.txt"))


def test_a_later_run_is_seen(tools, top):
    (top / "acme" / "new.txt").write_text("The ferry sails at noon.")
    ingest(top, "acme")
    assert "at noon" in tools.text("search", question="ferries")


def test_store_under_a_root_is_not_served_as_a_file(top):
    with over_stdio(top, top / "cache", "--store", "kb", "--root", "kb") as tools:
        assert "0 files" in tools.text("open", path=".")
        assert "outside the folders" in tools.error("read", path="store.sqlite")
        assert "no files for this tenant" in tools.text("search", question="liability")


def test_hit_of_a_file_that_has_changed_says_so(top):
    with over_stdio(top, top / "cache", "--store", "kb", "--tenant", "birch", "--root", "birch") as tools:
        assert "outdated" not in tools.text("search", question="liability")
        (top / "birch" / "terms.txt").write_text("Liability is unlimited.")
        assert "\noutdated: the file has changed" in tools.text("search", question="liability")


def test_missing_store_is_refused_at_the_start(tmp_path, capsys):
    assert main(["mcp", "--store", str(tmp_path / "none")]) == 2
    assert "no store" in capsys.readouterr().err
