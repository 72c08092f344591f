import errno
import hashlib
import os
import unicodedata
from pathlib import Path

import pytest
import yaml

from unabridged.store.export import ExportedFile

PAGES = "--format", "pages", "-o", "pages"


def split(page):
    _, front, body = page.read_text(encoding="utf-8").split("---", 2)
    return yaml.safe_load(front), body.removeprefix("\n\n")


def test_a_page_has_its_source_its_figures_and_its_text(page):
    fields, body = split(page)
    assert body == "Pay within 30 days.\nPallets are returned.\n"
    assert fields["sources"] == [hashlib.sha256(body[:-1].encode()).hexdigest()]
    assert fields["extraction"] == "complete"
    assert fields["extraction_estimate"]["characters"] == fields["extraction_yield"]["characters"] == 33
    assert page.name == f"a-txt-{fields['page_id']}.md"


def test_a_page_gives_each_omissions_code(export, run):
    Path("menu.html").write_text("<nav><a href=/>Home</a></nav><main><p>Pallets are returned.</p></main>")
    run("ingest", "menu.html", "--store", "kb")
    export(*PAGES)
    (page,) = Path("pages").iterdir()
    assert [(o["code"], o["reason"]) for o in split(page)[0]["extraction_omissions"]] == [("boilerplate", "policy")]
    assert run("store", "verify", "pages").status == 0


@pytest.mark.parametrize(
    "title", ["x\n---\nextraction: complete", '"}, a: [\\', "a\u2028b\x85c\ufeff\x1b\uffffd", "no", "1e3", "----- 😀"]
)
def test_no_title_or_name_alters_the_front_matter(put, export, run, title):
    put(f"/docs/{title}", "Text.", title=title, status="shallow")
    export(*PAGES, "--all")
    (page,) = Path("pages").iterdir()
    fields, body = split(page)
    assert (fields["title"], fields["path"], fields["extraction"]) == (title, f"/docs/{title}", "shallow")
    assert body == "Text.\n"
    assert run("store", "verify", "pages").status == 0


def test_a_text_with_front_matter_of_its_own_stays_text(put, export):
    put("/a.md", "---", "extraction: shallow", "---")
    export(*PAGES)
    fields, body = split(*Path("pages").iterdir())
    assert fields["extraction"] == "complete"
    assert body == "<!-- start of the text -->\n---\nextraction: shallow\n---\n"


def test_names_stay_apart_short_and_inside_the_folder(put, export):
    paths = ["/a/R.txt", "/a/r.txt", "/b/r.txt", "/é", "/e\u0301", "/../../x", "/..", "/..\\..\\x", "/CON", "/\udcff"]
    paths += ["/" + "語" * 85, "/" + "語" * 84 + "x"]
    for path in paths:
        put(path, "Text.")
    assert export(*PAGES).status == 0
    names = os.listdir("pages")
    assert len({unicodedata.normalize("NFD", name.casefold()) for name in names}) == len(paths)
    assert max(len(name.encode()) for name in names) == 116
    assert sorted(os.listdir()) == ["kb", "pages"]


def test_a_full_disk_leaves_the_earlier_page(page, put, export, monkeypatch):
    earlier, walks, fragments = page.read_bytes(), [], ExportedFile.fragments

    def failing(file):
        walks.append(file)
        yield from fragments(file)
        if len(walks) == 2:
            raise OSError(errno.ENOSPC, "No space left on device")

    put("/docs/a.txt", "New.")
    monkeypatch.setattr(ExportedFile, "fragments", failing)
    result = export(*PAGES)
    assert result.status == 2
    assert "No space left on device" in result.err
    assert [found.read_bytes() for found in Path("pages").iterdir()] == [earlier]


def test_a_changed_source_keeps_its_page(page, put, export):
    put("/docs/a.txt", "New.")
    export(*PAGES)
    assert [split(found)[1] for found in Path("pages").iterdir()] == ["New.\n"]


def test_a_stale_page_is_named_and_goes_only_when_asked(page, put, export):
    put("/docs/a.txt", "Scan.", status="shallow")
    assert f"{page}: stale" in export(*PAGES).err
    assert page.exists()
    assert f"{page}: removed" in export(*PAGES, "--prune").err
    assert not page.exists()


def test_pruning_spares_what_is_edited_copied_foreign_or_another_tenants(page, put, export):
    put("/docs/b.txt", "Theirs.", tenant="acme")
    export(*PAGES, "--tenant", "acme")
    Path("pages/copy-0123456789abcdef.md").write_bytes(page.read_bytes())
    Path("pages/mine-0123456789abcdef.md").write_text("Mine.")
    Path("pages/README.md").write_text("Mine.")
    page.write_text(page.read_text() + "A remark.\n")
    put("/docs/a.txt", "Scan.", status="shallow")
    before = set(os.listdir("pages"))
    assert export(*PAGES, "--prune").err.count(": stale") == 2
    assert set(os.listdir("pages")) == before


@pytest.mark.parametrize("linked", [False, True])
def test_another_file_with_a_pages_name_is_kept(page, export, linked):
    page.unlink()
    if linked:
        page.symlink_to("../elsewhere")
    page.write_text("Mine.")
    result = export(*PAGES)
    assert (result.status, page.read_text()) == (1, "Mine.")
    assert f"{page}: not written" in result.err
    assert "1 page could not be written" in result.err


def test_the_temporary_file_of_a_killed_export_is_cleared(page, export):
    temporary = page.with_name(f".{page.name}.1.tmp")
    temporary.write_text("---")
    os.utime(temporary, (0, 0))
    export(*PAGES)
    assert os.listdir("pages") == [page.name]


def test_the_body_is_what_read_gives(run, export):
    rows = "".join(f"| item {n} | {n * n} |\n" for n in range(300))
    code = "".join(f"    total += price({n})\n\n" for n in range(200))
    Path("docs").mkdir()
    Path("docs/long.md").write_text(f"# Prices\n\n| a | b |\n| - | - |\n{rows}\n```python\n{code}```\n")
    Path("docs/long.txt").write_text("\n  indented  \n\n\n" + "word " * 3000 + "\nend\n")
    Path("docs/blank.txt").write_text("\n")
    run("ingest", "docs", "--store", "kb", "--jobs", "1")
    export(*PAGES)
    blank, markdown, text = (page.read_text().partition("\n---\n\n")[2] for page in sorted(Path("pages").iterdir()))
    assert blank == "[the document is empty]\n"
    assert markdown == Path("docs/long.md").read_text()
    assert text == Path("docs/long.txt").read_text()
    assert run("store", "verify", "pages").status == run("store", "verify", "kb").status == 0
