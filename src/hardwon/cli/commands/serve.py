import gc
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import click

from hardwon.cli import options
from hardwon.clients import registration
from hardwon.operations import catalog
from hardwon.operations.session import current_place
from hardwon.store.opening import load_settings


@click.command()
@click.option(
    "--transport",
    type=click.Choice(["stdio", "sse", "streamable-http"]),
    default="stdio",
    show_default=True,
    help="How clients connect.",
)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on, for HTTP.")
@options.number_option("--port", within=click.IntRange(0, 65535), default=3777, help="The port; 0 takes a free one.")
@options.tools_option("all")
@click.option(
    "--allow-host", "names", multiple=True, metavar="NAME", help="A name that clients reach it by. May be repeated."
)
@options.number_option(
    "--rate-limit",
    within=click.IntRange(0),
    default=12_000,
    help="Requests a minute for each token; 0 for no limit.",
)
@click.option(
    "--project",
    "folder",
    default="",
    metavar="FOLDER",
    help="The project, for stdio.  [default: the working folder's repository, else the client's first root]",
)
@click.option(
    "--plugin",
    default="",
    metavar="CLIENT",
    help="For hardwon's plugins: offer no tools if `init` has set up this agent too.",
)
def command(
    transport: str, host: str, port: int, tools: str, names: tuple[str, ...], rate_limit: int, folder: str, plugin: str
) -> None:
    """Run the MCP server, for your agent or for a team.

    After `hardwon init`, your coding agent runs this by itself. For a team, choose an HTTP transport: streamable-http
    answers at /mcp and sse at /sse. On any address but this machine's own, every request needs a token (see `hardwon
    token`).

    \b
    Example:
      hardwon serve --tools core
    """
    if folder and transport != "stdio":
        raise click.UsageError("--project is for stdio. Over HTTP, each call names its project.")
    with _loading():
        offered = catalog.load(tools)
        settings = load_settings()
        if plugin and registration.has_hooks(settings, current_place(settings), plugin):
            offered = catalog.Catalog({}, [], {})
        if transport == "stdio":
            from hardwon.server import stdio

            serve = partial(stdio.serve, settings, offered, folder)
        else:
            from hardwon.server import access, http

            serve = partial(http.serve, settings, offered, transport, access.Policy(host, names, rate_limit), port)
    serve()


@contextmanager
def _loading() -> Iterator[None]:
    """What imports create lives as long as the process, so looking for garbage in it only delays the handshake."""
    gc.disable()
    try:
        yield
        gc.freeze()
    finally:
        gc.enable()
