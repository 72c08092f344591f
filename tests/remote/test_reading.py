import os
import subprocess
import sys
import traceback
from pathlib import Path

import pytest

import unabridged
from unabridged.cli import main
from unabridged.integrations.langchain import UnabridgedLoader
from unabridged.integrations.llamaindex import UnabridgedReader
from unabridged.integrations.loading import IncompleteWarning
from unabridged.template import values
from unabridged.workers import pages

from builders.clients import over_stdio
from builders.pdf import pdf, text

SAMPLES = Path(__file__).parents[2] / "samples"
REPORT = SAMPLES / "report.docx"
SECRET = "hunter2"


def signed(url):
    return url.replace("//", f"//ann:{SECRET}@") + f"?id=7&X-Amz-Signature={SECRET}"


def test_the_library_reads_a_url_as_it_reads_the_file(web, bucket):
    for url in signed(web.put("/report.docx", REPORT.read_bytes())), bucket.put("report.docx", REPORT.read_bytes()):
        assert list(unabridged.extract(url).iter_json()) == list(unabridged.extract(REPORT).iter_json())
        assert unabridged.sniff(url).kind == "docx"
        assert unabridged.check(url).ratio == 1
        assert unabridged.search("depot", url).total


def test_storage_options_reach_the_server(web):
    url = web.put("/a.txt", lambda page: page.answer(page.headers["X-Key"].encode()))
    assert unabridged.extract(url, storage_options={"headers": {"X-Key": "given"}}).markdown() == "given"


@pytest.mark.parametrize(
    ("path", "headers", "name"),
    [
        ("/a%20b.csv", {"Content-Type": "text/html"}, "a b.csv"),
        ("/get", {"Content-Disposition": "attachment; filename*=UTF-8''..%2FGr%C3%B6%C3%9Fe.csv"}, "Größe.csv"),
        ("/export.php", {"Content-Type": "text/csv; charset=utf-8"}, "export.php.csv"),
    ],
)
def test_the_name_comes_from_the_path_or_the_headers(web, path, headers, name):
    document = unabridged.extract(web.put(path, lambda page: page.answer(b"a,b\n1,2\n", headers)))
    assert (document.name, document.kind) == (name, "csv")


def test_the_declared_charset_is_used_and_keys_the_cache(web):
    for charset, words in ("koi8-r", "да"), ("windows-1251", "ДБ"):
        headers = {"Content-Type": f"text/plain; charset={charset}"}
        with unabridged.open(
            web.put("/a.txt", lambda page, headers=headers: page.answer(b"\xc4\xc1", headers))
        ) as file:
            assert file.window().content == words


def test_a_false_claim_of_utf8_is_not_believed(web):
    words, headers = "Die Größe der Tür ist für alle gleich.", {"Content-Type": "text/plain; charset=UTF-8"}
    url = web.put("/a.txt", lambda page: page.answer(words.encode("cp1252"), headers))
    assert unabridged.extract(url).markdown().endswith(words)


COMMANDS = [
    *("read URL --json", "read URL --chunks", "read URL --max-lines 6", "read URL -o OUT", "outline URL --json"),
    *("check URL --json", "find -H Depot URL", "find Depot URL --json", "search depot URL --json", "view URL -o OUT"),
]


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(("page", "status"), [(REPORT.read_bytes(), 0), (403, 2)], ids=["read", "denied"])
def test_commands_take_a_url_and_show_no_credentials(web, tmp_path, capsys, command, page, status):
    (out := tmp_path / "out").touch()
    words = {"URL": signed(web.put("/report.docx", page)), "OUT": str(out)}
    assert main([words.get(word, word) for word in command.split()]) == status
    printed = "".join(capsys.readouterr())
    assert not status or f"{web.url}/report.docx?id=7: the server denied access (403 Forbidden)" in printed
    kept = [file.read_bytes() for file in [out, *Path(os.environ["XDG_CACHE_HOME"]).rglob("*")] if file.is_file()]
    assert SECRET.encode() not in b"".join([printed.encode(), *kept])


