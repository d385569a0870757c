"""Work in progress: branches and loops."""

from hardwon.handoff import notes, recap, wording
from hardwon.loops import editing, lifecycle, storage
from hardwon.loops.document import ACTIVE, GUIDE, HISTORY, OBJECTIVE, OUTCOME, PLAN, STARTED, Document
from hardwon.loops.markup import unescape
from hardwon.loops.plan import items_of
from hardwon.loops.summary import open_todos
from hardwon.model.records import Json, Trace
from hardwon.operations.browsing import answers
from hardwon.operations.browsing.common import ROWS, PageNumber, inside, parts_of
from hardwon.operations.declare import Name, operation
from hardwon.store import branch_spans, gate, listings, projects, traces
from hardwon.store.context import Context
from hardwon.store.listings import Page, Window
from hardwon.store.loops import Loop

_BRANCHES = 8
_LOOPS = 8


@operation
def find_loops(ctx: Context, project: Name = "", loops_page: PageNumber = 1) -> Page[Json]:
    """As `list_loops` gives them: those that wait for the person first, then the latest."""

    def waits(loop: Loop) -> bool:
        document = storage.read_quietly(ctx, loop)
        return not document or document.status == "BLOCKED"

    every = sorted(lifecycle.existing(ctx, projects.only(ctx, project)), key=waits, reverse=True)
    loops = Window(loops_page, _LOOPS).of(every)
    owners = {trace.id: trace for trace in traces.many(ctx, [loop.trace for loop in loops.rows])}
    found = lifecycle.described(ctx, loops.rows)
    return loops.holding([one | {"status": _status(one["status"], owners[one["tid"]])} for one in found])


@operation
def find_branches(ctx: Context, project: Name = "", page: PageNumber = 1) -> Page[Json]:
    """Where the last work on each stood. `handoff` is the text that an agent is given."""
    branches = listings.of_branches(ctx, projects.only(ctx, project), Window(page, _BRANCHES))
    found = []
    for project_id, branch in branches.rows:
        there = inside(ctx, project_id)
        for span in branch_spans.latest(there, project_id, branch, 1):
            work = recap.of(there, span, open_todos)
            standing = notes.branch_status(there, work.span)
            handoff = gate.strict(wording.text(work))
            found.append({"span": work.span, "client": work.client, "standing": standing, "handoff": handoff})
    return branches.holding(found)


@operation
def read_brain(ctx: Context, session_id: Name, page: PageNumber = 1, notes_page: PageNumber = 1) -> Json:
    """A loop's standing, its entries with the latest first, and what else a person wrote into its file."""
    editor = editing.reading(ctx, session_id)
    document = editor.document
    return {
        "session_id": session_id,
        "trace": editor.trace,
        "status": _status(editor.state.status, editor.trace),
        "step": editor.state.current_step,
        "blockers": document.open_blockers(),
        "version": answers.version_of(editor),
        "objective": document.objective,
        "plan": items_of(document),
        "outcome": unescape(document.section(OUTCOME)),
        "entries": Window(page, ROWS).of(document.entries()[::-1]),
        "notes": Window(notes_page, 1).of(parts_of(_written_by_hand(document))),
    }


def _status(in_file: str, trace: Trace) -> str:
    """A loop's file knows no partial ending, and calls it completed."""
    return "PARTIAL" if in_file == "COMPLETED" and trace.outcome == "partial" else in_file


def _written_by_hand(document: Document) -> str:
    """Return the Markdown that is neither an entry nor one of a loop's own sections."""
    between = [block.markdown for block in document.blocks() if not block.entry and block.markdown.strip() != STARTED]
    own = (OBJECTIVE, GUIDE, ACTIVE, HISTORY, PLAN, OUTCOME)
    for heading in own:
        document = document.with_section(heading, "")
    headings = {f"# {heading}" for heading in own}
    rest = (line for line in document.body.splitlines()[1:] if line.rstrip() not in headings)
    return "\n\n".join([*between, "\n".join(rest)]).strip()
