import click

from hardwon.cli import groups, output
from hardwon.cli.options import open_context
from hardwon.model.text import counted
from hardwon.operations import tokens


@click.group(cls=groups.Group)
def command() -> None:
    """Manage who may use your team server.

    Each person or machine gets a token. Once one has been created, this memory is never again served over HTTP without
    one.

    \b
    Example:
      hardwon token create alice
    """


@command.command()
@click.argument("name")
@click.option("--read-only", is_flag=True, help="It may read, but not write.")
@click.option("--project", "projects", multiple=True, help="Limit it to this project. May be repeated.")
@output.json_option
def create(name: str, read_only: bool, projects: tuple[str, ...], as_json: bool) -> None:
    """Print a new token.

    NAME is recorded as the author of all that is written with it.

    \b
    Example:
      hardwon token create ci --read-only --project shop
    """
    created = tokens.create_token(open_context(), name, read_only, list(projects))
    if as_json:
        output.print_json(created)
    else:
        output.say(created["token"], wrap=False)
        output.note("Keep this token safe: it cannot be shown again.")


@command.command("list")
@output.json_option
def list_(as_json: bool) -> None:
    """List the tokens, without their secrets.

    \b
    Example:
      hardwon token list
    """
    found = tokens.list_tokens(open_context())
    if as_json:
        output.print_json(found)
        return
    rows = [
        (
            token["id"],
            token["name"],
            "read-only" if token["read_only"] else "read-write",
            token["created"][:10],
            (token["revoked"] or "")[:10],
            token["projects"] or "all",
        )
        for token in found
    ]
    empty = "There are no tokens. `hardwon token create NAME` makes one."
    output.table(("ID", "NAME", "ACCESS", "CREATED", "REVOKED", "PROJECTS"), rows, empty=empty)


@command.command()
@click.argument("name")
@output.json_option
def revoke(name: str, as_json: bool) -> None:
    """Revoke all tokens of NAME, or one by its id.

    Every server on this memory refuses it from its next request on.

    \b
    Example:
      hardwon token revoke alice
    """
    revoked = tokens.revoke_token(open_context(), name)
    if as_json:
        output.print_json(revoked)
    else:
        output.say(f"Revoked {counted(len(revoked), 'token')} of {revoked[0]['name']}.")
