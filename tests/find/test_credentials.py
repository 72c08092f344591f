import gzip
import io
import json
import re
import textwrap

import pytest

import unabridged
from unabridged.cli import main
from unabridged.detect import credentials
from unabridged.integrations.langchain import UnabridgedLoader
from unabridged.integrations.llamaindex import UnabridgedReader
from unabridged.integrations.loading import IncompleteWarning

from builders import mail
from builders.clients import over_stdio
from builders.credentials import BODY, ENV, fill, pem, zipped


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return fill(tmp_path / "in")


def test_names():
    secret = """
        .env a/.ENV.local prod.env .env~ .env-prod .envrc id_rsa id_rsa.bak a\\id_ed25519 .ssh/work a/.aws/credentials
        .netrc .npmrc .pgpass .git-credentials .docker/config.json .kube/config site.pfx terraform.tfstate.backup
    """
    ordinary = """
        .env.example example.env environment.md env.py .environment id_rsa.pub config.json credentials.md secrets.txt
        my.ssh/notes.txt jest.env.js .env/README.md cert.pem
    """
    assert [name for name in (secret + ordinary).split() if credentials.by_name(name)] == secret.split()


@pytest.mark.parametrize(
    "text",
    [
        pem() + "\0" * 100,
        pem("OPENSSH PRIVATE KEY").replace("\n", "\r\n"),
        "-----BEGIN EC PRIVATE KEY-----\nshort\n",
        "Notes\n" + pem("RSA PRIVATE KEY", "Proc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00FF\n\n"),
        "Mine:\n" + pem("PGP PRIVATE KEY BLOCK", "Version: GnuPG v2\n\n"),
        pem("CERTIFICATE") * 300 + pem(),
        "tls:\n  key: |\n" + textwrap.indent(pem(), "    "),
        json.dumps({"key": pem()}),
        json.dumps({"type": "service_account", "private_key": "-----BEGIN PRIVATE KEY-----\nshort\n"}),
        "key = " + " +\n".join(json.dumps(line) for line in pem().splitlines(True)),
        "PuTTY-User-Key-File-3: ssh-ed25519\n",
        json.dumps({"kty": "EC", "d": BODY[:43]}),
        "AGE-SECRET-KEY-1" + "Q" * 58,
        f"[Interface]\nPrivateKey = {BODY[:43]}=\n",
        f"[default]\naws_secret_access_key = {BODY[:40]}\n",
        f'export AWS_SECRET_ACCESS_KEY="{BODY[:40]}"\n',
        json.dumps({"AccessKey": {"SecretAccessKey": BODY[:40]}}),
        "<key>" + pem().replace("\n", "&#xD;&#10;") + "</key>",
        "Mine: " + pem().replace("\n", " "),
    ],
    ids=range(19),
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_key_is_told_by_its_content(text, encoding):
    assert credentials.by_content("notes.txt", io.BytesIO(text.encode(encoding)))


@pytest.mark.parametrize(
    "text",
    [
        pem("CERTIFICATE") + pem("PUBLIC KEY"),
        "A key starts with -----BEGIN PRIVATE KEY----- and goes on in base64.",
        "# Setup\n\n-----BEGIN RSA PRIVATE KEY-----\nMIIE...\n-----END RSA PRIVATE KEY-----\n",
        json.dumps({"kty": "EC", "x": BODY[:43]}),
        "aws_secret_access_key = " + "a" * 30 + "EXAMPLEKEY",
    ],
    ids=range(5),
)
def test_a_text_about_keys_is_no_key(text):
    assert not credentials.by_content("notes.pem", io.BytesIO(text.encode()))


def test_a_keynote_deck_is_no_key():
    assert credentials.by_content("master.key", io.BytesIO(b"00ff"))
    assert not credentials.by_content("talk.key", io.BytesIO(zipped({"Index/Document.iwa": "x"})))


def test_a_member_is_left_out_in_its_place():
    data = zipped({".env": ENV, "a.txt": "Notes"})
    document = unabridged.extract(data, credentials=False)
    assert document.markdown() == (
        "<!-- .env -->\n\n[not read: file of credentials: it is left out when a folder is read]\n\n"
        "<!-- a.txt -->\nNotes\n"
    )
    assert document.coverage.status == "complete"
    assert "hunter2" in unabridged.extract(data).markdown()


@pytest.mark.parametrize("name", [".env", ".netrc", ".git-credentials"])
def test_a_dotfile_that_is_attached_to_a_mail_is_left_out(name):
    parts = mail.multipart("mixed", mail.part("Here it is."), mail.attached(ENV.encode(), name, "text/plain"))
    assert (
        unabridged.extract(mail.message(parts), credentials=False)
        .markdown()
        .endswith(f"<!-- {name} -->\n\n[not read: file of credentials: it is left out when a folder is read]\n")
    )


def test_a_mailbox_and_a_packed_file_lose_only_the_key():
    messages = [mail.message(mail.part(text), "Subject: Keys") for text in ("Hello", "hunter2\n" + pem())]
    box = b"".join(b"From ann Mon Jan  1 10:00:00 2024\n" + message + b"\n\n" for message in messages)
    assert not credentials.by_content("inbox", io.BytesIO(box))
    text = unabridged.extract(box, credentials=False).markdown()
    assert ("Hello" in text, "hunter2" in text) == (True, False)
    assert (
        "hunter2" not in unabridged.extract(gzip.compress(ENV.encode()), name="a.env.gz", credentials=False).markdown()
    )


def test_find_names_what_it_leaves_out(folder, capsys):
    assert main(["find", "hunter2", "in"]) == 1
    out, err = capsys.readouterr()
    assert (out, err.count("it holds credentials. Name it, or pass --credentials.")) == ("", 2)
    assert "not searched: app/.env, in.zip/k: file of credentials ×2" in err


@pytest.mark.parametrize(
    ("arguments", "count"),
    [
        (["in", "--credentials"], 4),
        (["in/.env"], 1),
        (["in/backup.zip"], 2),
        (["in", "--include", ".env*"], 1),
        (["in", "--include", "*.txt"], 0),
    ],
)
def test_find_reads_them_when_asked(folder, capsys, arguments, count):
    main(["find", "hunter2", *arguments])
    assert capsys.readouterr().out.count("hunter2") == count


def test_check_quotes_no_key(folder, tmp_path, capsys):
    (tmp_path / "out").mkdir()
    for name in ("notes", "deploy", "backup"):
        (tmp_path / "out" / f"{name}.md").write_text("The token is in the safe.")
    main(["check", "in", "out", "--json"])
    out, err = capsys.readouterr()
    assert "hunter2" not in out
    assert re.findall(r"([.\w]+) is not checked, since it holds credentials", err) == [".env", "deploy.txt"]
    main(["check", "in", "out", "--json", "--credentials"])
    assert "hunter2" in capsys.readouterr().out


def test_the_loaders_leave_them_out_even_when_strict(folder):
    loader = UnabridgedLoader(folder, strict=True)
    with pytest.warns(IncompleteWarning, match="credentials=True"):
        texts = [found.page_content for found in loader.load()]
    with pytest.warns(IncompleteWarning, match="credentials=True"):
        assert [node.text for node in UnabridgedReader().load_data(folder)] == texts
    assert ("safe" in str(texts), "hunter2" in str(texts)) == (True, False)
    names = [".env", "deploy.txt", "backup.zip", "backup.zip"]
    assert [problem[:2] for problem in loader.problems] == [(str(folder / name), "excluded") for name in names]
    assert str(UnabridgedLoader(folder, credentials=True).load()).count("hunter2") == 4


def test_mcp_counts_them_and_serves_them_only_when_its_user_says_so(folder, tmp_path):
    with over_stdio(folder, tmp_path / "cache") as tools:
        listing, found = tools.text("open", path="."), tools.text("find", path=".", query="hunter2")
    assert "a folder of 2 files" in listing
    assert found.startswith("0 matches")
    for reply in (listing, found):
        assert "2 files of credentials; the user can serve them with --credentials" in reply
    with over_stdio(folder, tmp_path / "cache", "--credentials") as tools:
        assert tools.text("find", path=".", query="hunter2").startswith("4 matches")


@pytest.mark.parametrize("body", ["X" * 64, BODY[:48] + "...", BODY[:64] + "\n  ...", BODY[:64] + "\\n…"])
def test_a_manual_that_shows_what_a_key_looks_like_is_read(body):
    manual = f"Paste it:\n-----BEGIN PRIVATE KEY-----\n{body}\n-----END PRIVATE KEY-----\n"
    manual += f"export AWS_SECRET_ACCESS_KEY={'x' * 40}\n"
    assert not credentials.by_content("README.md", io.BytesIO(manual.encode()))


def test_a_schema_that_describes_a_jwk_is_read():
    schema = {"properties": {"kty": {"type": "string"}}, "example": {"d": "the-private-exponent-goes-here"}}
    assert not credentials.by_content("api.json", io.BytesIO(json.dumps(schema).encode()))
