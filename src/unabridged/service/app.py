"""The server: admits a request to the queue, and has a worker answer it."""

import asyncio
import signal
import socket
import threading
from argparse import Namespace
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import IO, NamedTuple, cast
from urllib.parse import quote

import uvicorn
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import Receive, Scope, Send

from unabridged.coverage.ledger import Status
from unabridged.errors import UsageError
from unabridged.limits import MIB, Limits
from unabridged.listening import error_response, guarded
from unabridged.service import openapi, transfer
from unabridged.service.commands import PASSWORD_HEADER, Command, Verdict, bare_name
from unabridged.service.errors import STATUSES, Refusal, refusal_of
from unabridged.version import __version__
from unabridged.workers.errors import InvalidReplyError
from unabridged.workers.pool import Deadline, Pool

_RETRY_SECONDS = 1
#: How long a client may send or take nothing, unless the deadline is shorter.
_SILENT_SECONDS = 20
#: A worker that has grown by more than this, or by a quarter of its cap, is replaced.
_LEFTOVER_BYTES = 256 * MIB
#: Proxies commonly allow 4 KiB for all of a reply's headers.
_HEADER_CHARS = 1500
_PRINTABLE = "".join(map(chr, range(0x20, 0x7F))).replace("%", "")


class Bounds(NamedTuple):
    """What the operator allows."""

    jobs: int
    #: How many more requests may be uploading, waiting or downloading.
    queue: int
    body_bytes: int
    seconds: float
    memory_bytes: int
    limits: Limits


