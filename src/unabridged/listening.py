"""Listening for HTTP, and who may call: what `mcp --http` and `serve` share."""

import hmac
import ipaddress
import re
import socket
from collections.abc import Collection, Iterable

from starlette.datastructures import Headers
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from unabridged.errors import UsageError

_LOOPBACK_NAMES = ("127.0.0.1", "localhost", "[::1]")


def listen(host: str, port: int, token: str | None, token_variable: str) -> socket.socket:
    """A listening socket. Beyond loopback it needs a token, and any name but localhost counts as beyond."""
    try:
        is_loopback = ipaddress.ip_address(host).is_loopback
    except ValueError:
        is_loopback = host.lower() == "localhost"
    if not (is_loopback or token):
        raise UsageError(
            f"on {host!r}, other machines could use the server. Set {token_variable} or --token, or leave out --host."
        )
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise UsageError(f"can't listen on {host}, port {port}: {error}. Choose another --port or --host.") from error


def url_of(host: str, listener: socket.socket) -> str:
    return f"http://{_url_host(host)}:{listener.getsockname()[1]}"


def _url_host(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def guarded(app: ASGIApp, names: Iterable[str], token: str | None, open_paths: Collection[str] = ()) -> ASGIApp:
    """`app` for callers that have the token, and whose Host and Origin give one of `names` or loopback.

    The names defeat DNS rebinding, and posts from web pages. Anybody may ask for `open_paths`.
    """
    host = "(?i:{})(:[0-9]+)?".format("|".join(re.escape(name) for name in (*_LOOPBACK_NAMES, *map(_url_host, names))))

    def refusal(headers: Headers) -> Response | None:
        scheme, _, given = headers.get("authorization", "").encode("latin-1").partition(b" ")
        # RFC 9110, 11.1: the scheme's case is free.
        if token and not (scheme.lower() == b"bearer" and hmac.compare_digest(given, token.encode())):
            advice = "Send the server's token in the header `Authorization: Bearer TOKEN`."
            response = error_response(401, "token", "the token is missing or wrong", advice)
            response.headers["WWW-Authenticate"] = "Bearer"
            return response
        advice = "Ask the server's operator to allow that name."
        if not re.fullmatch(host, ",".join(headers.getlist("host"))):
            return error_response(421, "host", "the server does not answer to the name in Host", advice)
        if not re.fullmatch(f"(https?://{host})?", ",".join(headers.getlist("origin"))):
            return error_response(403, "origin", "the server does not answer pages from this Origin", advice)
        return None

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        is_open = scope["type"] == "lifespan" or scope["path"] in open_paths
        await (app if is_open else refusal(Headers(scope=scope)) or app)(scope, receive, send)

    return guard


def error_response(status: int, code: str, message: str, advice: str) -> Response:
    return JSONResponse({"error": {"code": code, "message": message, "advice": advice}}, status)
