import json
import os
import pickle
import threading

import fsspec
import pytest

from unabridged import InputError, UsageError
from unabridged.errors import RemoteError, RemoteFailure
from unabridged.ingest import backlog, retry
from unabridged.limits import GIB, Limits
from unabridged.mcp.reading import ReadOptions
from unabridged.mcp.roots import Roots
from unabridged.mcp.searching import Question
from unabridged.mcp.service import Service, ToolCall, worker_pool
from unabridged.mcp.stored import ServedStore
from unabridged.remote import transfer
from unabridged.render.view import View
from unabridged.retrieval.filters import Filter
from unabridged.store import Scope, Store

from builders.credentials import pem
from builders.servers import S3_KEY, S3_SECRET


def fill(bucket, files):
    for key, text in files.items():
        bucket.put(key, text.encode())


def outcomes(archive, root):
    return {
        entry.path.removeprefix(f"{root}/"): entry.reason if entry.status == "excluded" else entry.status
        for entry in archive.entries()
        if entry.path.startswith(root)
    }


def text_of(url):
    with Store.open("kb") as store:
        return "".join(fragment.own_text for fragment in store.fragments(store.entry(url))).strip()


def test_a_prefix_comes_out_as_a_folder_does_and_is_downloaded_once(archive, bucket):
    files = {
        "a.txt": "One",
        "deep/er/b.md": "# Two",
        "copy.txt": "One",
        "empty.txt": "",
        "code/__init__.py": "",
        ".env": "A=b",
        "notes.txt": pem(),
        ".ssh/config": "Host",
        "app.js": "a=1;" * 500,
        "x.log": "Log",
        "node_modules/a/b.txt": "No",
        "node_modules/c.txt": "No",
        "deep/drafts/c.txt": "No",
    }
    archive.write(files)
    fill(bucket, {f"docs/{name}": text for name, text in files.items()} | {"docs-old/a.txt": "Old", "docs/deep/": ""})
    root, rules = f"{bucket.url}/docs", {"exclude": ["drafts/", "*.log"]}
    first = archive.ingest(root, "docs", **rules)
    assert outcomes(archive, root) == outcomes(archive, str(archive.docs))
    assert (first.files, first.rules["credentials"], first.rules["dependencies"]) == (24, 6, 2)
    assert len(bucket.downloads) == 7
    second = archive.ingest(f"{root}/", root, f"{root}/deep", prune=True, limits=Limits(network_seconds=9), **rules)
    assert (second.files, second.unchanged, second.retired, len(bucket.downloads)) == (12, 4, 0, 7)
    bucket.put("docs/a.txt", b"Six")
    assert (archive.ingest(root, **rules).read, bucket.downloads[7:]) == (1, ["docs/a.txt"])


def test_a_folder_is_excluded_and_let_in_again_beside_an_object_of_its_name(archive, bucket):
    fill(bucket, {"old": "Object", "old-x.txt": "Beside", "old/a.txt": "One", "new/b.txt": "Two"})
    archive.ingest(bucket.url)
    everything = outcomes(archive, bucket.url)
    archive.ingest(bucket.url, exclude=["old/", f"{bucket.url}/new"], prune=True)
    assert [name for name, outcome in outcomes(archive, bucket.url).items() if outcome == "complete"] == [
        "old",
        "old-x.txt",
    ]
    archive.ingest(bucket.url)
    assert outcomes(archive, bucket.url) == everything


def test_one_object_a_web_address_and_memory(archive, bucket, web, tmp_path):
    fsspec.filesystem("memory").pipe(f"/{tmp_path.name}/in/c.txt", b"Six")
    table = web.put("/export?id=7", lambda h: h.answer(b"a,b\n1,2\n", {"Content-Type": "text/csv", "ETag": '"1"'}))
    urls = bucket.put("a.txt", b"One"), table, f"memory://{tmp_path.name}", web.put("/.env?raw=1", b"A=b")
    assert [archive.ingest(*urls, prune=True).unchanged for _ in range(2)] == [0, 3]
    assert [entry.kind or entry.reason for entry in archive.entries()] == ["credentials", "csv", "text", "text"]
    assert (web.downloads, text_of(f"memory://{tmp_path.name}/in/c.txt")) == (["/export?id=7"], "Six")


def test_a_file_url_leaves_out_the_store_itself(archive):
    archive.write({"a.txt": "One"})
    root = archive.docs.parent.as_uri()
    archive.ingest(root)
    assert outcomes(archive, root) == {"docs/a.txt": "complete", "kb": "store"}


def test_downloads_run_side_by_side(archive, web):
    all_there = threading.Barrier(6, timeout=20)

    def page(handler):
        if handler.command == "GET":
            all_there.wait()
        handler.answer(handler.path.encode())

    assert archive.ingest(*(web.put(f"/{n}.txt", page) for n in range(6))).trusted == 6


