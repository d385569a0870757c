"""What the commands about habits share: their common arguments, and the table of records."""

import os
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import TypeVar

import click

from hardwon.cli import output
from hardwon.model import clock, keys, limits
from hardwon.model.errors import HardwonError
from hardwon.model.records import Json
from hardwon.store import lessons, projects
from hardwon.store.context import Context
from hardwon.store.opening import Store, load_settings

Function = TypeVar("Function", bound=Callable[..., object])
Completer = Callable[[click.Context, click.Parameter, str], list[str]]


def _completing(candidates: Callable[[Context], list[str]]) -> Completer:
    """Pressing Tab never creates a store, waits for a server or prints an error."""

    def complete(_: click.Context, __: click.Parameter, typed: str) -> list[str]:
        try:
            settings = load_settings()
            if not os.path.isfile(settings.database):
                return []
            with closing(Store(settings)) as store, store.connection() as db:
                return [name for name in candidates(Context(db, settings)) if name.startswith(typed)]
        except HardwonError:
            return []

    return complete


complete_key = _completing(lambda ctx: [habit.key for habit in lessons.select(ctx, None, kinds=["habit"])])
complete_project = _completing(lambda ctx: sorted(filter(None, projects.labels(ctx).values())))

pattern_argument = click.argument("pattern", shell_complete=complete_key)
category_option = click.option(
    "--category", "--cat", default="", metavar="NAME", help=f"Such as {', '.join(keys.CATEGORIES.values())}."
)


def project_option(help: str) -> Callable[[Function], Function]:
    return click.option("--project", "-p", default="", metavar="NAME", shell_complete=complete_project, help=help)


def limit_option(default: int) -> Callable[[Function], Function]:
    size = click.IntRange(0, limits.RESULTS)
    return click.option("--limit", "-n", type=size, default=default, show_default=True, help="At most this many.")


def days_option(default: int) -> Callable[[Function], Function]:
    return click.option("--days", type=click.IntRange(0), default=default, show_default=True, help="How far back.")


def print_records(found: Sequence[Json], empty: str) -> None:
    rows = ((r["confidence"], level_of(r), r["pattern"], reach_of(r), r["explain"]) for r in found)
    output.table(("COUNT", "LEVEL", "PATTERN", "APPLIES IN", "WHY"), rows, empty=empty)


def level_of(record: Json) -> str:
    if record["state"] != "active":
        return str(record["state"])
    return f"{record['level']} (burst)" if record["burst"] else str(record["level"])


def reach_of(record: Json) -> str:
    return "all projects" if not record["project"] or record["level"] == "universal" else ", ".join(record["projects"])


def fix_figures(fixes: Json) -> str:
    """One line, or none before any fix has been mined."""
    uses = ", ".join(f"{use} {fixes[use]:,}" for use in ("shown", "followed", "helped", "refuted", "recurred"))
    return f"{fixes['active']:,} of {fixes['fixes']:,} in use; {uses}" if fixes["fixes"] else ""


def local_time(iso: str) -> str:
    """`2026-03-02 10:15`, in the reader's zone."""
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(clock.parse(iso) // clock.SECOND))