@pytest.mark.parametrize("command", ["URL", "read a.txt URL", "read a.txt --jobs=URL", "template slots URL"])
def test_a_usage_error_shows_no_credentials(web, capsys, command):
    assert main(command.replace("URL", signed(f"{web.url}/a.docx")).split()) == 2
    assert SECRET not in capsys.readouterr().err
    assert web.requests == []


def test_an_error_names_a_bare_host_once(web, capsys):
    assert main(["read", web.url]) == 2
    assert capsys.readouterr().err == f"unabridged: {web.url}/: there is no such file (404). Check the URL.\n"


def test_the_text_to_check_may_be_a_url(web):
    assert main(["check", str(REPORT), web.put("/a.md", unabridged.extract(REPORT).markdown().encode())]) == 0


def test_a_traceback_shows_no_credentials(web):
    url = signed(web.put("/a.txt", lambda page: page.wfile.write(f"no HTTP {page.path}\r\n\r\n".encode())))
    with pytest.raises(unabridged.RemoteError) as caught:
        unabridged.open(url)
    assert SECRET not in "".join(traceback.format_exception(caught.value))


def test_workers_read_a_copy_that_is_then_removed(web, capsys, monkeypatch):
    data = pdf(
        *(
            text(f"The word on this page is {letter * 5}.", y=100 + 20 * row)
            for row, letter in enumerate("abcdefghijkl")
        )
    )
    delivered, fetch = [], pages._ReadAhead._fetch

    def recording(self, batch):
        delivered.append((self._file.path, len(found := fetch(self, batch))))
        return found

    monkeypatch.setattr(pages._ReadAhead, "_fetch", recording)
    assert main(["read", signed(web.put("/a.pdf", data)), "--jobs", "2"]) == 0
    assert "lllll" in capsys.readouterr().out
    assert sum(count for _, count in delivered) == 12
    assert not any(SECRET in path or os.path.exists(path) for path, _ in delivered)


def test_only_a_url_that_the_caller_names_is_fetched(web, tmp_path):
    url = web.put("/other.csv", b"a,b\n")
    page = f'<meta http-equiv="refresh" content="0;{url}"><p><a href="{url}">A link</a><img src="{url}">'
    UnabridgedLoader(web.put("/", page.encode())).load()
    with pytest.raises(unabridged.InputError):
        values.load(url)
    with over_stdio(tmp_path, tmp_path / "cache") as tools:
        for refused in url, (SAMPLES / "report.docx").as_uri():
            assert tools.error("read", path=refused)
    assert {path for _, path, _ in web.requests} == {"/"}


def test_loaders_take_a_prefix_as_they_take_a_folder(bucket):
    key = b"-----BEGIN PRIVATE KEY-----\n" + b"Ab1" * 20
    files = {"a.txt": b"One", "sub/b.txt": b"One", ".git/c.txt": b"No", ".env": b"A=1", "d.txt": key, "e.txt": b""}
    for name, data in files.items():
        bucket.put(f"docs/{name}", data)
    loader = UnabridgedLoader(f"{bucket.url}/docs", storage_options=bucket.options)
    with pytest.warns(IncompleteWarning):
        documents = loader.load()
    assert [each.metadata["source"] for each in documents] == [f"{bucket.url}/docs/{name}" for name in list(files)[:2]]
    problems = [(each.path.rpartition("/")[2], each.status) for each in loader.problems]
    assert problems == [(".env", "excluded"), ("d.txt", "excluded"), ("e.txt", "refused")]
    assert bucket.options["secret"] not in repr(vars(loader))
    assert len(UnabridgedReader().load_data(f"{bucket.url}/docs/.env")) == 1
    with pytest.raises(unabridged.RemoteError, match=f"{bucket.url}/none/: there is no such file"):
        UnabridgedReader().load_data(f"{bucket.url}/none/")


def test_a_chunks_source_and_id_outlast_a_signature(web):
    url = web.put("/a.txt", b"Text")
    [first], [second], [other] = (UnabridgedLoader(each).load() for each in (signed(url), f"{url}?id=7", f"{url}?id=8"))
    assert first.metadata["source"] == f"{url}?id=7"
    assert first.id == second.id != other.id


def test_a_local_file_loads_no_fsspec():
    code = f"import sys, unabridged; unabridged.extract({str(REPORT)!r}); assert 'fsspec' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
