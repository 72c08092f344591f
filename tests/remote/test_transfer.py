import gzip
import io
import os
from urllib.parse import quote

import fsspec
import pytest

from unabridged import LimitError, Limits, RemoteError
from unabridged.remote.transfer import download, listing, stat

from builders.servers import web_server


def fetched(url, **options):
    entry = download(url, into := io.BytesIO(), **options)
    return into.getvalue(), entry


def test_listing_stat_and_download_agree(web, bucket, tmp_path):

    fsspec.filesystem("memory").pipe(f"/{tmp_path.name}/a.txt", b"text")
    (tmp_path / "a.txt").write_bytes(b"text")
    bucket.put("a.txt", b"text")
    for url in web.put("/a.txt", b"text"), bucket.url, f"memory://{tmp_path.name}", tmp_path.as_uri():
        [entry] = listing(url)
        assert (entry.uri, entry.size, entry.name) == (url.removesuffix("/a.txt") + "/a.txt", 4, "a.txt")
        assert entry.version
        assert stat(entry.url) == entry
        assert fetched(entry.url, version=entry.version) == (b"text", entry)


def failure_of(url, call=fetched, **options):
    with pytest.raises(RemoteError) as caught:
        call(url, **options)
    assert (caught.value.__cause__, caught.value.__context__) == (None, None)
    return caught.value.failure


def listed(url, **options):
    return [entry.uri for entry in listing(url, **options)]


@pytest.fixture(params=["http", "s3"])
def served(request, web):
    """Serves a page as a web server or as S3 would, and gives the URL and the options that reach it."""

    def serve(page):
        url = web.put("/bucket/a.txt", page)
        web.put("/bucket", page)
        return (url, {}) if request.param == "http" else ("s3://bucket/a.txt", {"storage_options": s3_options(web)})

    return serve


def s3_options(web):
    return {"endpoint_url": web.url, "key": "k", "secret": "s", "config_kwargs": {"retries": {"max_attempts": 0}}}


@pytest.mark.parametrize(("status", "failure"), [(401, "denied"), (403, "denied"), (500, "server"), (400, "other")])
def test_refusals_are_told_apart(served, status, failure):
    url, options = served(status)
    assert {failure_of(url, call, **options) for call in (fetched, stat, listed)} == {failure}


def test_gone_means_that_the_server_says_so(web, bucket, tmp_path):
    for url in f"{web.url}/a", f"{bucket.url}/a", "memory://nothing/a", f"{tmp_path.as_uri()}/a":
        assert {failure_of(url, call) for call in (fetched, stat, listed)} == {"gone"}
    assert {failure_of("s3://no-such-bucket/a", call) for call in (fetched, stat)} == {"other"}
    assert failure_of("s3://no-such-bucket/a", listed) == "gone"
    assert failure_of(web.put("/b", lambda page: page.answer(b"", {"Location": "/login"}, 302))) == "other"
    with web_server() as stopped:
        pass
    assert failure_of(f"{stopped.url}/a") == "unreachable"


def test_a_short_body_fails(served):
    url, options = served(lambda page: page.answer(b"half", {"Content-Length": 8}))
    assert failure_of(url, **options) == "cut_short"


@pytest.mark.parametrize("manner", ["silent", "stalls", "trickles"])
def test_a_slow_server_times_out(served, web, manner):
    def slow(page):
        if manner != "silent":
            page.answer(b"a", {"Content-Length": 10**6})
        while not web.closing.wait(0.05):
            page.wfile.write(b"a" * (manner == "trickles"))

    url, options = served(slow)
    assert failure_of(url, limits=Limits(network_seconds=1), **options) == "timeout"


@pytest.mark.parametrize("headers", [{"Content-Length": None}, {"Content-Length": 10**12}])
def test_the_size_limit_stops_an_endless_download(served, headers):
    def endless(page):
        page.answer(b"", headers)
        while True:
            page.wfile.write(bytes(10_000))

    url, options = served(endless)
    with pytest.raises(LimitError, match="file_bytes"):
        download(url, into := io.BytesIO(), limits=Limits(file_bytes=500_000), **options)
    assert into.tell() <= 500_000


def test_gzip_is_undone_within_the_limit_and_only_when_whole(web):
    packed, headers = gzip.compress(b"a" * 10**6), {"Content-Encoding": "gzip"}
    url = web.put("/a.txt", lambda page: page.answer(packed, headers))
    assert fetched(url)[0] == b"a" * 10**6
    with pytest.raises(LimitError, match="file_bytes"):
        fetched(url, limits=Limits(file_bytes=500_000))
    assert failure_of(web.put("/b.txt", lambda page: page.answer(packed[:-20], headers))) == "cut_short"


def test_a_file_that_changed_since_its_listing_fails(bucket):
    entry = stat(bucket.put("a.txt", b"old"))
    bucket.put("a.txt", b"new")
    assert failure_of(entry.url, version=entry.version) == "changed"


