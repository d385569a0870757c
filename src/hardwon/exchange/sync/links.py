"""Whom each project shares with, and the tokens for its servers. Nothing is shared until a person adds a link."""

import json
import os
from typing import NamedTuple

from hardwon.exchange.sync import journal
from hardwon.model.errors import SettingsError
from hardwon.model.files import read_text, replace_file
from hardwon.store.context import Context

GIT = "git"


class Link(NamedTuple):
    project: str
    target: str
    """A server's URL, or GIT."""
    journal: int = 0
    sent: int = 0
    received: int = 0


def every(ctx: Context) -> list[Link]:
    rows = ctx.db.all("SELECT coalesce(project, ''), target, journal, sent, received FROM sync_links ORDER BY 1, 2")
    return [Link(*row) for row in rows]


def add(ctx: Context, link: Link) -> None:
    """A project has one server at most."""
    with ctx.db.write():
        existing = [old for old in every(ctx) if old.project == link.project]
        if not existing:
            journal.join(ctx, link.project)
        for old in existing:
            if (old.target == GIT) == (link.target == GIT):
                remove(ctx, old)
        ctx.db.insert("sync_links", link._asdict() | {"project": link.project or None})


def advance(ctx: Context, link: Link) -> None:
    with ctx.db.write():
        ctx.db.execute(
            "UPDATE sync_links SET journal = :journal, sent = :sent, received = :received"
            " WHERE coalesce(project, '') = :project AND target = :target",
            **link._asdict(),
        )


def remove(ctx: Context, link: Link) -> None:
    with ctx.db.write():
        sql = "DELETE FROM sync_links WHERE coalesce(project, '') = :project AND target = :target"
        ctx.db.execute(sql, project=link.project, target=link.target)


def token_for(ctx: Context, link: Link) -> str:
    """The link's own token, else one that another project uses for the same server."""
    by_project = _tokens(ctx).get(link.target, {})
    return by_project.get(link.project) or next(iter(by_project.values()), "")


def keep_token(ctx: Context, link: Link, token: str) -> None:
    """In a private file, not in the store, which gets backed up and exported. An empty token is removed."""
    tokens = _tokens(ctx)
    others = {project: kept for project, kept in tokens.pop(link.target, {}).items() if project != link.project}
    if by_project := others | ({link.project: token} if token else {}):
        tokens[link.target] = by_project
    if tokens or os.path.exists(_token_file(ctx)):
        replace_file(_token_file(ctx), json.dumps(tokens, indent=2).encode(), private=True)


def _token_file(ctx: Context) -> str:
    return os.path.join(ctx.settings.home, "server-tokens.json")


def _tokens(ctx: Context) -> dict[str, dict[str, str]]:
    try:
        return {url: dict(tokens) for url, tokens in json.loads(read_text(_token_file(ctx)).text).items()}
    except FileNotFoundError:
        return {}
    except (ValueError, TypeError, AttributeError):
        raise SettingsError(f"{_token_file(ctx)} is damaged. Delete it, then give the token again.") from None
