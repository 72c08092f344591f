import io

import fsspec
import pytest

from unabridged.errors import RemoteError
from unabridged.remote import transfer


def put(bucket, key, **more):
    fs = fsspec.filesystem("s3", **bucket.options)
    fs.call_s3("put_object", Bucket=bucket.name, Key=key, Body=b"item,count\npallet,12\n", **more)
    return f"{bucket.url}/{key}"


def test_an_object_without_a_suffix_is_read_by_its_headers_and_downloaded_once(archive, bucket):
    put(bucket, "docs/a", ContentType="text/csv")
    put(bucket, "docs/b", ContentDisposition='attachment; filename="b.csv"')
    archive.ingest(f"{bucket.url}/docs")
    assert [entry.kind for entry in archive.entries()] == ["csv", "csv"]
    assert (archive.ingest(f"{bucket.url}/docs").unchanged, len(bucket.downloads)) == (2, 2)


@pytest.mark.parametrize(("key", "words"), [("p", "is a prefix"), ("p/cold", "Restore it"), ("q", "no such file")])
def test_what_cannot_be_downloaded_says_why(bucket, key, words):
    put(bucket, "p/cold", StorageClass="GLACIER")
    with pytest.raises(RemoteError, match=words):
        transfer.download(f"{bucket.url}/{key}", io.BytesIO(), storage_options=bucket.options)