def test_a_file_that_changes_during_its_download_fails(web, tmp_path):
    url = web.put("/a", lambda page: page.answer(b"mixed", {"ETag": "1" if page.command == "GET" else "2"}))
    assert failure_of(url) == "changed"

    class Meddler(io.BytesIO):
        def write(self, _):
            os.utime(tmp_path / "a", (1, 1))

    (tmp_path / "a").write_bytes(b"text")
    assert failure_of((tmp_path / "a").as_uri(), download, into=Meddler()) == "changed"


def test_a_page_that_is_made_for_each_request_is_read(web):
    assert fetched(web.put("/a", lambda page: page.answer(b"now", {"ETag": len(web.requests)})))[0] == b"now"


def test_the_version_falls_back_to_time_and_size_and_needs_no_head(web):
    when = "Tue, 01 Jan 2030 00:00:00 GMT"
    signed = web.put(
        "/a", lambda page: page.answer(b"a", {"Last-Modified": when}, 200 if page.command == "GET" else 403)
    )
    assert stat(signed).version == f"{when} 1"
    assert stat(web.put("/b", lambda page: page.answer(b"b"))).version is None


def test_a_listing_is_paged_and_skips_markers_and_neighbours(bucket):
    urls = [bucket.put(f"docs/{number:04}.txt", b"a") for number in range(1005)]
    for key in "docs", "docs/", "docs/sub/", "docs/sub_$folder$", "docs-old/a.txt":
        bucket.put(key, b"")
    entries = listing(f"{bucket.url}/docs")
    first, asked = next(entries), len(bucket.requests)
    assert [first.uri, *(entry.uri for entry in entries)] == urls
    assert len(bucket.requests) == asked + 1
    assert listed(f"{bucket.url}/docs-old") == [f"{bucket.url}/docs-old/a.txt"]
    assert bucket.downloads == []


def test_keys_are_literal(bucket, tmp_path):
    names = ["a b.txt", "a#b.txt", "a?b.txt", "a%20b.txt", "a*.txt", "[a].txt", "a::b.txt", "a+b.txt", "Größe 表.txt"]
    (folder := tmp_path / "my files").mkdir()
    for name in names:
        (folder / name).write_text(name)
    keys = [*names, "a?versionId=1", "x/../y.txt"]
    for key in keys:
        bucket.put(key, key.encode())
    for url, expected, spelt in (
        (bucket.url, keys, str),
        (f"file://{folder}", names, str),
        (folder.as_uri(), names, quote),
    ):
        found = {entry.uri: fetched(entry.url)[0].decode() for entry in listing(url)}
        assert found == {f"{url}/{spelt(name)}": name for name in expected}


def test_a_web_address_is_sent_as_it_was_signed(web):
    assert fetched(web.put("/a%2Fb%7E*[1].txt?sig=a%2Fb%3D", b"a"))[0] == b"a"
    web.put("/Gr%C3%B6%C3%9Fe%201.txt", b"b")
    assert fetched(f"{web.url}/Größe 1.txt#top")[1].name == "Größe 1.txt"


def test_credentials_follow_a_redirect_only_on_the_named_server(web):
    options = {"headers": {"X-Key": "1"}, "client_kwargs": {"headers": {"X-Other": "2"}}}
    with web_server() as other:
        web.put("/a", lambda page: page.answer(b"", {"Location": "/b"}, 302))
        web.put("/b", lambda page: page.answer(b"", {"Location": other.put("/c", b"text")}, 307))
        data, entry = fetched(web.url.replace("//", "//ann:p%40ss@") + "/a", storage_options=options)
    assert (data, entry.uri) == (b"text", f"{web.url}/a")
    assert {headers["Authorization"] for *_, headers in web.requests} == {"Basic YW5uOnBAc3M="}
    assert all({"X-Key", "X-Other"} <= headers.keys() for *_, headers in web.requests)
    assert not {"Authorization", "X-Key", "X-Other"} & {name for *_, headers in other.requests for name in headers}


def test_a_loop_of_redirects_ends(web):
    with pytest.raises(RemoteError, match="more than 10 times"):
        fetched(web.put("/a", lambda page: page.answer(b"", {"Location": "/a"}, 302)))


def test_a_full_disk_is_not_blamed_on_the_server(web):
    class Full(io.BytesIO):
        def write(self, _):
            raise OSError(28, "No space left on device")

    with pytest.raises(OSError, match="No space"):
        download(web.put("/a", b"a"), Full())


@pytest.mark.parametrize(
    ("url", "advice"),
    [("s3://b/a", r'pip install "\.\[s3\]"'), ("https://a.test/", r"\[http\]"), ("gs://b/a", "gcsfs")],
)
def test_a_missing_package_is_named(monkeypatch, url, advice):
    def missing(_):
        raise ImportError

    monkeypatch.setattr("fsspec.get_filesystem_class", missing)
    with pytest.raises(RemoteError, match=advice):
        stat(url)


@pytest.mark.parametrize("url", ["simplecache::memory://a", "zip://a.txt::memory://a.zip"])
def test_chained_urls_are_refused(url):
    with pytest.raises(RemoteError, match="chained"):
        stat(url)
