"""Setting up, running and ending a project's sharing. Only a person does these, never an MCP client."""

from collections import Counter
from functools import partial
from pathlib import Path

from hardwon import kinds
from hardwon.exchange.sync import folder, links, remote, shared, transport
from hardwon.exchange.sync.links import GIT
from hardwon.model.errors import HardwonError, InvalidInput, Refused
from hardwon.model.lessons import fold
from hardwon.model.records import GLOBAL, Json
from hardwon.store import projects
from hardwon.store.context import Context
from hardwon.store.sync import Link, every_link, remove_link

_COUNTS = ("sent", "received", "forgotten", "held", *shared.GAPS)


def share_through_git(ctx: Context) -> None:
    """Opt the current repository in. Lessons that are there already still have to be accepted."""
    root = _repository_folder(ctx)
    folder.opt_in(root)
    if not folder.read(root).files:
        accept_repository(ctx)


def accept_repository(ctx: Context) -> None:
    if not folder.has_opted_in(_repository_folder(ctx)):
        raise Refused("This repository shares no lessons. To start, run `hardwon sync --init`.")
    links.add(ctx, Link(projects.for_write(ctx), GIT))


def awaiting_acceptance(ctx: Context) -> list[str] | None:
    """Return the wording of the lessons that the repository offers, or None if nothing waits to be accepted."""
    root = folder.of(ctx)
    if not root or not folder.has_opted_in(root) or Link(projects.for_read(ctx) or GLOBAL, GIT) in every_link(ctx):
        return None
    offered = [item for item in shared.gathered(folder.read(root).files.values()) if item.entries]
    return [kinds.instruction(fold(item.name, item.identity(GLOBAL), item.entries, ctx.settings)) for item in offered]


def share_with_server(ctx: Context, url: str, token: str = "", project: str = "") -> None:
    """Link a project to a server, if it admits the token. Linking again sends and fetches everything afresh."""
    link = Link(_project(ctx, project), transport.server_url(url))
    token = token.strip() or links.token_for(ctx, link)
    transport.post(link.target, token, remote.request(ctx, link, []))
    links.keep_token(ctx, link, token)
    links.add(ctx, link)


def stop_sharing(ctx: Context, project: str = "") -> list[str]:
    """Remove a project's links, and return their targets. Lessons that were exchanged stay, on both sides."""
    chosen = _project(ctx, project)
    ended = [link for link in every_link(ctx) if link.project == chosen]
    for link in ended:
        remove_link(ctx, link)
        links.keep_token(ctx, link, "")
    return [link.target for link in ended]


def sync(ctx: Context, project: str = "") -> list[Json]:
    """Sync with the current repository and with each project's server, or only the named project's.

    Returns a report for each link. One that fails does not stop the others.
    """
    reports, labels, here = [], projects.labels(ctx), projects.for_read(ctx)
    wanted = _project(ctx, project) if project else None
    for link in every_link(ctx):
        root = folder.of(ctx) if link == Link(here or GLOBAL, GIT) else None
        if wanted not in (None, link.project) or (link.target == GIT and not (root and folder.has_opted_in(root))):
            continue
        tally, problems = _sync_folder(ctx, link, root) if root else _sync_server(ctx, link)
        counts = {name: tally[name] for name in _COUNTS} | {"read_only": bool(tally["read_only"])}
        reports.append({"project": labels[link.project], "with": link.target, **counts, "problems": problems})
    return reports


def _sync_folder(ctx: Context, link: Link, root: Path) -> tuple[Counter[str], list[str]]:
    contents = folder.read(root)
    return folder.sync(ctx, link.project, root, contents.files), contents.problems


def _sync_server(ctx: Context, link: Link) -> tuple[Counter[str], list[str]]:
    try:
        return remote.sync(ctx, link, partial(transport.post, link.target, links.token_for(ctx, link))), []
    except HardwonError as error:
        return Counter(), [str(error)]


def _repository_folder(ctx: Context) -> Path:
    if root := folder.of(ctx):
        return root
    raise Refused("Sharing through git needs a repository. Run this inside one.")


def _project(ctx: Context, name: str) -> str:
    if not name.strip() and not ctx.place:
        raise InvalidInput("Run this inside a project, or name one with --project ('*' for the global lessons).")
    return projects.for_write(ctx, name)
