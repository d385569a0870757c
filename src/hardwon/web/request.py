"""One request, as a page or an action sees it."""

from collections import OrderedDict
from collections.abc import Callable, Sequence
from secrets import token_hex
from typing import Any, TypeVar
from urllib.parse import quote, urlencode

from starlette.responses import HTMLResponse, RedirectResponse, Response

from hardwon.model.lessons import Lesson
from hardwon.operations.browsing import rule_files, states
from hardwon.operations.browsing.common import choose_project, project_names
from hardwon.operations.declare import Operation
from hardwon.store.context import Context
from hardwon.web import rendering
from hardwon.web.forms import Done, Offer, Refusal

R = TypeVar("R")

_NOTICES_KEPT = 50


class AppState:
    """What lasts for a run: where the pages are, and what an action left for the next page to say."""

    def __init__(self, key: str) -> None:
        self.root = f"/{key}"
        self.outcomes: OrderedDict[str, Done] = OrderedDict()

    def error_page(self, status: int, message: str, typed: Sequence[str] = ()) -> Response:
        """Render an error. This needs no store, which may be what failed."""
        page = rendering.render("error", status=status, message=message, typed=typed, root=self.root)
        return HTMLResponse(page, status)


class PageRequest:
    def __init__(self, state: AppState, ctx: Context, path: str, query: dict[str, str], fields: dict[str, str]) -> None:
        """`fields` are those of the path and of a form."""
        self.state = state
        self.ctx = ctx
        self.path = path
        self.query = {name: value for name, value in query.items() if name != "done"}
        self.outcome = state.outcomes.pop(query.get("done", ""), Done())
        self.refusal: Refusal | None = None
        """Set when this page is shown again because one of its forms was refused."""
        self._outdated_before: dict[rule_files.FoundFile, str] = {}
        self.project = choose_project(ctx, query.get("project", ""))
        self.arguments = self.query | fields | {"project": self.project}

    def call(self, operation: Operation[..., R], **arguments: object) -> R:
        """Run an operation. It takes the arguments that it knows from the request, and checks them."""
        return operation.run(self.ctx, self.arguments | arguments)

    def state_of(self, lesson: Lesson) -> str:
        """Return why agents are not told a lesson in the chosen project, or "" if they are."""
        return states.true_state(self.ctx, self.project, lesson)

    def url(self, *parts: str, **query: object) -> str:
        """Return the address of a page, keeping the chosen project."""
        return self._address("/" + "/".join(quote(part, safe="") for part in parts), query)

    def here(self, **changes: object) -> str:
        """Return the address of this page, with changes to its query."""
        return self._address(quote(self.path), self.query | changes)

    def render(self, template: str, **values: Any) -> Response:
        shared = {"request": self, "url": self.url, "root": self.state.root, "projects": project_names(self.ctx)}
        page = rendering.render(template, **shared, **values)
        if self.refusal and not self.refusal.is_placed:
            self.refusal.lacks_form = True
            page = rendering.render(template, **shared, **values)
        return HTMLResponse(page, self.refusal.status if self.refusal else 200)

    def redirect(self, address: str) -> Response:
        return RedirectResponse(address, 303)

    def back(self, otherwise: str) -> str:
        """Return the page that the person came from, if the request names one of ours."""
        address: str = self.arguments.get("back", "")
        return address if address.startswith(f"{self.state.root}/") else otherwise

    def act(self, action: "Callable[[PageRequest], Response]") -> Response:
        """Run a handler that changes something, having noted which rule files were out of date without it."""
        self._outdated_before = rule_files.outdated(self.ctx, None)
        return action(self)

    def done(self, address: str, *notices: str, offer: Offer | None = None) -> Response:
        """Go to `address`, or back to the list that the form stood in, and say there what was done."""
        outdated = rule_files.outdated(self.ctx, None)
        newly = tuple(file for file, rules in outdated.items() if self._outdated_before.get(file) != rules)
        mark = token_hex(4)
        self.state.outcomes[mark] = Done(notices, offer, newly)
        if len(self.state.outcomes) > _NOTICES_KEPT:
            self.state.outcomes.popitem(last=False)
        page, sign, fragment = self.back(address).partition("#")
        return self.redirect(f"{page}{'&' if '?' in page else '?'}done={mark}{sign}{fragment}")

    def _address(self, path: str, query: dict[str, Any]) -> str:
        pairs = {name: value for name, value in ({"project": self.query.get("project")} | query).items() if value}
        return self.state.root + path + (f"?{urlencode(pairs)}" if pairs else "")
