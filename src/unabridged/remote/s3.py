"""Objects in S3. Requests go through s3fs's client, since its listing is not paged and its paths are not literal."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

from unabridged.errors import RemoteError, RemoteFailure
from unabridged.limits import Limits
from unabridged.remote import failures
from unabridged.remote.storage import Entry, Reading, charset_of, file_name, file_system_class, next_piece, wait
from unabridged.remote.urls import StorageOptions, Url

#: The codes that say that there is nothing, by request. An answer to HEAD has only its status for a code.
_GONE = {
    "get_object": ["NoSuchKey"],
    "head_object": ["404", "NoSuchKey", "NoSuchBucket"],
    "list_objects_v2": ["NoSuchBucket"],
}


class S3:
    """The `Storage` of s3://bucket/key."""

    def __init__(self, url: Url, options: StorageOptions, limits: Limits) -> None:
        if url.login:
            key, _, secret = url.login.partition(":")
            options = {**options, "key": unquote(key), "secret": unquote(secret)}
        self._fs = file_system_class(url.protocol)(**options)
        self._seconds = limits.network_seconds

    def stat(self, url: Url) -> Entry:
        try:
            return self._head(url)
        except RemoteError as error:
            if error.failure is not RemoteFailure.GONE:
                raise
        with self.reading(url) as (entry, _):  # an answer to HEAD does not say whether the key or the bucket is missing
            return entry

    def _head(self, url: Url) -> Entry:
        return _entry(url, self._object("head_object", url))

    def listing(self, url: Url) -> Iterator[Entry]:
        key = url.place.partition("/")[2]
        itself, unread = None, failures.gone("nothing has this prefix")
        if key and not key.endswith("/"):
            try:
                itself = self._head(url)
            except RemoteError as error:
                if error.failure not in (RemoteFailure.GONE, RemoteFailure.DENIED):
                    raise
                unread = error
        if itself and itself.size:
            yield itself
        is_folder = False
        try:
            for entry in self._under(url):
                is_folder = True
                if not entry.url.endswith("/") and not (entry.url.endswith("_$folder$") and not entry.size):
                    yield entry
        except RemoteError as error:
            if is_folder or not itself or error.failure is not RemoteFailure.DENIED:  # one may read, and not list
                raise
        if not is_folder and not itself:
            raise unread
        if not is_folder and itself and not itself.size:  # with keys under it, an empty object marks a folder
            yield itself

    def _under(self, url: Url) -> Iterator[Entry]:
        bucket, _, key = url.place.partition("/")
        request = {"Bucket": bucket, "Prefix": key and key.removesuffix("/") + "/"}
        while True:
            page = self._call("list_objects_v2", **request)
            for item in page.get("Contents", ()):
                yield Entry.at(
                    replace(url, place=f"{bucket}/{item['Key']}"), item["Size"], _version(item, item["Size"])
                )
            if not page.get("IsTruncated"):
                return
            if page.get("NextContinuationToken") in (None, request.get("ContinuationToken")):
                raise RemoteError("the server's listing breaks off. Try again later.", failure=RemoteFailure.SERVER)
            request["ContinuationToken"] = page["NextContinuationToken"]

    @contextmanager
    def reading(self, url: Url) -> Iterator[Reading]:
        """One request gives one version of an object, whatever is written meanwhile."""
        try:
            answer = self._object("get_object", url)
        except RemoteError as error:
            if error.failure is RemoteFailure.GONE and self._is_prefix(url):
                message = "this is a prefix, and no object. Name a file under it, or ingest it."
                raise RemoteError(message, failure=RemoteFailure.GONE) from None
            raise
        try:
            yield _entry(url, answer), lambda: wait(self._fs, self._seconds, next_piece, answer["Body"])
        finally:
            self._fs.loop.call_soon_threadsafe(answer["Body"].close)

    def _is_prefix(self, url: Url) -> bool:
        try:
            return any(self._under(url))
        except RemoteError:
            return False

    def _object(self, method: str, url: Url) -> Any:
        bucket, _, key = url.place.partition("/")
        if not key or key.endswith("/"):
            raise failures.not_a_file()
        return self._call(method, Bucket=bucket, Key=key)

    def _call(self, method: str, **request: str) -> Any:
        try:
            return self._fs.call_s3(method, timeout=self._seconds, **request)
        except OSError as error:
            if not isinstance(answer := getattr(error.__cause__, "response", None), dict):
                raise
        code = str(answer["Error"].get("Code"))
        if code in _GONE[method]:
            raise failures.gone(code)
        if code == "InvalidObjectState":
            raise RemoteError("the object is archived (InvalidObjectState). Restore it in S3, and then try again.")
        raise failures.refusal(answer["ResponseMetadata"]["HTTPStatusCode"], code)


def _entry(url: Url, answer: dict[str, Any]) -> Entry:
    size = answer.get("ContentLength")
    headers = {f"Content-{name}": answer.get(f"Content{name}", "") for name in ("Type", "Disposition")}
    return Entry.at(url, size, _version(answer, size), file_name(url, headers), charset_of(headers["Content-Type"]))


def _version(item: dict[str, Any], size: int | None) -> str | None:
    if tag := item.get("ETag"):
        return str(tag).strip('"')
    return f"{int(item['LastModified'].timestamp())} {size}" if "LastModified" in item else None
