"""The application: its routes, each run in a thread on a database connection of its own."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route, compile_path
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
from hardwon.web.forms import Refusal
from hardwon.web.request import AppState, PageRequest

Handler = Callable[[PageRequest], Response]

_STATUSES = ((NotFound, 404), (InvalidInput, 400), (Refused, 409), (HardwonError, 503))
_MESSAGES = {404: "There is no such page.", 405: "This address cannot be used that way. Go back to the page."}


class _Address(NamedTuple):
    path: str
    query: dict[str, str]


def build(store: Store, key: str, locate: Callable[[], Place | None]) -> ASGIApp:
    """Build the application. `locate` finds the current project at each request, since the branch may change."""
    state = AppState(key)
    rendering.prepare()

    def run(handler: Handler, address: _Address, fields: dict[str, str], refusal: Refusal | None = None) -> Response:
        with store.connection() as db:
            request = PageRequest(state, Context(db, store.settings, locate(), "user"), *address, fields)
            request.refusal = refusal
            return handler(request)

    def refusal_for(error: Exception, form: dict[str, str]) -> Refusal:
        if isinstance(error, HardwonError):
            return Refusal(next(status for kind, status in _STATUSES if isinstance(error, kind)), str(error), form)
        log.trouble(store.settings.home, "ui", error)
        return Refusal(500, f"This went wrong inside hardwon. See {log.path(store.settings.home)}.", form)

    def respond(handler: Handler, incoming: Request, form: dict[str, str]) -> Response:
        address = _Address(incoming.scope["path"].removeprefix(state.root), dict(incoming.query_params))
        try:
            return run(handler, address, form | incoming.path_params)
        except Exception as error:
            refusal = refusal_for(error, form)
        if found := _page_at(form.get("form_page", "").removeprefix(state.root)):
            try:
                return run(*found, refusal)
            except Exception as error:
                # The page is gone too, or the store is out of reach. The first error says more.
                refusal_for(error, form)
        return state.error_page(refusal.status, refusal.message, refusal.typed)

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
        *(route(path, partial(PageRequest.act, action=action), "POST") for path, action in actions.ROUTES.items()),
        Mount(f"{state.root}/static", StaticFiles(packages=[("hardwon.web", "static")])),
    ]
    return AuthMiddleware(Starlette(routes=routes, exception_handlers={HTTPException: refuse}), key)


def _page_at(address: str) -> tuple[Handler, _Address, dict[str, str]] | None:
    """Return the page that an address leads to, with the fields of its path."""
    quoted, _, query = address.partition("?")
    path = unquote(quoted)
    for pattern, page in pages.ROUTES.items():
        if match := compile_path(pattern)[0].match(path):
            return page, _Address(path, dict(parse_qsl(query))), match.groupdict()
    return None


async def _form(incoming: Request) -> dict[str, str]:
    body = bytearray()
    async for chunk in incoming.stream():
        body += chunk
        if len(body) > limits.REQUEST_BYTES:
            raise HTTPException(413, "That form is too large. Nothing was changed.")
    return dict(parse_qsl(body.decode(errors="replace"), keep_blank_values=True))
