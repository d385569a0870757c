"""Where work stood on each branch of a project, for a person."""

from hardwon.handoff import notes, wording
from hardwon.handoff import recap as recaps
from hardwon.loops.summary import open_todos
from hardwon.model import clock
from hardwon.model.errors import InvalidInput, NotFound
from hardwon.model.records import Json
from hardwon.operations.declare import Name, operation
from hardwon.store import branch_spans, projects
from hardwon.store.context import Context


@operation
def recap(ctx: Context, branch: Name = "", project: Name = "", everything: bool = False) -> list[Json]:
    """The last work on each branch, newest first. Finished branches are left out unless named or `everything`."""
    project_id = projects.for_read(ctx, project)
    if not project_id:
        raise InvalidInput("A recap is of one project. Run it inside one, or name one with --project.")
    if project and not projects.find_named(ctx, project):
        raise NotFound(f"No project is named {project!r}.")
    if project and project_id != projects.for_read(ctx):
        ctx = ctx._replace(place=None)  # this repository knows nothing of that project's branches
    found = []
    for name in [branch] if branch else branch_spans.branches_of(ctx, project_id):
        for span in branch_spans.latest(ctx, project_id, name, 1):
            if not (branch or everything) and notes.branch_status(ctx, span) in ("old", "deleted"):
                continue
            work = recaps.of(ctx, span, open_todos)
            standing = notes.branch_status(ctx, work.span)
            if branch or everything or standing in ("open", "default branch"):
                found.append(wording.as_data(work) | {"time": clock.iso(work.span.updated), "standing": standing})
    return found
