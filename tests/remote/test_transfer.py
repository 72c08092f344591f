import io

from unabridged.remote.transfer import download, listing, stat


def fetched(url, **options):
    entry = download(url, into := io.BytesIO(), **options)
    return into.getvalue(), entry


def test_listing_stat_and_download_agree(web, bucket, tmp_path):
    import fsspec

    fsspec.filesystem("memory").pipe(f"/{tmp_path.name}/a.txt", b"text")
    (tmp_path / "a.txt").write_bytes(b"text")
    bucket.put("a.txt", b"text")
    for url in web.put("/a.txt", b"text"), bucket.url, f"memory://{tmp_path.name}", tmp_path.as_uri():
        [entry] = listing(url)
        assert (entry.uri, entry.size, entry.name) == (url.removesuffix("/a.txt") + "/a.txt", 4, "a.txt")
        assert entry.version
        assert stat(entry.url) == entry
        assert fetched(entry.url, version=entry.version) == (b"text", entry)
