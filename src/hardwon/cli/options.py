"""What commands take in: shared arguments and options, their shell completion, and the open store."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import TypeVar

import click

from hardwon import kinds
from hardwon.cli import output
from hardwon.kinds import habit_keys
from hardwon.learn.instructions import presence
from hardwon.model import clock, limits
from hardwon.model.errors import HardwonError, InvalidInput
from hardwon.operations.session import local_context
from hardwon.store import lessons, notices, projects
from hardwon.store.context import Context
from hardwon.store.opening import connect, load_settings

Function = TypeVar("Function", bound=Callable[..., object])
Completer = Callable[[click.Context, click.Parameter, str], list[str]]


def _completing(candidates: Callable[[Context], list[str]]) -> Completer:
    """Make a shell completer that never creates a store, waits for a server or prints an error."""

    def complete(_: click.Context, __: click.Parameter, typed: str) -> list[str]:
        try:
            settings = load_settings()
            if not os.path.isfile(settings.database):
                return []
            with closing(connect(settings)) as db:
                return [name for name in candidates(Context(db, settings)) if name.startswith(typed)]
        except HardwonError:
            return []

    return complete


complete_key = _completing(lambda ctx: [habit.key for habit in lessons.select(ctx, None, kinds=[kinds.HABIT.name])])
complete_project = _completing(lambda ctx: sorted(filter(None, projects.labels(ctx).values())))

pattern_argument = click.argument("pattern", shell_complete=complete_key)
category_option = click.option(
    "--category", "--cat", default="", metavar="NAME", help=f"Such as {', '.join(habit_keys.CATEGORIES.values())}."
)


def project_option(help: str) -> Callable[[Function], Function]:
    return click.option("--project", "-p", default="", metavar="NAME", shell_complete=complete_project, help=help)


rules_project_option = project_option("Another project than the current one; * for all.")


def tools_option(default: str) -> Callable[[Function], Function]:
    help = "all, core, memory, loop or instinct; a comma joins several."
    return click.option("--tools", default=default, show_default=True, callback=_known_tools, help=help)


def _known_tools(_: click.Context, __: click.Parameter, tools: str) -> str:
    from hardwon.operations import catalog

    try:
        catalog.parse_groups(tools)
    except InvalidInput as error:
        raise click.BadParameter(str(error), param_hint="--tools") from error
    return tools


def limit_option(default: int) -> Callable[[Function], Function]:
    size = click.IntRange(0, limits.RESULTS)
    return click.option("--limit", "-n", type=size, default=default, show_default=True, help="At most this many.")


def days_option(default: int) -> Callable[[Function], Function]:
    return click.option("--days", type=click.IntRange(0), default=default, show_default=True, help="How far back.")


def open_context() -> Context:
    """Open the store in the current project, acting for whoever runs the command. It closes when that ends."""
    return click.get_current_context().with_resource(_acting())


@contextmanager
def _acting() -> Iterator[Context]:
    """The person is told at once of what their command brought about. Of an agent's, the next hook tells them."""
    with local_context(load_settings(), "user") as ctx:
        if presence.is_run_by_agent(ctx, sys.argv[1:], os.environ, on_terminal=sys.stdout.isatty()):
            yield ctx._replace(origin="agent")
            return
        started = clock.now()
        yield ctx
        for text in notices.take_since(ctx, started):
            output.note(text)
