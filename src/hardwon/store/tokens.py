"""Bearer tokens for the HTTP server. Only their digests are stored."""

import json
import secrets
from collections.abc import Sequence
from hashlib import sha256
from typing import Final, NamedTuple

from hardwon.model import clock, limits
from hardwon.model.errors import NotFound, Refused
from hardwon.model.ids import new_id
from hardwon.store import gate
from hardwon.store.context import Context
from hardwon.store.database import Database, Row, to_json

_PREFIX = "hwt_"
_COLUMNS: Final = "id, name, read_only, projects, created, revoked"


class Token(NamedTuple):
    id: str
    name: str
    """The author of all that is written with it. One person may hold several tokens."""
    read_only: bool
    projects: tuple[str, ...] | None
    """The only projects that it opens; None for all."""
    created: int
    revoked: int = 0

    def admit(self, ctx: Context, *, writes: bool) -> Context:
        """The Context of a call made with this token."""
        if writes and self.read_only:
            raise Refused(f"The token of {self.name} is read-only, and this call writes.")
        return ctx._replace(author=self.name, allowed=self.projects)


def create(ctx: Context, name: str, *, read_only: bool, projects: Sequence[str] | None) -> tuple[Token, str]:
    """Returns the secret too, which cannot be had again."""
    secret = _PREFIX + secrets.token_hex(32)
    limited_to = None if projects is None else tuple(sorted(set(projects)))
    token = Token(new_id(), gate.clean(name, limits.NAME), read_only, limited_to, clock.now())
    with ctx.db.write():
        ctx.db.insert("tokens", token._asdict() | {"projects": to_json(limited_to), "digest": _digest(secret)})
    return token, secret


def every(ctx: Context) -> list[Token]:
    return [_from_row(row) for row in ctx.db.all(f"SELECT {_COLUMNS} FROM tokens ORDER BY created, id")]


def revoke(ctx: Context, reference: str) -> list[Token]:
    """The token with this id, or all with this name."""
    with ctx.db.write():
        ctx.db.execute(
            "UPDATE tokens SET revoked = :now WHERE revoked = 0 AND (id = :reference OR name = :reference)",
            now=clock.now(),
            reference=reference,
        )
        if revoked := [token for token in every(ctx) if reference in (token.id, token.name)]:
            return revoked
    raise NotFound(f"No token has the name or id {reference!r}. `hardwon token list` shows them.")


def find(db: Database, secret: str) -> Token | None:
    """The valid token that this secret belongs to."""
    row = db.one(f"SELECT {_COLUMNS} FROM tokens WHERE digest = :digest AND revoked = 0", digest=_digest(secret))
    return _from_row(row) if row else None


def ever_created(db: Database) -> bool:
    return db.one("SELECT 1 FROM tokens LIMIT 1") is not None


def add_stand_in(db: Database) -> None:
    """Add a revoked token in place of any that were lost, so that the store is never served without one."""
    token = Token(new_id(), "lost in a repair", True, None, clock.now(), revoked=clock.now())
    db.insert("tokens", token._asdict() | {"projects": to_json(None), "digest": ""})


def _digest(secret: str) -> str:
    # 256 random bits cannot be guessed, so a slow hash would add nothing.
    return sha256(secret.encode()).hexdigest()


def _from_row(row: Row) -> Token:
    projects = json.loads(row[3])
    return Token(*row)._replace(read_only=bool(row[2]), projects=None if projects is None else tuple(projects))
