"""Whom each project shares with, and the tokens for its servers. Nothing is shared until a person adds a link."""

import json
import os

from hardwon.exchange.sync import journal
from hardwon.model.errors import SettingsError
from hardwon.model.files import read_text, replace_file
from hardwon.store import sync
from hardwon.store.context import Context
from hardwon.store.sync import Link

GIT = "git"


def add(ctx: Context, link: Link) -> None:
    """Add a link, in place of the project's earlier one of the same sort: it has one server at most."""
    with ctx.db.write():
        existing = [old for old in sync.every_link(ctx) if old.project == link.project]
        if not existing:
            journal.join(ctx, link.project)
        for old in existing:
            if (old.target == GIT) == (link.target == GIT):
                sync.remove_link(ctx, old)
        sync.add_link(ctx, link)


def token_for(ctx: Context, link: Link) -> str:
    """Return the link's own token, else one that another project uses for the same server."""
    by_project = _tokens(ctx).get(link.target, {})
    return by_project.get(link.project) or next(iter(by_project.values()), "")


def keep_token(ctx: Context, link: Link, token: str) -> None:
    """Save a token in a private file, since the store gets backed up and exported. An empty token is removed."""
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
