"""Administering the tokens of a team server. No MCP client can call these."""

from hardwon.model import clock
from hardwon.model.errors import InvalidInput
from hardwon.model.records import Json
from hardwon.operations.declare import Name, operation
from hardwon.store import projects, tokens
from hardwon.store.context import Context
from hardwon.store.tokens import Token


@operation
def create_token(ctx: Context, name: Name, read_only: bool = False, limited_to: list[str] | None = None) -> Json:
    if any(project.strip() in ("", projects.EVERY) for project in limited_to or ()):
        raise InvalidInput("Each project of a token needs a name. For a token that opens all projects, name none.")
    with ctx.db.write():
        opened = [projects.for_write(ctx, project) for project in limited_to or ()]
        token, secret = tokens.create(ctx, name.strip(), read_only=read_only, projects=opened or None)
    return _described(ctx, [token])[0] | {"token": secret}


@operation
def list_tokens(ctx: Context) -> list[Json]:
    return _described(ctx, tokens.every(ctx))


@operation
def revoke_token(ctx: Context, name: Name) -> list[Json]:
    return _described(ctx, tokens.revoke(ctx, name.strip()))


def _described(ctx: Context, found: list[Token]) -> list[Json]:
    labels = projects.labels(ctx)
    return [
        token._asdict()
        | {
            "projects": token.projects and [labels.get(project, project) for project in token.projects],
            "created": clock.iso(token.created),
            "revoked": clock.iso(token.revoked) if token.revoked else None,
        }
        for token in found
    ]
