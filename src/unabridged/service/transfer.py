"""Receives an upload and sends a reply. Both are spooled to files without a name, and neither may stall."""

import asyncio
import codecs
import tempfile
from collections.abc import AsyncGenerator, Mapping, Sequence
from contextlib import ExitStack, suppress
from typing import IO, NamedTuple
from urllib.parse import quote

from starlette.datastructures import Headers, MutableHeaders
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from unabridged.errors import UsageError
from unabridged.remote.storage import charset_of, file_name
from unabridged.remote.urls import Url
from unabridged.service.commands import bare_name
from unabridged.service.errors import Refusal

#: So much of an upload or a reply is in memory at once.
_BLOCK_BYTES = 64 * 1024
#: A client that is slower than this, for as long as it may be silent, has stalled.
_SLOWEST_BYTES_PER_SECOND = 4096
#: After an early reply, how long the rest of a body is discarded: in all, and after its last byte.
_LINGER_SECONDS, _LINGER_SILENT_SECONDS = 30, 2
_MOST_FIELDS = 32
#: What a suffix is added to, when a body has a type and no name.
_STEM = "upload"


class Upload(NamedTuple):
    """A request's body."""

    #: The document, and then any further file.
    files: list[IO[bytes]]
    name: str
    encoding: str | None
    fields: list[tuple[str, str]]


def _described(file: IO[bytes], headers: Headers, filename: str = "") -> tuple[str, str | None]:
    """The name and the encoding that a body's or a part's headers give, as those of a download do."""
    url = Url("http", "", "/" + quote(bare_name(filename) or _STEM, errors="replace"))
    name = file_name(url, {"Content-Type": headers.get("content-type", "")} if filename else headers)
    file.seek(0)
    has_mark = file.read(4).startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE))
    file.seek(0)
    charset, encoding = charset_of(headers.get("content-type", "")), None
    with suppress(LookupError, ValueError):  # a label such as `binary` says nothing
        if not has_mark and codecs.lookup(charset).name != "ascii":
            encoding = charset
    return filename if name == _STEM else name, encoding


def spool(exits: ExitStack) -> IO[bytes]:
    return exits.enter_context(tempfile.SpooledTemporaryFile(_BLOCK_BYTES))


def check_headers(headers: Headers, most_bytes: int) -> None:
    """Refuse a body for what its headers say of it."""
    _check_size(int(headers.get("content-length", 0)), most_bytes)
    if headers.get("content-encoding", "identity").lower() != "identity":
        raise Refusal("unsupported", "the body has a Content-Encoding", "Send the file's bytes as they are.")


def _check_size(size: int, most_bytes: int) -> None:
    if size > most_bytes:
        advice = "Send a smaller file, or ask the server's operator to allow more."
        raise Refusal("too_large", f"the body is past the limit of {most_bytes:,} bytes", advice)


async def body_of(request: Request, most_bytes: int, silent_seconds: float) -> AsyncGenerator[bytes, None]:
    """The body's blocks, for as long as they keep coming and stay within the limit."""
    now, blocks, size = asyncio.get_running_loop().time, request.stream(), 0
    give_up = now() + silent_seconds
    while True:
        try:
            async with asyncio.timeout_at(give_up):
                block = await anext(blocks, None)
        except TimeoutError:
            raise Refusal("stalled", "the body stopped coming", "Send it again, without a pause.") from None
        if block is None:
            return
        _check_size(size := size + len(block), most_bytes)
        yield block
        give_up = min(give_up + len(block) / _SLOWEST_BYTES_PER_SECOND, now() + silent_seconds)


class _FormParser(MultiPartParser):
    """Starlette's parser, which would take a form that is cut short for a whole one."""

    spool_max_size = _BLOCK_BYTES
    is_whole = False

    def on_end(self) -> None:
        self.is_whole = True

    def close(self) -> None:
        for file in self._files_to_close_on_error:
            file.close()


async def upload_of(
    headers: Headers, body: AsyncGenerator[bytes, None], file_fields: Sequence[str], exits: ExitStack
) -> Upload:
    """Spool a form whose files are in `file_fields`, or else take the body for the document."""
    if headers.get("content-type", "").partition(";")[0].strip().lower() != "multipart/form-data":
        file = spool(exits)
        async for block in body:
            file.write(block)
        return Upload([file], *_described(file, headers), [])
    parser = _FormParser(headers, body, max_files=_MOST_FIELDS, max_fields=_MOST_FIELDS)
    exits.callback(parser.close)
    advice = f"Send the document as a file, with a filename, in the field `{file_fields[0]}`."
    try:
        form = await parser.parse()
    except MultiPartException as error:
        raise Refusal("usage", f"the form can't be parsed ({error.message.removesuffix('.')})", advice) from error
    if not parser.is_whole:
        raise UsageError("the form ends before its last boundary. Send it again, whole.")
    files, fields = {}, []
    for field, value in form.multi_items():
        if field in files:
            raise UsageError(f"the field `{field}` is given twice. Send one document in a request.")
        if isinstance(value, str) and field in file_fields[1:]:
            files[field] = spool(exits)
            files[field].write(value.encode())
        elif isinstance(value, str) != (field not in file_fields):
            raise UsageError(f"the field `{field}` is {'not ' if field in file_fields else ''}a file. {advice}")
        elif isinstance(value, str):
            fields.append((field, value))
        else:
            files[field] = value.file
            if field == file_fields[0]:
                described = _described(value.file, value.headers, value.filename or "")
    if file_fields[0] not in files:
        raise UsageError(f"the form has no document. {advice}")
    return Upload([files[field] for field in file_fields if field in files], *described, fields)


async def send_reply(
    send: Send, file: IO[bytes], media_type: str, headers: Mapping[str, str], silent_seconds: float
) -> None:
    """Send what has been written to `file`. A client that stops taking it is dropped."""
    start = Response(headers={**headers, "Content-Length": str(file.tell())}, media_type=media_type)
    file.seek(0)
    with suppress(TimeoutError):
        async with asyncio.timeout(silent_seconds) as timeout:
            await send({"type": "http.response.start", "status": 200, "headers": start.raw_headers})
            while block := file.read(_BLOCK_BYTES):
                await send({"type": "http.response.body", "body": block, "more_body": True})
                await asyncio.sleep(0)  # `send` need not wait, and others must get their turn
                timeout.reschedule(asyncio.get_running_loop().time() + silent_seconds)
            await send({"type": "http.response.body"})


def lingering(app: ASGIApp) -> ASGIApp:
    """`app`, whose early replies reach a client that is still sending.

    To close a socket with unread bytes resets it, and the client loses the reply (RFC 9112, 9.6). So the reply is
    sent at once, and what still comes is thrown away before the connection is closed.
    """

    async def linger(scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        is_sending = "transfer-encoding" in headers or int(headers.get("content-length", 0)) > 0

        async def receiving() -> Message:
            nonlocal is_sending
            message = await receive()
            is_sending = is_sending and message.get("more_body", False)
            return message

        async def sending(message: Message) -> None:
            if is_sending and message["type"] == "http.response.start":
                MutableHeaders(scope=message)["Connection"] = "close"
            elif is_sending and not message.get("more_body"):
                await send({**message, "more_body": True})
                with suppress(TimeoutError):
                    async with asyncio.timeout(_LINGER_SECONDS):
                        while is_sending:
                            await asyncio.wait_for(receiving(), _LINGER_SILENT_SECONDS)
                message = {"type": "http.response.body"}
            await send(message)

        await app(scope, receiving, sending)

    return linger
