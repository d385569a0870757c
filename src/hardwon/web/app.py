"""The application: its routes, each run in a thread on a database connection of its own."""

from collections.abc import Callable
from urllib.parse import parse_qsl

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from hardwon.model import limits
from hardwon.model.errors import HardwonError, InvalidInput, NotFound, Refused
from hardwon.model.records import Place
from hardwon.store import log
from hardwon.store.context import Context
from hardwon.store.opening import Store
from hardwon.web import actions, pages, rendering
from hardwon.web.auth import AuthMiddleware
from hardwon.web.request import AppState, PageRequest

Handler = Callable[[PageRequest], Response]

_STATUSES = ((NotFound, 404), (InvalidInput, 400), (Refused, 409), (HardwonError, 503))
_MESSAGES = {404: "There is no such page.", 405: "This address cannot be used that way. Go back to the page."}


def build(store: Store, key: str, locate: Callable[[], Place | None]) -> ASGIApp:
    """Build the application. `locate` finds the current project at each request, since the branch may change."""
    state = AppState(key)
    rendering.prepare()

    def respond(handler: Handler, incoming: Request, form: dict[str, str]) -> Response:
        try:
            with store.connection() as db:
                ctx = Context(db, store.settings, locate(), "user")
                path = incoming.scope["path"].removeprefix(state.root)
                return handler(PageRequest(state, ctx, path, dict(incoming.query_params), form | incoming.path_params))
        except HardwonError as error:
            return state.error_page(next(status for kind, status in _STATUSES if isinstance(error, kind)), str(error))
        except Exception as error:
            log.trouble(store.settings.home, "ui", error)
            return state.error_page(500, f"This went wrong inside hardwon. See {log.path(store.settings.home)}.")

    def route(path: str, handler: Handler, method: str) -> Route:
        async def endpoint(incoming: Request) -> Response:
            form = await _form(incoming) if method == "POST" else {}
            return await run_in_threadpool(respond, handler, incoming, form)

        return Route(state.root + path, endpoint, methods=[method])

    def refuse(_: Request, error: Exception) -> Response:
        assert isinstance(error, HTTPException)
        return state.error_page(error.status_code, _MESSAGES.get(error.status_code, error.detail))

    routes = [
        *(route(path, page, "GET") for path, page in pages.ROUTES.items()),
        *(route(path, action, "POST") for path, action in actions.ROUTES.items()),
        Mount(f"{state.root}/static", StaticFiles(packages=[("hardwon.web", "static")])),
    ]
    return AuthMiddleware(Starlette(routes=routes, exception_handlers={HTTPException: refuse}), key)


async def _form(incoming: Request) -> dict[str, str]:
    body = bytearray()
    async for chunk in incoming.stream():
        body += chunk
        if len(body) > limits.REQUEST_BYTES:
            raise HTTPException(413, "That form is too large. Nothing was changed.")
    return dict(parse_qsl(body.decode(errors="replace"), keep_blank_values=True))
