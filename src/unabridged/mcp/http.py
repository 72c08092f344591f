"""Streamable HTTP, and who may use it."""

import hmac
import ipaddress
import socket

import uvicorn
from mcp.server import MCPServer
from mcp.server.transport_security import TransportSecuritySettings
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from unabridged.errors import UsageError

_LOOPBACK_NAMES = ("127.0.0.1", "localhost", "[::1]")
_SHUTDOWN_SECONDS = 1


def listen(host: str, port: int, token: str | None) -> socket.socket:
    """A listening socket. Beyond loopback it needs a token, and any name but localhost counts as beyond."""
    try:
        is_loopback = ipaddress.ip_address(host).is_loopback
    except ValueError:
        is_loopback = host.lower() == "localhost"
    if not (is_loopback or token):
        raise UsageError(
            f"on {host!r}, other machines could read the files. "
            "Set UNABRIDGED_MCP_TOKEN or --token, or leave out --host."
        )
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise UsageError(f"can't listen on {host}, port {port}: {error}. Choose another --port or --host.") from error


def url_host(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def serve(server: MCPServer, listener: socket.socket, names: list[str], token: str | None) -> None:
    """Serve until stopped. Host and Origin must give one of `names` or loopback, which defeats DNS rebinding."""
    hosts = [name + port for name in (*_LOOPBACK_NAMES, *map(url_host, names)) for port in ("", ":*")]
    origins = [f"{scheme}://{host}" for host in hosts for scheme in ("http", "https")]
    security = TransportSecuritySettings(allowed_hosts=hosts, allowed_origins=origins)
    app = server.streamable_http_app(transport_security=security)
    guarded = _with_token(app, token) if token else app
    config = uvicorn.Config(guarded, log_level="warning", ws="none", timeout_graceful_shutdown=_SHUTDOWN_SECONDS)
    uvicorn.Server(config).run([listener])


def _with_token(app: ASGIApp, token: str) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        scheme, _, given = dict(scope.get("headers", ())).get(b"authorization", b"").partition(b" ")
        # RFC 9110, 11.1: the scheme's case is free.
        if scope["type"] == "lifespan" or (scheme.lower() == b"bearer" and hmac.compare_digest(given, token.encode())):
            await app(scope, receive, send)
        else:
            advice = "Send the server's token in the header `Authorization: Bearer TOKEN`."
            await PlainTextResponse(advice, 401, {"WWW-Authenticate": "Bearer"})(scope, receive, send)

    return guarded
