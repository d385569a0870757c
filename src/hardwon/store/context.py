"""Who is asking, from where, on which connection: the one value that is passed down to everything."""

from collections.abc import Callable
from typing import Final, NamedTuple

from hardwon.model.errors import Refused
from hardwon.model.lessons import Origin
from hardwon.model.records import GLOBAL, Place
from hardwon.model.settings import Settings
from hardwon.store.database import Database

Scope = tuple[str, ...] | None
"""Project ids, GLOBAL perhaps among them; None is all of them."""


class Context(NamedTuple):
    db: Database
    settings: Settings
    place: Place | None = None
    """Where the caller works; None outside any project, and over HTTP."""
    origin: Origin = "agent"
    author: str = ""
    remote: bool = False
    """A remote caller never makes us read or write a file."""
    allowed: tuple[str, ...] | None = None
    """The only projects that the caller's token opens; None for no limit."""
    tools: frozenset[str] | None = None
    """The tools that the caller can call; None for all."""
    conversation: str = ""
    """The client's id of the conversation, where a call carries one."""
    trusts_prompts: bool = True
    """False where an agent had a transcript read, and so could have written its prompts."""
    indexes_steps: bool = True
    """False for a scratch store in which nobody will search them."""
    names_projects: bool = False
    """True where a person reads the result: projects of one name are then told apart in words, not by their ids."""
    deadline: float = float("inf")
    """When, by `time.monotonic`, the hook that waits for this work gives up."""
    on_no_project: Callable[[], None] = lambda: None
    """Called when a write becomes global only because no project is known."""
    on_progress: Callable[[str, int, int], None] = lambda stage, done, total: None
    """Called by long work with its stage, the records done and their total, which is 0 if unknown."""

    def offers(self, tool: str) -> bool:
        return self.tools is None or tool in self.tools

    def sees(self, project: str) -> bool:
        """What is global is for every caller to read."""
        return self.allowed is None or project == GLOBAL or project in self.allowed

    def require_writable(self, project: str) -> None:
        if self.allowed is not None and project not in self.allowed:
            raise Refused("This token is limited to certain projects. Name one of them.")

    def narrow(self, scope: Scope) -> Scope:
        """The part of `scope` that the caller may read."""
        if self.allowed is None:
            return scope
        return (*self.allowed, GLOBAL) if scope is None else tuple(filter(self.sees, scope))


def around(project: str | None) -> Scope:
    """Return a project with what is global, or all projects for None."""
    return None if project is None else (project, GLOBAL)


IN_SCOPE: Final = "(:everywhere = 1 OR project IN :scope)"


def in_scope(scope: Scope) -> dict[str, object]:
    """The parameters of `IN_SCOPE`."""
    return {"everywhere": int(scope is None), "scope": scope or ()}
