"""Which project a client on stdio works in. Some start their servers in the home folder, or in their own."""

import logging
import os
from typing import Any

import anyio
from mcp import MCPError, types
from mcp.server.context import CallNext, HandlerResult
from pydantic import ValidationError

from hardwon.clients import fields
from hardwon.model.records import Json, Place
from hardwon.model.settings import Settings
from hardwon.operations.session import current_place
from hardwon.server.app import Request
from hardwon.store.context import Context
from hardwon.store.database import to_json

NO_PROJECT = (
    "Saved for all projects, because this client did not say which one is open."
    " If it is for one project, forget it and save it again with that project's folder as the project."
)
_USE_A_PROJECT = ("tools/call", "prompts/get", "resources/read")
_ROOTS = "hardwon-roots"
_ROOTS_SECONDS = 3
_FIRST_WITHOUT_REQUESTS = "2026-07-28"
"""From this revision on a server cannot ask. It answers that it needs input, and the client calls again."""

logger = logging.getLogger("hardwon")


class ProjectFinder:
    """Takes the registered folder, else the working folder's repository, else a root, else the working folder.

    It is a middleware of the SDK's server, which lets it ask for the roots and add to a tool's result.
    """

    def __init__(self, settings: Settings, registered: str) -> None:
        self._settings = settings
        # With no folder open, an editor leaves its variable as it is.
        self._registered = os.path.abspath(folder) if os.path.isdir(folder := _expanded(registered, settings)) else ""
        self._roots: list[str] | None = None
        self._unplaced: set[object] = set()

    def place(self) -> Place | None:
        """Looked up on each call, since the branch changes under a running server."""
        own = current_place(self._settings, self._registered)
        if self._is_sure(own):
            return own
        roots = list(filter(None, (current_place(self._settings, root) for root in self._roots or ())))
        return next((root for root in roots if root == own), roots[0] if roots else own)

    def identify(self, ctx: Context, request: Request, writes: bool) -> Context:
        ctx = ctx._replace(place=self.place())
        return ctx._replace(on_no_project=lambda: self._unplaced.add(request.request_id)) if writes else ctx

    async def __call__(self, ctx: Request, call_next: CallNext) -> HandlerResult:
        if ctx.method == "notifications/roots/list_changed":
            self._roots = None
        elif ctx.method in _USE_A_PROJECT and self._needs_roots(ctx):
            if ctx.protocol_version < _FIRST_WITHOUT_REQUESTS:
                self._roots = await _ask(ctx) if self._roots is None else self._roots
            elif (ctx.params or {}).get("requestState") == _ROOTS:
                self._roots = _folders(fields.record((ctx.params or {}).get("inputResponses")).get(_ROOTS))
            else:
                return types.InputRequiredResult(
                    input_requests={_ROOTS: types.ListRootsRequest()}, request_state=_ROOTS
                )
        result = await call_next(ctx)
        if ctx.request_id in self._unplaced:
            self._unplaced.remove(ctx.request_id)
            if isinstance(result, dict) and not result.get("isError"):
                _add_warning(result["content"][0])
        return result

    def _is_sure(self, place: Place | None) -> bool:
        return bool(place and (self._registered or place.git_dir))

    def _needs_roots(self, request: Request) -> bool:
        offered = request.session.client_capabilities
        return bool(offered and offered.roots) and not self._is_sure(current_place(self._settings, self._registered))


def _expanded(folder: str, settings: Settings) -> str:
    return settings.user_home + folder[1:] if folder.startswith(("~/", "~\\")) else fields.folder(folder)


async def _ask(request: Request) -> list[str]:
    """Return the client's roots. One that fails to give them is not asked again until they change."""
    try:
        with anyio.fail_after(_ROOTS_SECONDS):
            answer = await request.session.send_request(types.ListRootsRequest(), types.ListRootsResult)
    except (MCPError, TimeoutError, ValidationError) as error:
        logger.warning("The client did not give its roots: %r", error)
        return []
    return _folders(answer.model_dump(mode="json"))


def _folders(answer: Any) -> list[str]:
    named = (fields.folder(fields.text(root, "uri")) for root in fields.records(fields.record(answer).get("roots")))
    return [folder for folder in named if os.path.isdir(folder)]


def _add_warning(block: Json) -> None:
    if block["text"].startswith("{") and (result := fields.record(block["text"])):
        block["text"] = to_json(result | {"warning": f"{result.get('warning', '')} {NO_PROJECT}".lstrip()})
    else:
        block["text"] += f"\n\n{NO_PROJECT}"
