"""Which projects a list covers: this one, unless --project or --all says otherwise."""

from typing import NamedTuple

import click

from hardwon.cli import options, output
from hardwon.cli.options import Function
from hardwon.model.records import GLOBAL
from hardwon.model.text import counted
from hardwon.store import projects
from hardwon.store.context import Context
from hardwon.store.projects import EVERY

_MOST_NAMED = 12


class Scope(NamedTuple):
    project: str
    """As operations take it. "" leaves the choice to the operation."""
    name: str = ""
    """The one project that is covered, or "" if all are."""
    hides_others: bool = False

    def nothing(self, sentence: str, advice: str = "") -> str:
        """Word an empty result. `sentence` has no full stop, so that the project can be added."""
        parts = f"{sentence} in {self.name}." if self.name else f"{sentence}.", advice
        return " ".join(filter(None, (*parts, "`--all` covers every project." * self.hides_others)))

    def note_rest(self, number: int, noun: str) -> None:
        if number > 0:
            output.note(f"Other projects have {counted(number, f'more {noun}')}. `--all` includes them.")

    def narrowed(self, ctx: Context) -> Context:
        """Return a context that reads only these projects, for an operation that takes no project."""
        project = projects.for_read(ctx, self.project or EVERY)
        return ctx if project is None else ctx._replace(allowed=(project,))


def scope_options(function: Function, all_help: str = "Cover every project, and not only this one.") -> Function:
    """Add --project and --all, which the command gets as `project` and `every` and passes to `chosen`."""
    function = click.option("--all", "-a", "every", is_flag=True, help=all_help)(function)
    return options.project_option("Cover this project instead of the one that you are in.")(function)


def chosen(ctx: Context, project: str, every: bool, as_json: bool = False) -> Scope:
    """Outside any project, a list covers them all. JSON covers what the matching tool does, unless told otherwise."""
    project = project.strip()
    if project == EVERY or (every and not project):
        return Scope(EVERY)
    if project:
        return Scope(project, _named(ctx, project))
    if as_json or not ctx.place:
        return Scope("")
    names, here = projects.names(ctx), projects.find(ctx, ctx.place)
    return Scope(ctx.place.name, names[here] if here else ctx.place.name, bool(names.keys() - {here, GLOBAL}))


def _named(ctx: Context, project: str) -> str:
    """An unknown project is no error: scripts ask about a new one before anything is stored for it."""
    names = projects.names(ctx)
    if found := projects.find_named(ctx, project):
        return names[found]
    if ctx.place and project == ctx.place.name:
        return project
    known = sorted(filter(None, names.values()))
    listed = ", ".join(known[:_MOST_NAMED]) + (" and others" if known[_MOST_NAMED:] else "")
    output.note(f"No project is named {project!r}." + (f" The projects are {listed}." if known else ""))
    return project
