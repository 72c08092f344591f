"""An approved plug-in reads in the library and in every command, and not only in `ingest`."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import unabridged
from unabridged import plugins
from unabridged.document import cached
from unabridged.integrations.loading import ChunkLoader
from unabridged.plugins import Config, releases
from unabridged.render.view import View

from builders import pdf
from builders.package import zip_of
from builders.plugins import install_example, write_plugin

SUBTITLES = b"1\n00:00:01,000 --> 00:00:02,000\n<i>Hello</i> there\n\n2\n00:00:03,000 --> 00:00:04,000\nGood night\n"
SPOKEN = "Hello there\n\nGood night\n"
APPROVING = 'readers = ["subtitles", "built-in"]'


@pytest.fixture
def film(site, tmp_path):
    install_example(site)
    (tmp_path / "films").mkdir()
    (path := tmp_path / "films" / "film.srt").write_bytes(SUBTITLES)
    return path


@pytest.fixture
def config(tmp_path):
    (path := tmp_path / "config.toml").write_text(APPROVING)
    return path


def test_installing_approves_nothing(film):
    assert unabridged.extract(film).kind == "text"
    with pytest.raises(unabridged.UsageError, match="not approved"):
        unabridged.open(film, reader="subtitles")
    assert "unabridged_subtitles" not in sys.modules


def test_the_library_follows_the_users_config(film, configure):
    configure(APPROVING)
    document = unabridged.extract(film)
    assert (document.kind, document.markdown(), document.coverage.status) == ("srt", SPOKEN, "complete")
    with unabridged.open(film) as document:
        assert document.window().content == SPOKEN
        assert document.window(at="00:00:03").content == "Good night\n"
        assert [match.address for match in document.find("night")] == ["00:00:03"]
    assert unabridged.check(film).ratio == 1


def test_an_activated_release_needs_no_config(tmp_path):
    releases.seal(str(install_example(tmp_path / "release")))
    releases.activate("subtitles", "1.0")
    for _ in range(2):  # the first reading must not break the seal
        assert unabridged.extract(SUBTITLES, name="film.srt").markdown() == SPOKEN


def test_a_config_is_a_path_a_record_or_a_roster(film, config):
    for given in config, str(config), Config(("subtitles",)), plugins.roster(config):
        assert unabridged.extract(film, config=given).markdown() == SPOKEN
    with pytest.raises(unabridged.UsageError, match="`config` is a path"):
        unabridged.extract(film, config=["subtitles"])


def test_a_named_reader_or_type_is_never_replaced(film, config):
    assert unabridged.extract(film, config=config, reader="plain").kind == "text"
    assert unabridged.extract(film, config=config, type="text").kind == "text"
    with pytest.raises(unabridged.UnsupportedError, match="never replaced"):
        unabridged.extract(b"No cue", name="a.srt", config=config, reader="subtitles")


def test_each_command_takes_the_config(film, config, run):
    def output(*arguments):
        status, out, _ = run(*arguments, "--config", config)
        assert status == 0
        return out

    assert output("read", film, "--reader", "subtitles", "--strict") == SPOKEN
    assert "a SubRip subtitle file" in output("outline", film)
    assert "00:00:03" in output("find", "night", film.parent)
    assert json.loads(output("check", film, "--json"))["ratio"] == 1
    assert 'data-at="00:00:03"' in output("view", film, "-o", "-")


def test_a_bad_config_is_refused_once_before_any_file(film, config, run):
    config.write_text("readers = 3")
    status, out, err = run("find", "night", film, film, "--config", config)
    assert (status, out, err.count("\n")) == (2, "", 1)


def test_a_loader_takes_the_config(film, config):
    loader = ChunkLoader(512, None, View(), True, {"config": config})
    assert [record.text.strip() for record in loader.records(film.parent)] == [SPOKEN.strip()]


def test_jobs_leave_a_plugins_pages_to_it(site, tmp_path, configure, run):
    plans = "[PartPlan(f'p{n}', PartKind.PAGE, lambda: [Paragraph('its own')]) for n in range(1, 21)]"
    write_plugin(site, "pages", f"return Contents({plans})", takes='kinds=["pdf"]')
    configure('readers = ["pages"]')
    (path := tmp_path / "book.pdf").write_bytes(pdf.pdf(*[pdf.text("ours")] * 20))
    assert run("read", path, "--jobs", 2)[1].count("its own") == 20


def test_the_cache_never_mixes_readers(site, monkeypatch):
    monkeypatch.setattr(cached, "SMALL_BYTES", 0)
    write_plugin(site, "loud", "yield Paragraph(file.text().upper())")
    folder = Path(os.environ["XDG_CACHE_HOME"], "unabridged")

    def shown(data=b"# Quiet words", name="a.md", **choice):
        with unabridged.open(data, name=name, **choice) as document:
            document.find("words")
            return document.window().content, len(document.outline().headings)

    loud = shown(config=Config(("loud", "built-in")))
    assert "QUIET" in loud[0]
    assert not folder.exists()
    assert shown() == ("# Quiet words", 1)
    assert folder.exists()
    assert shown(config=Config(("loud", "built-in"))) == loud
    assert shown(reader="plain")[1] == 0
    archive = zip_of({"a.md": "# Quiet words"})
    assert shown(archive, "a.zip")[1] == 1
    assert shown(archive, "a.zip", config=Config(("plain", "built-in")))[1] == 0


def test_a_cursor_holds_only_for_its_reader(site):
    write_plugin(site, "lines", "yield from map(Paragraph, file.text().split())")
    data = b"word\n\n" * 500
    with unabridged.open(data, name="a.md") as ours:
        cursor = ours.window(max_lines=20).next
    with unabridged.open(data, name="a.md", config=Config(("lines",))) as its, pytest.raises(unabridged.CursorError):
        its.window(cursor=cursor)


def test_without_a_config_no_plugin_machinery_is_imported():
    code = "import sys, unabridged; unabridged.extract(b'Words'); assert 'unabridged.plugins' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
