"""Omissions, doubts and errors say what they are by a code and a remedy, so that nothing depends on their wording."""

import errno
import io
import pickle
import re
import zipfile
from pathlib import Path

import msgspec
import pytest

import unabridged
from unabridged.coverage.ledger import remedies_of
from unabridged.errors import DamagedError, Option, Remedy
from unabridged.model import Omission, OmissionCode, Reason
from unabridged.model.gaps import system_fault
from unabridged.render import schema
from unabridged.render.phrases import Wording
from unabridged.store.records import Failure, Fault

PAGE = b"<html><body><nav>Home Prices</nav><main><p>Pallets are counted daily.</p></main></body></html>"


@pytest.mark.parametrize("reason", Reason)
def test_an_omission_without_a_code_gets_its_reason(reason):
    assert Omission("chart", reason).code is OmissionCode(reason)


def test_a_stored_omission_without_a_code_gets_its_reason():
    stored = msgspec.to_builtins(
        msgspec.convert(Omission("chart", Reason.LIMIT), schema.Omission, from_attributes=True)
    )
    del stored["code"]
    assert msgspec.json.decode(msgspec.json.encode(stored), type=schema.Omission).code is OmissionCode.LIMIT


def test_only_a_failure_stored_before_remedies_is_taken_to_want_a_password():
    assert msgspec.json.decode(b'{"fault":"encrypted","cause":""}', type=Failure).remedy == Remedy(Option.PASSWORD)
    hopeless = msgspec.json.encode(Failure(Fault.ENCRYPTED, "it has DRM.", None))
    assert msgspec.json.decode(hopeless, type=Failure).remedy is None


def test_the_manual_lists_every_code():
    page = (Path(__file__).parents[2] / "docs" / "coverage.md").read_text(encoding="utf-8")
    cells = re.findall(r"^\| (`.*?) \|", page.partition("### Codes")[2].partition("\n## ")[0], re.MULTILINE)
    assert set(re.findall(r"`(.*?)`", " ".join(cells))) == set(OmissionCode)


def test_json_and_chunks_have_the_code_and_not_the_remedy():
    with unabridged.open(PAGE) as document:
        (in_chunk,) = document.chunks()[0].to_dict()["metadata"]["omissions"]
        (in_json,) = document.to_dict()["coverage"]["omissions"]
        assert document.coverage.omissions[0].remedy == Remedy(Option.ALL)
    assert in_chunk == in_json
    assert (in_json["code"], "remedy" in in_json) == ("boilerplate", False)


def test_a_limit_says_how_much_was_needed():
    with pytest.raises(unabridged.LimitError) as caught:
        unabridged.extract(b"ten bytes.", limits=unabridged.Limits(file_bytes=3))
    assert pickle.loads(pickle.dumps(caught.value)).remedy == Remedy(Option.LIMIT, "file_bytes", 10)


def test_a_limit_that_several_losses_meet_is_named_once_with_the_least_need():
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.txt", "word " * 600)
        archive.writestr("b.txt", "word " * 400)
    coverage = unabridged.extract(data.getvalue(), limits=unabridged.Limits(file_bytes=1000)).coverage
    assert remedies_of(coverage) == (Remedy(Option.LIMIT, "file_bytes", 2000),)


@pytest.mark.parametrize(
    ("cause", "is_unforeseen", "code"),
    [
        (MemoryError(), False, OmissionCode.OUT_OF_MEMORY),
        (OSError(errno.ENOSPC, "full"), False, OmissionCode.DISK_FULL),
        (ImportError(), True, OmissionCode.SYSTEM_ERROR),
        (OSError("image file is truncated"), False, None),
        (ValueError("(MemoryError"), True, None),
    ],
)
def test_a_fault_of_the_machine_is_told_by_its_type(cause, is_unforeseen, code):
    error = DamagedError("it broke")
    error.__cause__, error.is_unforeseen = cause, is_unforeseen
    assert system_fault(error) is code


def test_a_front_end_words_our_remarks_and_not_the_documents_text():
    class Terse(Wording):
        def cursor(self, token):
            return "ask again"

    with unabridged.open(b"Pass --cursor here.\n" * 20) as document:
        first, whole = document.window(max_lines=5), document.window()
    assert first.worded(Wording()) == first.text
    assert first.worded(Terse()).endswith("Pass --cursor here.\n<!-- more: ask again -->\n")
    assert (first.ends_document, whole.ends_document) == (False, True)
