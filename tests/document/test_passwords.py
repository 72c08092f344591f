import base64
import hashlib
import io
import random
import sys

import pytest
from msoffcrypto.method.ecma376_agile import ECMA376Agile

import unabridged
from unabridged.cli import main

from builders.docx import docx, p
from builders.package import zip_of

# The library's writer needs a package of more than 4 KiB.
PLAIN = docx(p("Secret plan"), files={"filler": random.Random(1).randbytes(5000)})


def locked(password):
    return ECMA376Agile.encrypt(password, io.BytesIO(PLAIN), spin_count=10)


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.delenv("UNABRIDGED_PASSWORD", raising=False)
    (tmp_path / "plan.docx").write_bytes(locked("sésame"))
    return str(tmp_path / "plan.docx")


def test_password_opens_the_file_and_the_hash_is_of_its_stored_bytes():
    data = locked("sésame")
    document = unabridged.extract(data, password="sésame", name="plan.docx")
    assert (document.kind, document.markdown(), document.size) == ("docx", "Secret plan\n", len(data))
    assert document.sha256 == hashlib.sha256(data).hexdigest()
    assert document.coverage.notices == []


@pytest.mark.parametrize(("password", "message"), [(None, "needs a password"), ("guess", "password is wrong")])
def test_refusal_says_which(password, message):
    with pytest.raises(unabridged.EncryptedError, match=message):
        unabridged.extract(locked("sésame"), password=password)


def test_the_default_password_just_opens():
    assert unabridged.extract(locked("VelvetSweatshop")).markdown() == "Secret plan\n"


def test_an_attachment_takes_the_same_password():
    data = zip_of({"plan.docx": locked("sésame")})
    assert unabridged.extract(data, password="sésame").markdown() == "<!-- plan.docx -->\n\nSecret plan\n"
    assert "[not read: attached file: the file needs a password; give it with" in unabridged.extract(data).markdown()


def test_password_from_the_environment(path, monkeypatch, capsys):
    monkeypatch.setenv("UNABRIDGED_PASSWORD", "sésame")
    assert (main(["read", path]), capsys.readouterr().out) == (0, "Secret plan\n")


@pytest.mark.parametrize(("typed", "status"), [(["guess", "sésame"], 0), (["a", "b", "c"], 2), ([""], 2)])
def test_a_terminal_is_asked(path, monkeypatch, capsys, typed, status):
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setattr("getpass.getpass", lambda prompt: typed.pop(0))
    assert (main(["read", path]), typed) == (status, [])


def test_a_terminal_is_asked_for_the_password_of_a_zip(tmp_path, monkeypatch, capsys):
    locked = (
        "UEsDBAoACQAAAOJxmV159Ut/GQAAAA0AAAAFAAAAYS50eHSV/ME81rJEjyS1EkdtjPdGaSbqdzEGv8FHUEsHCHn1S38ZAAAADQAA"
        "AFBLAQIeAwoACQAAAOJxmV159Ut/GQAAAA0AAAAFAAAAAAAAAAEAAACkgQAAAABhLnR4dFBLBQYAAAAAAQABADMAAABMAAAAAAA="
    )
    (tmp_path / "a.zip").write_bytes(base64.b64decode(locked))
    typed = ["wrong", "open"]
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setattr("getpass.getpass", lambda prompt: typed.pop(0))
    assert main(["read", str(tmp_path / "a.zip")]) == 0
    assert capsys.readouterr().out == "<!-- a.txt -->\nhello secret\n"
