"""Serving over streamable HTTP and SSE. Streamable HTTP keeps nothing between requests, so replicas are alike."""

import logging
import signal
from contextlib import closing, suppress
from typing import Any

import uvicorn
from mcp.server.lowlevel import Server
from mcp.server.sse import SseServerTransport
from mcp.server.transport_security import TransportSecuritySettings
from starlette.applications import Starlette
from starlette.routing import Mount, Route
from starlette.types import ASGIApp, Receive, Scope, Send

from hardwon.model import limits, network
from hardwon.model.errors import Refused, StoreBusy
from hardwon.model.settings import Settings
from hardwon.operations.catalog import Catalog
from hardwon.server import app, lifetime, logs, routes
from hardwon.server.access import Door, Policy, admitted
from hardwon.store import tokens
from hardwon.store.context import Context
from hardwon.store.opening import Store, connect

_LAST_ANSWERS_SECONDS = 5
# The door checks Host and Origin, for every route alike.
_LEFT_TO_THE_DOOR = TransportSecuritySettings(enable_dns_rebinding_protection=False)


def serve(settings: Settings, catalog: Catalog, transport: str, policy: Policy, port: int) -> None:
    if policy.exposed:
        _require_a_token(settings)
    listener = network.listen(policy.host, port)
    address = f"http://{f'[{policy.host}]' if ':' in policy.host else policy.host}:{listener.getsockname()[1]}"
    logging.getLogger().addHandler(logs.JsonLines())
    with lifetime.running(settings, address + ("/sse" if transport == "sse" else "/mcp")) as store:
        web = build(store, catalog, transport, policy)
        config = uvicorn.Config(web, log_config=None, ws="none", timeout_graceful_shutdown=_LAST_ANSWERS_SECONDS)
        server = uvicorn.Server(config)
        # uvicorn raises the signal again once it has stopped, which would end the process before the store closes.
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, server.handle_exit)
        server.run([listener])
    logs.logger.info("stopped")


def build(store: Store, catalog: Catalog, transport: str, policy: Policy) -> ASGIApp:
    server = app.build(store, catalog, _identify)
    web = _sse_app(server) if transport == "sse" else _streamable_app(server)
    web.router.routes += routes.beside_mcp(store)
    return logs.RequestLog(Door(web, store, policy))


def _identify(ctx: Context, request: app.Request, writes: bool) -> Context:
    assert request.request, "both transports hand on the HTTP request"
    scope = request.request.scope
    scope["state"]["operation"] = (request.params or {}).get("name") or request.method
    return admitted(ctx, scope, writes=writes)


def _require_a_token(settings: Settings) -> None:
    # A replica may start before its database does. The door stays shut meanwhile.
    with suppress(StoreBusy), closing(connect(settings)) as db:
        if not tokens.ever_created(db):
            raise Refused("A server that others can reach needs tokens. Run `hardwon token create NAME` first.")


def _streamable_app(server: Server[Any]) -> Starlette:
    return server.streamable_http_app(
        stateless_http=True,
        json_response=True,
        max_request_body_size=limits.REQUEST_BYTES,
        transport_security=_LEFT_TO_THE_DOOR,
    )


def _sse_app(server: Server[Any]) -> Starlette:
    sse = SseServerTransport(
        "/messages/", security_settings=_LEFT_TO_THE_DOOR, max_request_body_size=limits.REQUEST_BYTES
    )

    class Stream:
        async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
            async with sse.connect_sse(scope, receive, send) as (incoming, outgoing):
                await server.run(incoming, outgoing, server.create_initialization_options())

    return Starlette(routes=[Route("/sse", Stream(), methods=["GET"]), Mount("/messages/", sse.handle_post_message)])
