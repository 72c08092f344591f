import pickle

from unabridged.ingest import ingest
from unabridged.ingest.cluster import link

from builders.servers import S3_KEY, S3_SECRET


def test_the_host_downloads_and_the_cluster_gets_no_url_or_credentials(cluster, bucket, tmp_path, monkeypatch):
    sent, sealed = [], link.Sealed
    monkeypatch.setattr(link, "Sealed", lambda value: sent.append(pickle.dumps(value)) or sealed(value))
    bucket.put("docs/a.txt", b"Walrus")
    summary = ingest(bucket.url, tmp_path / "kb", scheduler=cluster.address, storage_options=bucket.options)
    assert (summary.trusted, bucket.downloads) == (1, ["docs/a.txt"])
    seen = b"".join(sent) + cluster.log().encode()
    assert [word for word in (S3_KEY, S3_SECRET, bucket.name, "Walrus") if word.encode() in seen] == ["Walrus"]