@pytest.mark.parametrize(
    ("get", "cause"),
    [
        (lambda h: h.answer(status=403), "denied access"),
        (lambda h: h.answer(status=404), "no such file"),
        (lambda h: h.answer(b"Tw", {"Content-Length": 30}), "cut short"),
        (lambda h: h.server.site.closing.wait(), "timed out"),
        (lambda h: h.answer(b"Two" * 99), "past the limit"),
    ],
)
def test_a_failed_download_of_a_new_version_fails_the_file_until_the_next_run(archive, web, get, cause):
    url, limits = web.put("/a.txt", b"One"), Limits(network_seconds=1, file_bytes=100)
    archive.ingest(url)
    web.put("/a.txt", lambda h: get(h) if h.command == "GET" else h.answer(b"Two", {"ETag": '"2"'}))
    summary = archive.ingest(url, prune=True, limits=limits)
    [item] = backlog("kb")
    assert (summary.backlog, summary.retired, cause in item.cause) == (1, 0, True)
    assert item.next == ("limit" if "limit" in cause else "ingest")
    web.put("/a.txt", b"Two")
    assert (archive.ingest(url).read, text_of(url)) == (1, "Two")


@pytest.mark.parametrize("page", [503, 404, lambda h: h.answer(status=500 if h.command == "GET" else 200)])
def test_a_server_in_trouble_costs_no_stored_text(archive, web, page):
    url = web.put("/a.txt", b"One")
    archive.ingest(url)
    before = archive.entries(versions=True)
    web.put("/a.txt", page)
    status, said, _ = archive.command("ingest", url, "--strict", "--ocr", "off")
    assert (status, f"Not reached: {url}: the" in said, archive.entries(versions=True)) == (1, True, before)


def test_an_object_that_changes_after_the_listing_fails(archive, bucket, monkeypatch):
    url, download = bucket.put("a.txt", b"One"), transfer.download
    with monkeypatch.context() as patch:
        patch.setattr(transfer, "download", lambda *a, **k: bucket.put("a.txt", b"Two") and download(*a, **k))
        archive.ingest(bucket.url, prune=True)
    assert "changed while it was being read" in next(backlog("kb")).cause
    assert (archive.ingest(bucket.url).read, text_of(url)) == (1, "Two")


@pytest.mark.parametrize("whole_listings", range(4))
def test_a_listing_that_breaks_off_prunes_nothing(archive, bucket, monkeypatch, whole_listings):
    fill(bucket, {"a.txt": "One", "b.txt": "Two", "c.txt": "Six"})
    archive.ingest(bucket.url)
    bucket.delete("c.txt")
    listing, whole = transfer.listing, iter(range(whole_listings))

    def breaking(*given, **options):
        entries, is_whole = listing(*given, **options), next(whole, None) is not None
        yield next(entries)
        if not is_whole:
            raise RemoteError("the server failed.", failure=RemoteFailure.SERVER)
        yield from entries

    with monkeypatch.context() as patch:
        patch.setattr(transfer, "listing", breaking)
        summary = archive.ingest(bucket.url, prune=True)
    assert (summary.retired, list(summary.unreached), summary.trusted > 0) == (0, [bucket.url], True)
    assert archive.ingest(bucket.url, prune=True).retired == 1
    assert outcomes(archive, bucket.url) == {"a.txt": "complete", "b.txt": "complete"}


@pytest.mark.parametrize("left", [{}, {"docs/": ""}, {"docs/.keep": "", "docs/key.txt": pem()}])
def test_an_empty_prefix_is_like_an_empty_mount_point(archive, bucket, left):
    root = f"{bucket.url}/docs"
    fill(bucket, {"docs/a.txt": "One", "docs-old/a.txt": "Two", **left})
    archive.ingest(bucket.url)
    bucket.delete("docs/a.txt")
    with pytest.raises(UsageError, match="docs: it has no files to read, and --prune would retire 1 of"):
        archive.ingest(root, prune=True)
    assert (archive.ingest(root).backlog, archive.ingest(root, prune=True, force=True).retired) == (0, 1)
    assert text_of(f"{root}-old/a.txt") == "Two"


def test_a_missing_bucket_is_like_an_empty_mount_point(archive, bucket):
    bucket.put("a.txt", b"One")
    archive.ingest(bucket.url)
    bucket.delete("a.txt")
    bucket._backend.delete_bucket(bucket.name)
    with pytest.raises(UsageError, match="add --force"):
        archive.ingest(bucket.url, prune=True)
    assert archive.ingest(bucket.url, prune=True, force=True).retired == 1


def test_a_web_address_that_is_gone_takes_no_other_with_it(archive, web):
    urls = web.put("/docs", b"One"), web.put("/docs/a.txt", b"Two")
    archive.ingest(*urls)
    assert archive.ingest(urls[0], prune=True).retired == 0
    web.put("/docs", 404)
    with pytest.raises(UsageError, match="add --force"):
        archive.ingest(*urls, prune=True)
    summary = archive.ingest(*urls, prune=True, force=True)
    assert (summary.retired, summary.backlog, [entry.path for entry in archive.entries()]) == (1, 0, [urls[1]])


