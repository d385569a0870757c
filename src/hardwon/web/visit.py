"""One request, as a page or an action sees it."""

from collections import OrderedDict
from secrets import token_hex
from typing import Any, TypeVar
from urllib.parse import quote, urlencode

from starlette.responses import HTMLResponse, RedirectResponse, Response

from hardwon.operations.browsing.common import choose_project, project_names
from hardwon.operations.declare import Operation
from hardwon.store.context import Context
from hardwon.web import rendering

R = TypeVar("R")

_NOTICES_KEPT = 50


class Site:
    """What lasts for a run: where the pages are, and what an action left for the next page to say."""

    def __init__(self, key: str) -> None:
        self.root = f"/{key}"
        self.notices: OrderedDict[str, tuple[str, ...]] = OrderedDict()

    def error_page(self, status: int, message: str) -> Response:
        """Needs no store, which may be what failed."""
        return HTMLResponse(rendering.render("error", status=status, message=message, root=self.root), status)


class Visit:
    def __init__(self, site: Site, ctx: Context, path: str, query: dict[str, str], fields: dict[str, str]) -> None:
        """`fields` are those of the path and of a form."""
        self.site = site
        self.ctx = ctx
        self.path = path
        self.query = {name: value for name, value in query.items() if name != "done"}
        self.notices = site.notices.pop(query.get("done", ""), ())
        self.project = choose_project(ctx, query.get("project", ""))
        self.given = self.query | fields | {"project": self.project}

    def call(self, operation: Operation[..., R], **arguments: object) -> R:
        """The operation takes the arguments that it knows from the request, and checks them."""
        return operation.run(self.ctx, self.given | arguments)

    def url(self, *parts: str, **query: object) -> str:
        """A page of this site. The chosen project goes along."""
        return self._address("/" + "/".join(quote(part, safe="") for part in parts), query)

    def here(self, **changes: object) -> str:
        return self._address(quote(self.path), self.query | changes)

    def show(self, template: str, **values: Any) -> Response:
        shared = {"visit": self, "url": self.url, "root": self.site.root, "projects": project_names(self.ctx)}
        return HTMLResponse(rendering.render(template, **shared, **values))

    def go(self, address: str) -> Response:
        return RedirectResponse(address, 303)

    def done(self, address: str, *notices: str) -> Response:
        """Go to `address`, or back to the list that the form stood in, and say there what was done."""
        if (back := self.given.get("back", "")).startswith(f"{self.site.root}/"):
            address = back
        mark = token_hex(4)
        self.site.notices[mark] = notices
        if len(self.site.notices) > _NOTICES_KEPT:
            self.site.notices.popitem(last=False)
        return self.go(f"{address}{'&' if '?' in address else '?'}done={mark}")

    def _address(self, path: str, query: dict[str, Any]) -> str:
        pairs = {name: value for name, value in ({"project": self.query.get("project")} | query).items() if value}
        return self.site.root + path + (f"?{urlencode(pairs)}" if pairs else "")
