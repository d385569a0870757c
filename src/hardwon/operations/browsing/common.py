"""What the operations of several pages share."""

import os
from typing import Annotated

from hardwon.model.errors import NotFound, Refused
from hardwon.model.lessons import Lesson
from hardwon.model.records import GLOBAL
from hardwon.operations.arguments import Arg
from hardwon.operations.declare import Name, operation
from hardwon.operations.oversight import find_project
from hardwon.store import lessons, places, projects
from hardwon.store.context import Context

PageNumber = Annotated[int, Arg(least=1)]

ROWS = 25
_TEXT_PART_CHARS = 20_000
_CHANGED = (
    "Not done: this was changed elsewhere after you opened the page. "
    "Look at it as it is now, and repeat your change if you still want it."
)


@operation
def choose_project(ctx: Context, project: Name = "") -> str:
    """The id of the named project, else of the current one if the store knows it, else `*`."""
    if project and project != projects.EVERY:
        return str(find_project(ctx, project)["id"])
    return project or (ctx.place and projects.find(ctx, ctx.place)) or projects.EVERY


def project_names(ctx: Context) -> dict[str, str]:
    """By id. Projects of one name are told apart by their remotes or folders."""
    return {project: name for project, name in projects.names(ctx).items() if project != GLOBAL}


def inside(ctx: Context, project: str) -> Context:
    """As if started in that project's folder; with no place if this machine has none."""
    if project in (GLOBAL, projects.EVERY):
        return ctx._replace(place=None)
    if ctx.place and projects.find(ctx, ctx.place) == project:
        return ctx
    folders = filter(os.path.isdir, projects.keys_of(ctx, project, "folder:"))
    found = (places.detect(folder, ctx.settings.user_home) for folder in folders)
    return ctx._replace(place=next((place for place in found if place and projects.find(ctx, place) == project), None))


def parts_of(text: str) -> list[str]:
    """A long text in parts that are quick to render, cut between paragraphs where it has any."""
    parts = []
    while len(text) > _TEXT_PART_CHARS:
        cut = text.rfind("\n\n", _TEXT_PART_CHARS // 2, _TEXT_PART_CHARS)
        cut = _TEXT_PART_CHARS if cut < 0 else cut
        parts.append(text[:cut])
        text = text[cut:]
    return [*parts, text]


def require_version(opened_on: str, current: str, message: str) -> None:
    """Refuse a form that was opened on another version of its record. One that names no version is accepted.

    Call it inside the write that makes the change.
    """
    if opened_on and opened_on != current:
        raise Refused(message)


def require_lesson(ctx: Context, reference: str, version: str = "") -> Lesson:
    """Return a lesson, provided that it has not changed since the `version` that a form was opened on."""
    if not (lesson := lessons.named(ctx, reference)):
        raise missing("lesson", reference)
    require_version(version, lesson.version, _CHANGED)
    return lesson


def missing(what: str, record_id: str) -> NotFound:
    return NotFound(f"No {what} has the id {record_id!r}. It may have been forgotten, or have expired.")
