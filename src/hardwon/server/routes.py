"""The HTTP routes beside MCP's: health, readiness and sync."""

import anyio.to_thread
from mcp.server.transport_security import RequestBodyLimitMiddleware
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from hardwon.exchange.sync import server, wire
from hardwon.model import limits
from hardwon.model.errors import HardwonError, InvalidInput, Refused
from hardwon.model.records import Json
from hardwon.server.access import admitted, refusal
from hardwon.server.logs import logger
from hardwon.store.context import Context
from hardwon.store.database import require_current
from hardwon.store.opening import Store


def beside_mcp(store: Store) -> list[Route]:
    async def health(_: Request) -> JSONResponse:
        return JSONResponse({"status": "ok"})

    def readiness(_: Request) -> JSONResponse:
        try:
            with store.connection() as db:
                require_current(db.schema_version())
        except HardwonError as error:
            logger.error("%s", error)
            return JSONResponse({"status": "unavailable"}, 503)
        return JSONResponse({"status": "ok"})

    async def sync(request: Request) -> JSONResponse:
        def answer(body: bytes) -> Json:
            asked, token = wire.read_request(body), request.state.token
            with store.connection() as db:
                ctx = admitted(Context(db, store.settings), request.scope, writes=bool(asked.lessons))
                return server.answer(ctx, asked, may_write=not (token and token.read_only))

        try:
            return JSONResponse(await anyio.to_thread.run_sync(answer, await request.body()))
        except HardwonError as error:
            status = 400 if isinstance(error, InvalidInput) else 403 if isinstance(error, Refused) else 503
            return refusal(status, str(error))

    bounded = Middleware(RequestBodyLimitMiddleware, limits.REQUEST_BYTES)
    return [
        Route("/healthz", health),
        Route("/readyz", readiness),
        Route("/sync", sync, methods=["POST"], middleware=[bounded]),
    ]
