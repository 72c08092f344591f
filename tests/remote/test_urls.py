from pathlib import Path

import pytest

from unabridged import RemoteError
from unabridged.remote.urls import Url, identity, is_url
from unabridged.remote.web import redirected


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("HTTPS://ann:pw@Host.test:443/A b.pdf#page=2", "https://host.test/A%20b.pdf"),
        ("https://token@host.test/a%20b%2F100%.pdf", "https://host.test/a%20b%2F100%25.pdf"),
        ("https://ann:p@ss@host.test:8443/@ann/a.pdf", "https://host.test:8443/@ann/a.pdf"),
        ("https://ann:pa/s#s@host.test/a.pdf", "https://host.test/a.pdf"),
        ("http://host.test:8080/ann@b.pdf", "http://host.test:8080/ann@b.pdf"),
        ("http://host.test/get?id=7&access_token=T&api_key=K&expires=9", "http://host.test/get?id=7&expires=9"),
        ("http://host.test/a;jsessionid=S?author=ann&design=1", "http://host.test/a?author=ann&design=1"),
        (
            "https://h.test/a?X-Amz-Credential=C&X-Amz-Date=1&X-Amz-Signature=S&versionId=3",
            "https://h.test/a?versionId=3",
        ),
        ("https://h.test/a?AWSAccessKeyId=K&Expires=1&Signature=S", "https://h.test/a"),
        ("https://h.test/a?Policy=P&Signature=S&Key-Pair-Id=K", "https://h.test/a"),
        ("https://h.test/a?sv=1&se=2&sp=r&sr=b&skoid=3&sig=S&sku=5", "https://h.test/a?sku=5"),
        ("s3://KEY:se/cr+et@bucket/a@b #1?.txt", "s3://bucket/a@b #1?.txt"),
        ("s3://bucket/12:30@home%20*.txt", "s3://bucket/12:30@home%20*.txt"),
        ("abfs://container@account.test/a.pdf", "abfs://container@account.test/a.pdf"),
        ("simplecache::https://ann:pw@host.test/a", "simplecache::https://host.test/a"),
        ("zip://a.txt::https://ann:pw@host.test/a.zip", "zip://a.txt::https://host.test/a.zip"),
        ("reports/a?token=1.txt", "reports/a?token=1.txt"),
    ],
)
def test_identity_has_no_credentials_and_keeps_the_rest(url, expected):
    assert identity(url) == expected == identity(expected)


@pytest.mark.parametrize("start", ["https://h.test/get?key=", "s3://bucket/a?token="])
def test_a_value_that_may_be_a_secret_or_a_name_is_hidden_and_still_tells_files_apart(start):
    first, second = identity(start + "FIRST"), identity(start + "SECOND")
    assert first != second
    assert "FIRST" not in first + repr(Url.parse(start + "FIRST"))
    assert identity(first) == first


def test_odd_local_names_are_no_urls(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("notes:").mkdir()
    Path("notes:/a.txt").touch()
    assert not any(map(is_url, ["notes://a.txt", "a::b", "s3:a", "C://a", "./s3://a", Path("s3://b/a"), b"s3://b/a"]))


@pytest.mark.parametrize("location", ["/b", "https://a.test:8443/b", "https://cdn.b.test/b"])
def test_redirects_that_are_followed(location):
    assert redirected(Url.parse("https://a.test/a"), location).name == "b"


@pytest.mark.parametrize(
    "location",
    [
        *("http://a.test/b", "http://b.test/b", "file:///b", "s3://b/b", "https://192.0.2.1/", "https://0xc0.0x201/"),
        *("https://[2001:db8::1]/", "https://localhost/", "https://x.localhost/", "https://intranet/"),
    ],
)
def test_redirects_that_are_not(location):
    with pytest.raises(RemoteError, match="not followed"):
        redirected(Url.parse("https://a.test/a"), location)
