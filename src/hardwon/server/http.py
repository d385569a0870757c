"""Serving over streamable HTTP and SSE."""

import socket
from typing import Any

import uvicorn
from mcp.server.lowlevel import Server
from mcp.server.sse import SseServerTransport
from mcp.server.transport_security import TransportSecuritySettings
from starlette.applications import Starlette
from starlette.routing import Mount, Route
from starlette.types import Receive, Scope, Send

from hardwon.model import limits
from hardwon.model.errors import Refused
from hardwon.model.settings import Settings
from hardwon.operations.catalog import Catalog
from hardwon.server import app, lifetime

LOOPBACK = ("127.0.0.1", "localhost", "::1")
_NAMES = ("127.0.0.1", "localhost", "[::1]")
_SECURITY = TransportSecuritySettings(
    allowed_hosts=[f"{name}:*" for name in _NAMES], allowed_origins=[f"http://{name}:*" for name in _NAMES]
)


def serve(settings: Settings, catalog: Catalog, transport: str, host: str, port: int) -> None:
    if host not in LOOPBACK:
        raise Refused(f"--host {host} would open the memory to the network without a token. Use 127.0.0.1.")
    listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
    with lifetime.running(settings, address + ("/sse" if transport == "sse" else "/mcp")) as store:
        server = app.build(store, catalog, lambda ctx, *_: ctx._replace(remote=True))
        web = _sse_app(server) if transport == "sse" else _streamable_app(server)
        uvicorn.Server(uvicorn.Config(web, log_level="warning", timeout_graceful_shutdown=3)).run([listener])


def _streamable_app(server: Server[Any]) -> Starlette:
    return server.streamable_http_app(
        stateless_http=True, max_request_body_size=limits.REQUEST_BYTES, transport_security=_SECURITY
    )


def _sse_app(server: Server[Any]) -> Starlette:
    sse = SseServerTransport("/messages/", security_settings=_SECURITY, max_request_body_size=limits.REQUEST_BYTES)

    class Stream:
        async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
            async with sse.connect_sse(scope, receive, send) as (incoming, outgoing):
                await server.run(incoming, outgoing, server.create_initialization_options())

    return Starlette(routes=[Route("/sse", Stream(), methods=["GET"]), Mount("/messages/", sse.handle_post_message)])
