import dataclasses
import io
import json
import pickle
import re
import shutil
import sys
import zipfile

import pytest

from unabridged import UnsupportedError, UsageError, __version__, plugins
from unabridged.kinds import KINDS, media_type_of
from unabridged.plugins import Config, ReaderError

from builders.docx import docx, p, r
from builders.plugins import write_plugin

ECHO = "yield Paragraph(file.text())"


@pytest.mark.parametrize(
    ("readers", "pinned", "chosen"),
    [
        (None, None, "markdown"),
        (["plain", "built-in"], None, "plain"),
        (None, "plain", "plain"),
        (None, f"plain@{__version__}", "plain"),
    ],
)
def test_markdown_is_read_by_either_reader(read, readers, pinned, chosen):
    reader, text, coverage = read(b"# Title\n", readers=readers, pinned=pinned)
    assert (reader, text, coverage.status) == (f"{chosen}@{__version__}", "# Title\n", "complete")


def test_alternatives_and_fingerprint_follow_the_order():
    usual, turned = plugins.roster(), plugins.roster(Config(("plain", "built-in")))
    assert (usual.alternatives("markdown"), turned.alternatives("markdown")) == (
        ("markdown", "plain"),
        ("plain", "markdown"),
    )
    assert pickle.loads(pickle.dumps(usual)).fingerprint == usual.fingerprint != turned.fingerprint


def test_named_reader_is_never_replaced(read, site):
    write_plugin(site, "shy", "raise Decline('too short')")
    with pytest.raises(UnsupportedError, match=r"a.md: the reader shy@1.0 declined it \(too short\), and a named"):
        read(b"x", readers=["shy", "built-in"], pinned="shy")
    with pytest.raises(UnsupportedError, match=r"the reader docx@\S+ declined it \(it is Markdown\)"):
        read(b"x", pinned="docx")


@pytest.mark.parametrize("pinned", ["nothing", "plain@9"])
def test_unavailable_reader_is_refused_with_the_choices(pinned):
    with pytest.raises(UsageError, match=f"no approved reader {pinned}. Choose one of: markdown@"):
        plugins.roster(pinned=pinned)


@pytest.mark.parametrize("body", ["raise Decline('no')", "raise Decline('no')\nyield"])
def test_decline_leads_to_the_next_reader(read, site, body):
    write_plugin(site, "shy", body)
    assert read(b"x", readers=["shy", "plain"])[:2] == (f"plain@{__version__}", "x")


@pytest.mark.parametrize(
    ("body", "extras", "message"),
    [
        ("raise KeyError('k')", {}, "crashed (KeyError: 'k')"),
        ("raise SystemExit(3)", {}, "crashed (SystemExit: 3)"),
        ("yield Paragraph('x')\n1 / 0", {}, "crashed (ZeroDivisionError"),
        ("yield Paragraph('x')\nraise Decline('late')", {}, "crashed (Decline: late)"),
        ("yield 'x'", {}, "yielded a str"),
        ("yield Quotation([Gap(Omission('text', Reason.POLICY, 1, Unit.CHARACTERS))])", {}, "yielded a gap that"),
        ("return Contents([PartPlan('a', PartKind.PAGE, tuple)] * 2)", {}, "planned a part"),
        (ECHO, {"top": "import no_such_module"}, "crashed (ModuleNotFoundError"),
        (ECHO, {"interface": 2}, "is written for interface 2"),
        (ECHO, {"takes": "kinds=['md']"}, "takes ['md']"),
        (ECHO, {"takes": "formats=[Format('pdf', 'a PDF', ['x'])]"}, "declares the known kind pdf"),
    ],
)
def test_any_other_fault_fails_the_file(read, site, body, extras, message):
    write_plugin(site, "bad", body, **extras)
    with pytest.raises(ReaderError, match=re.escape(f"a.md: the reader bad@1.0 {message}")):
        read(b"x", readers=["bad", "built-in"])


def test_unapproved_plugin_is_listed_and_never_imported(read, run, site):
    write_plugin(site, "eager", ECHO)
    assert read(b"x")[0] == f"markdown@{__version__}"
    with pytest.raises(UsageError, match=r'the reader eager is not approved. Add "eager" to `readers`'):
        plugins.roster(pinned="eager")
    listed = json.loads(run("readers", "--json")[1])
    assert [(each["name"], each["order"], each["approved"]) for each in (listed[0], listed[-1])] == [
        ("markdown", 1, True),
        ("eager", None, False),
    ]
    assert "plug_eager" not in sys.modules


def test_host_imports_no_approved_plugin_either(run, site, configure):
    write_plugin(site, "eager", ECHO)
    configure('readers = ["eager", "plain"]')
    plugins.roster(pinned="eager")
    assert run("readers")[1].splitlines()[1].split() == ["1", "eager", "1.0", "installed"]
    assert "plug_eager" not in sys.modules


def test_unapproved_reader_of_ours_reads_neither_files_nor_attachments(read):
    report, packed = docx(p(r("Words"))), io.BytesIO()
    with pytest.raises(UnsupportedError, match=r'no approved reader takes. Add "docx"'):
        read(report, "a.docx", ["archive"])
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("a.docx", report)
    assert read(packed.getvalue(), "a.zip", ["archive"])[2].status == "shallow"
    assert read(packed.getvalue(), "a.zip", pinned="archive")[2].status == "complete"


def test_worker_with_another_version_fails_the_file(read, site):
    roster = plugins.roster(Config(("plain",)))
    later = dataclasses.replace(roster, order=(dataclasses.replace(roster.order[0], version="99"),))
    with pytest.raises(ReaderError, match=f"plain@99, and this worker has unabridged {__version__}"):
        read(b"x", roster=later)
    write_plugin(site, "echo", ECHO)
    roster = plugins.roster(Config(("echo", "plain")))
    shutil.rmtree(site / "plug_echo-1.0.dist-info")
    write_plugin(site, "echo", ECHO, version="2.0")
    with pytest.raises(ReaderError, match=r"echo@1.0, and this worker has echo@2.0"):
        read(b"x", roster=roster)


def test_only_kinds_that_cover_several_formats_lack_a_media_type():
    lacking = {name for name in KINDS if media_type_of(name) == "application/octet-stream"}
    assert lacking == {"iwork", "image", "audio", "video", "font", "executable", "binary", "empty"}
