"""What commands take in: shared arguments and options, their shell completion, and the open store."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import TypeVar

import click

from hardwon import kinds
from hardwon.cli import output
from hardwon.kinds import habit_keys
from hardwon.learn.instructions import presence
from hardwon.model import clock, limits
from hardwon.model.errors import HardwonError, InvalidInput
from hardwon.operations.session import local_context
from hardwon.store import lessons, notices, projects, running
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
complete_lesson = _completing(
    lambda ctx: [one.key if kinds.of(one).is_named_by_key else one.id for one in lessons.select(ctx, None)]
)
complete_project = _completing(lambda ctx: sorted(filter(None, projects.names(ctx).values())))

lesson_argument = click.argument("lesson", shell_complete=complete_lesson)
pattern_argument = click.argument("pattern", shell_complete=complete_key)
category_option = click.option(
    "--category",
    "--cat",
    default="",
    metavar="NAME",
    help=f"The category, such as {', '.join(habit_keys.CATEGORIES.values())}.",
)


def project_option(help: str) -> Callable[[Function], Function]:
    return click.option("--project", "-p", default="", metavar="NAME", shell_complete=complete_project, help=help)


rules_project_option = project_option("Use this project instead of the one that you are in; '*' for all.")


def tools_option(default: str) -> Callable[[Function], Function]:
    help = "Which tools agents are offered: all, core, memory, loop or instinct. Join several with commas."
    return click.option("--tools", metavar="SETS", default=default, show_default=True, callback=_known_tools, help=help)


def _known_tools(_: click.Context, __: click.Parameter, tools: str) -> str:
    from hardwon.operations import catalog

    try:
        catalog.parse_groups(tools)
    except InvalidInput as error:
        raise click.BadParameter(str(error), param_hint="--tools") from error
    return tools


def limit_option(default: int) -> Callable[[Function], Function]:
    size = click.IntRange(0, limits.RESULTS)
    return number_option("--limit", "-n", within=size, default=default, help="Show at most this many.")


def days_option(default: int) -> Callable[[Function], Function]:
    return number_option("--days", within=click.IntRange(0), default=default, help="Look back this many days.")


class _Number(click.Option):
    """Its help gives the default. The range is only noise there, and an error names it."""

    def get_help_extra(self, ctx: click.Context) -> "click.types.OptionHelpExtra":
        return {"default": str(self.default)}


def number_option(
    *names: str, within: click.IntRange | click.FloatRange, default: float, help: str
) -> Callable[[Function], Function]:
    return click.option(*names, cls=_Number, type=within, default=default, metavar="N", help=help)


def open_context() -> Context:
    """Open the store in the current project, acting for whoever runs the command. It closes when that ends."""
    return click.get_current_context().with_resource(_acting())


def is_run_by_agent(running_lines: list[str]) -> bool:
    return presence.is_run_by_agent(running_lines, sys.argv[1:], os.environ, on_terminal=sys.stdout.isatty())


@contextmanager
def _acting() -> Iterator[Context]:
    """The person is told at once of what their command brought about. Of an agent's, the next hook tells them."""
    with ExitStack() as stack:
        # Opening is slow only once, when it upgrades an older store or has much to catch up on.
        with output.progress("Bringing the memory up to date", after=output.PATIENCE):
            ctx = stack.enter_context(local_context(load_settings(), "user"))
        ctx = ctx._replace(names_projects=not click.get_current_context().params.get("as_json"))
        if is_run_by_agent(running.commands(ctx)):
            yield ctx._replace(origin="agent")
            return
        started = clock.now()
        yield ctx
        for text in notices.take_since(ctx, started):
            output.note(text)