class Service:
    """The ASGI application. Each of `commands` is posted to at its path."""

    def __init__(self, commands: Mapping[str, Command], pool: Pool, bounds: Bounds) -> None:
        self._commands, self._pool, self._bounds = commands, pool, bounds
        self._threads = ThreadPoolExecutor(bounds.jobs)
        self._requests = 0
        self.silent_seconds = min(_SILENT_SECONDS, bounds.seconds)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await self._route(Request(scope, receive), send)
        except ClientDisconnect:
            pass
        except Exception as error:
            refusal = error if isinstance(error, Refusal) else refusal_of(error)
            response = error_response(STATUSES[refusal.code], refusal.code, refusal.message, refusal.advice)
            if refusal.code == "busy":
                response.headers["Retry-After"] = str(_RETRY_SECONDS)
            if refusal.code == "method":
                response.headers["Allow"] = "POST" if scope["path"].removesuffix("/") in self._commands else "GET, HEAD"
            await response(scope, receive, send)

    async def _route(self, request: Request, send: Send) -> None:
        path = request.scope["path"].removesuffix("/")
        pages = {"/health": self._health, "/openapi.json": self._description}
        if path in self._commands and request.method == "POST":
            await self._post(self._commands[path], request, send)
        elif path in pages and request.method in ("GET", "HEAD"):
            await pages[path]()(request.scope, request.receive, send)
        else:
            code = "method" if path in self._commands or path in pages else "not_found"
            advice = f"POST a file to {' or '.join(self._commands)}, or GET {' or '.join(pages)}."
            raise Refusal(code, f"there is no {request.method} at this path", advice)

    def _health(self) -> Response:
        places = self._bounds.jobs + self._bounds.queue
        return JSONResponse({"status": "ok", "version": __version__, "requests": self._requests, "places": places})

    def _description(self) -> Response:
        return JSONResponse(openapi.description(self._commands))

    async def _post(self, command: Command, request: Request, send: Send) -> None:
        given = _given(request)
        command.options(given)  # all that can be refused without the body is refused first
        transfer.check_headers(request.headers, self._bounds.body_bytes)
        with self._place(), ExitStack() as exits:
            body = transfer.body_of(request, self._bounds.body_bytes, self.silent_seconds)
            upload = await transfer.upload_of(request.headers, body, command.files, exits)
            options = command.options([*given, *upload.fields])
            options.name = bare_name(options.name or upload.name)
            options.encoding = options.encoding or upload.encoding
            options.accept = request.headers.get("accept", "").lower()
            reply = transfer.spool(exits)
            verdict = await self._in_turn(partial(self._answer, command, options, upload.files, reply), request.receive)
            if getattr(options, "strict", False) and verdict.status is not Status.COMPLETE:
                raise Refusal("incomplete", verdict.line, "Leave out `strict` to get what was read.")
            await transfer.send_reply(send, reply, verdict.media_type, _headers(verdict), self.silent_seconds)

    @contextmanager
    def _place(self) -> Iterator[None]:
        if self._requests >= self._bounds.jobs + self._bounds.queue:
            raise Refusal("busy", "the queue is full", "Send it again after the seconds in Retry-After.")
        self._requests += 1
        try:
            yield
        finally:
            self._requests -= 1

    async def _in_turn(self, work: Callable[[threading.Event], Verdict], receive: Receive) -> Verdict:
        """Do the work in a thread, first come first served. It is cancelled if the client leaves."""
        cancelled = threading.Event()
        job = self._threads.submit(work, cancelled)

        async def watch() -> None:
            while (await receive())["type"] != "http.disconnect":
                pass
            cancelled.set()
            job.cancel()

        watcher = asyncio.create_task(watch())
        try:
            return await asyncio.wrap_future(job)
        except asyncio.CancelledError:
            if cancelled.is_set():
                raise ClientDisconnect from None
            raise
        finally:
            watcher.cancel()

    def _answer(
        self,
        command: Command,
        options: Namespace,
        files: Sequence[IO[bytes]],
        reply: IO[bytes],
        cancelled: threading.Event,
    ) -> Verdict:
        """Have a worker write the reply's body."""
        bounds = self._bounds

        def write(piece: str | Verdict) -> None:
            if isinstance(piece, str):
                reply.write(piece.encode())
                bounds.limits.check("unpacked_bytes", reply.tell(), "the reply's size in bytes")

        try:
            with self._pool.lease(cancelled, min(_LEFTOVER_BYTES, bounds.memory_bytes // 4)) as worker:
                worker.deadline = Deadline(bounds.seconds)
                returns = cast("type[str | Verdict]", str | Verdict)
                last = worker.call(partial(command.answer, options), returns, bounds.memory_bytes, write, files)
                if not (isinstance(last, Verdict) and last.media_type in openapi.MEDIA_TYPES):
                    raise InvalidReplyError("the worker handed back no verdict")
                return last
        except Exception as error:
            raise refusal_of(error, options.name) from None


def _given(request: Request) -> list[tuple[str, str]]:
    """The options in a request's query and headers."""
    given = request.query_params.multi_items()
    if any(name.lstrip("-") == "password" for name, _ in given):
        raise UsageError(
            "the option `password` is refused in a URL, which proxies log. "
            f"Send it in the header {PASSWORD_HEADER}, or in a form field."
        )
    for password in request.headers.getlist(PASSWORD_HEADER):
        with suppress(UnicodeDecodeError):  # some clients send a header as UTF-8, and others as Latin-1
            password = password.encode("latin-1").decode()
        given.append(("password", password))
    return given


def _headers(verdict: Verdict) -> dict[str, str]:
    def encoded(text: str) -> str:
        whole = quote(text, _PRINTABLE, errors="replace").strip()
        return whole if len(whole) <= _HEADER_CHARS else whole[:_HEADER_CHARS].rpartition(" ")[0] + "..."

    values = verdict.status, str(verdict.ratio), verdict.line, verdict.next
    named = {name: encoded(value) for name, value in zip(openapi.HEADERS, values, strict=True) if value}
    return named | {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}


def serve(
    service: Service, listener: socket.socket, names: list[str], token: str | None, on_ready: Callable[[], None]
) -> None:
    """Serve until a signal comes, and then until the requests in flight have their replies."""
    # asyncio leaves Nagle's algorithm on for this socket, which would delay each reply's body by 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    if hasattr(socket, "TCP_USER_TIMEOUT"):  # tcp(7): it ends a connection whose peer takes nothing more
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, int(service.silent_seconds * 1000))
    app = transfer.lingering(guarded(service, names, token, open_paths=["/health"]))
    config = uvicorn.Config(app, log_level="error", ws="none", lifespan="off", server_header=False)
    server = uvicorn.Server(config)
    # When it has shut down, uvicorn raises the signal again, for the handler that it found.
    signal.signal(signal.SIGTERM, lambda *_: setattr(server, "should_exit", True))
    on_ready()
    server.run([listener])
