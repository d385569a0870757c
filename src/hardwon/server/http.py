"""Serving over streamable HTTP and SSE. Streamable HTTP keeps nothing between requests, so replicas are alike."""

import logging
import signal
from contextlib import closing, suppress
from functools import partial
from typing import Any

import uvicorn
from mcp.server.lowlevel import Server
from mcp.server.sse import SseServerTransport
from mcp.server.transport_security import RequestBodyLimitMiddleware, TransportSecuritySettings
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Mount, Route
from starlette.types import ASGIApp, Receive, Scope, Send

from hardwon.exchange.sync import server as sync_server
from hardwon.exchange.sync import wire
from hardwon.model import limits, network
from hardwon.model.errors import HardwonError, InvalidInput, Refused, StoreBusy
from hardwon.model.records import Json
from hardwon.model.settings import Settings
from hardwon.operations.catalog import Catalog
from hardwon.server import app, lifetime, logs, workers
from hardwon.server.access import AccessMiddleware, Policy, authorised, refusal
from hardwon.store import tokens
from hardwon.store.context import Context
from hardwon.store.database import require_current
from hardwon.store.opening import Store, connect

_LAST_ANSWERS_SECONDS = 5
# AccessMiddleware checks Host and Origin, for every route alike.
_NO_SDK_HOST_CHECK = TransportSecuritySettings(enable_dns_rebinding_protection=False)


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
    web.router.routes += other_routes(store)
    return logs.RequestLog(AccessMiddleware(web, store, policy))


def _identify(ctx: Context, request: app.Request, writes: bool) -> Context:
    assert request.request, "both transports hand on the HTTP request"
    scope = request.request.scope
    scope["state"]["operation"] = (request.params or {}).get("name") or request.method
    return authorised(ctx, scope, writes=writes)


def _require_a_token(settings: Settings) -> None:
    # A replica may start before its database does. Requests are refused meanwhile.
    with suppress(StoreBusy), closing(connect(settings)) as db:
        if not tokens.ever_created(db):
            raise Refused("A server that others can reach needs tokens. Run `hardwon token create NAME` first.")


def _streamable_app(server: Server[Any]) -> Starlette:
    return server.streamable_http_app(
        stateless_http=True,
        json_response=True,
        max_request_body_size=limits.REQUEST_BYTES,
        transport_security=_NO_SDK_HOST_CHECK,
    )


def _sse_app(server: Server[Any]) -> Starlette:
    sse = SseServerTransport(
        "/messages/", security_settings=_NO_SDK_HOST_CHECK, max_request_body_size=limits.REQUEST_BYTES
    )

    class Stream:
        async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
            async with sse.connect_sse(scope, receive, send) as (incoming, outgoing):
                await server.run(incoming, outgoing, server.create_initialization_options())

    return Starlette(routes=[Route("/sse", Stream(), methods=["GET"]), Mount("/messages/", sse.handle_post_message)])


def other_routes(store: Store) -> list[Route]:
    """Return the routes beside those of MCP: health, readiness and sync."""

    async def health(_: Request) -> JSONResponse:
        return JSONResponse({"status": "ok"})

    def readiness(_: Request) -> JSONResponse:
        try:
            with store.connection() as db:
                require_current(db.schema_version())
        except HardwonError as error:
            logs.logger.error("%s", error)
            return JSONResponse({"status": "unavailable"}, 503)
        return JSONResponse({"status": "ok"})

    async def sync(request: Request) -> JSONResponse:
        def answer(body: bytes) -> Json:
            asked, token = wire.read_request(body), request.state.token
            with store.connection() as db:
                ctx = authorised(Context(db, store.settings), request.scope, writes=bool(asked.lessons))
                return sync_server.answer(ctx, asked, may_write=not (token and token.read_only))

        try:
            return JSONResponse(await workers.run(partial(answer, await request.body())))
        except HardwonError as error:
            status = 400 if isinstance(error, InvalidInput) else 403 if isinstance(error, Refused) else 503
            return refusal(status, str(error))

    bounded = Middleware(RequestBodyLimitMiddleware, limits.REQUEST_BYTES)
    return [
        Route("/healthz", health),
        Route("/readyz", readiness),
        Route("/sync", sync, methods=["POST"], middleware=[bounded]),
    ]
