"""Work in progress: branches and loops."""

from hardwon.handoff import notes, recap, wording
from hardwon.loops import editing, lifecycle
from hardwon.loops.document import GUIDE
from hardwon.loops.summary import open_todos
from hardwon.model.records import Json
from hardwon.operations.browsing import answers
from hardwon.operations.browsing.common import PageNumber, inside, parts_of
from hardwon.operations.declare import Name, operation
from hardwon.store import branch_spans, listings, projects
from hardwon.store.context import Context
from hardwon.store.listings import Page, Window

_BRANCHES = 8
_LOOPS = 8


@operation
def find_loops(ctx: Context, project: Name = "", loops_page: PageNumber = 1) -> Page[Json]:
    """As `list_loops` gives them, the latest first."""
    loops = Window(loops_page, _LOOPS).of(lifecycle.existing(ctx, projects.only(ctx, project)))
    return loops.holding(list(lifecycle.described(ctx, loops.rows)))


@operation
def find_branches(ctx: Context, project: Name = "", page: PageNumber = 1) -> Page[Json]:
    """Where the last work on each stood, as `hardwon recap` tells it."""
    branches = listings.of_branches(ctx, projects.only(ctx, project), Window(page, _BRANCHES))
    found = []
    for project_id, branch in branches.rows:
        there = inside(ctx, project_id)
        for span in branch_spans.latest(there, project_id, branch, 1):
            work = recap.of(there, span, open_todos)
            whereabouts = {"project": project_id, "standing": notes.branch_status(there, work.span)}
            found.append(wording.as_data(work) | whereabouts | {"lines": wording.lines(work)})
    return branches.holding(found)


@operation
def read_brain(ctx: Context, session_id: Name, page: PageNumber = 1) -> Json:
    """A loop's standing, and its notes without the front matter and the instructions to the agent."""
    editor = editing.reading(ctx, session_id)
    notes = editor.document.body.partition("\n")[2].replace(f"# {GUIDE}\n{editor.document.section(GUIDE)}", "", 1)
    return {
        "session_id": session_id,
        "trace": editor.trace,
        "status": editor.state.status,
        "step": editor.state.current_step,
        "blockers": editor.document.open_blockers(),
        "version": answers.version_of(editor),
        "notes": Window(page, 1).of(parts_of(notes)),
    }