def test_misspelt_urls_are_refused(archive, bucket, web):
    for url in (f"{bucket.url}/dcos", f"{bucket.url}x", "s4://bucket/docs"):
        with pytest.raises(InputError, match=f"{url}: "):
            archive.ingest(url)
    with pytest.raises(UsageError, match="differ only in their credentials"):
        archive.ingest(f"{web.url}/a?token=1", f"{web.url}/a?token=2")


def test_a_retry_downloads_again_with_the_credentials_that_it_is_given(archive, web):
    def page(handler):
        handler.answer("Grüße".encode("utf-16-le"), status=200 if "token=good" in handler.path else 403)

    url = web.put("/a.txt", page)
    archive.ingest(f"{url}?token=good")
    refused = retry("kb", encoding="utf-16-le")
    assert (refused.stale, list(refused.unreached)) == (0, [url])
    assert (retry("kb", f"{url}?token=good", encoding="utf-16-le").improved, text_of(url)) == (1, "Grüße")


def test_odd_keys_in_every_command(archive, bucket):
    keys = ["d/../../up.txt", "d//twice.txt", "d/./dot.txt", "d/a b?c#d%41.txt", "d/\\back\t.txt", "d/..", "d/é*[.txt"]
    fill(bucket, {key: f"Walrus {number}" for number, key in enumerate(keys)} | {"d/w.txt": "G\0r\0ü\0ß\0"})
    bucket.put("d/w.txt", "Grüße".encode("utf-16-le"))
    root, urls = f"{bucket.url}/d", sorted(f"{bucket.url}/{key}" for key in keys)
    assert [archive.ingest(root, prune=True).unchanged for _ in range(2)] == [0, 8]
    assert [item.path for item in backlog("kb", f"{root}/")] == [f"{root}/w.txt"]
    assert retry("kb", root, encoding="utf-16-le", storage_options=bucket.options).improved == 1
    found = json.loads(archive.command("store", "search", "walrus", "--path", f"{root}/*", "--json")[1])
    assert sorted(hit["path"] for hit in found["matches"]) == urls
    assert archive.command("store", "export", "--format", "pages", "-o", "out/pages")[0] == 0
    assert (os.listdir("out"), len(os.listdir("out/pages"))) == (["pages"], 8)
    assert archive.command("store", "verify")[0] == 0


def test_mcp_serves_a_stored_url_and_never_the_file_that_its_dots_lead_to(archive, bucket):
    archive.write({"up.txt": "Local walrus"})
    url = bucket.put("../../up.txt", b"Stored walrus")
    archive.ingest(bucket.url)
    roots, options = Roots(["docs"]), ReadOptions()
    with worker_pool(roots, options) as pool:
        call = ToolCall(Service.of(pool, roots, options, 30, GIB, ServedStore("kb", Scope())))
        assert "Stored walrus" in call.read(url, "", "", 2000, View())
        assert f"{url}: " in call.search(bucket.url, Question("walrus", 5, Filter(), View()), "")


def test_credentials_reach_no_store_message_or_worker(archive, bucket, web):
    fill(bucket, {"a.txt": "One", "b.bin": "\0\1"})
    login = web.url.replace("://", "://ann:hunter2secret@")
    web.pages |= {"/c.txt": b"Two", "/d.txt": 403}
    urls = [
        bucket.url.replace("://", f"://{S3_KEY}:hunter2secret@"),
        f"{login}/c.txt?sig=hunter2secret",
        f"{login}/d.txt",
    ]
    sent = []
    archive.spy.before = lambda capture, job: sent.append(pickle.dumps((capture.name, job)))
    commands = [("ingest", *urls), ("ingest", *urls, "--json"), ("ingest", f"{urls[0]}/none"), ("store", "list")]
    commands += [("store", name, url) for name in ("retry", "backlog") for url in (*urls, f"{login}/none")]
    said = "".join(str(archive.command(*command)) for command in [*commands, ("store", "export")])
    everything = b"".join([said.encode(), *sent, *(file.read_bytes() for file in archive.kb.iterdir())])
    assert (len(sent), text_of(f"{web.url}/c.txt")) == (3, "Two")
    assert [secret for secret in (S3_KEY, S3_SECRET, "hunter2") if secret.encode() in everything] == []


@pytest.mark.parametrize("encoding", ["iso-8859-15", "utf-8"])
def test_the_servers_charset_decodes_text_that_is_not_utf8(archive, web, encoding):
    headers = {"Content-Type": "text/plain; charset=iso-8859-15", "ETag": '"1"'}
    url = web.put("/a.txt", lambda h: h.answer("It costs 500 €.".encode(encoding), headers))
    assert [archive.ingest(url).unchanged for _ in range(2)] == [0, 1]
    assert (text_of(url), [entry.status for entry in archive.entries()]) == ("It costs 500 €.", ["complete"])
