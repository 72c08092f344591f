"""Plug-ins in real, confined workers."""

import json
import shutil
import sys

from builders.plugins import install_example, write_plugin


def test_sealed_installed_and_editable_plugins_read_in_workers(run, site, configure, tmp_path, monkeypatch):
    run("readers", "seal", install_example(tmp_path / "release"))
    run("readers", "activate", "subtitles", "1.0")
    write_plugin(site, "bad", "1 / 0", takes="kinds=['json']")
    write_plugin(site, "echo", "yield Paragraph(file.text())")
    (project := tmp_path / "project").mkdir()
    shutil.move(site / "plug_echo.py", project)
    monkeypatch.syspath_prepend(project)
    configure('readers = ["subtitles", "bad", "echo", "built-in"]')
    (docs := tmp_path / "docs").mkdir()
    for name, text in {"a.srt": "00:00:01,000 --> 00:00:02,000\nHello", "b.json": "[1]", "c.md": "Words"}.items():
        (docs / name).write_text(text)

    run("ingest", docs, "--store", tmp_path / "kb", "--ocr", "off", "--jobs", "1")
    first, second, third = json.loads(run("store", "list", "--store", tmp_path / "kb", "--json")[1])
    assert [(file["status"], file["reader"]["name"]) for file in (first, third)] == [
        ("complete", "subtitles"),
        ("complete", "echo"),
    ]
    assert (second["status"], "bad@1.0 crashed (ZeroDivisionError" in second["reason"]) == ("failed", True)
    assert not {"unabridged_subtitles", "plug_bad", "plug_echo"} & sys.modules.keys()
    assert run("readers", "activate", "subtitles", "1.0")[0] == 0
