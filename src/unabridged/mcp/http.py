"""The streamable HTTP transport."""

import socket

import uvicorn
from mcp.server import MCPServer
from mcp.server.transport_security import TransportSecuritySettings

from unabridged.listening import guarded

_SHUTDOWN_SECONDS = 1


def serve(server: MCPServer, listener: socket.socket, names: list[str], token: str | None) -> None:
    """Serve until stopped, to the callers that `guarded` admits."""
    left_to_us = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    app = guarded(server.streamable_http_app(transport_security=left_to_us), names, token)
    config = uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=_SHUTDOWN_SECONDS)
    uvicorn.Server(config).run([listener])
