"""The first page: the instructions, the next briefing, the errors that come back, and what waits for the person.

Each figure is taken from the operation of the page that it links to, so the two cannot disagree.
"""

from hardwon.loops import lifecycle, storage
from hardwon.model import clock
from hardwon.model.records import Json
from hardwon.operations.browsing import errors, instructions, review
from hardwon.operations.browsing.common import inside
from hardwon.operations.browsing.figures import Days
from hardwon.operations.declare import Name, operation
from hardwon.operations.next_briefing import next_briefing
from hardwon.operations.status import capture_report
from hardwon.store import listings, projects, traces, trends
from hardwon.store.context import Context
from hardwon.store.listings import Window

_COUNT = Window(1, 0)
_SILENT_AFTER = 7 * clock.DAY


@operation
def overview(ctx: Context, project: Name = projects.EVERY, days: Days = "all") -> Json:
    """What the first page shows. `days` limits the records of instructions and the failures."""
    scope = projects.only(ctx, project)
    active = trends.activity(ctx, scope)
    queues, _ = review.read_queues(ctx, projects.anywhere(ctx, project), _COUNT)
    loops = {loop.session_id: storage.read_quietly(ctx, loop) for loop in lifecycle.existing(ctx, scope)}
    return {
        "empty": not active and not listings.of_lessons(ctx, projects.anywhere(ctx, project), _COUNT).total,
        "active": active,
        "conversations": listings.of_traces(ctx, scope, _COUNT, kind="conversation").total,
        **instructions.find_instructions(ctx, project, days, with_sources=False),
        **errors.find_errors(ctx, project, days),
        "waiting": {name: queue.total for name, queue in queues.items()},
        "outdated": review.outdated_files(ctx, project),
        "blocked": {
            name: notes.open_blockers() for name, notes in loops.items() if notes and notes.status == "BLOCKED"
        },
        "capture": _capture(ctx),
    }


@operation
def read_briefing(ctx: Context, project: Name = projects.EVERY, subagent: bool = False) -> Json:
    """What the next conversation in a `project` will be told. For all projects, that is the one last worked in."""
    if project == projects.EVERY:
        project = next((trace.project for trace in traces.latest(ctx, None, 1) if trace.project), project)
    ctx = inside(ctx, project)
    folder = ctx.place.folder if ctx.place else ""
    return next_briefing(ctx, project, folder, "", subagent=subagent, whole=False) | {"project": project}


def warm_up(ctx: Context) -> None:
    """Make the first page once and drop it, so that its visitor waits for no module to load and no cache to fill."""
    read_briefing(ctx)
    overview(ctx)


def _capture(ctx: Context) -> Json:
    """Return the report of `status`, with a word on the `health` of each client."""
    report = capture_report(ctx.settings)
    troubled = {trouble["client"] for trouble in report["trouble"]}
    health = {
        client: "had errors"
        if client in troubled
        else "silent"
        if clock.parse(heard) < clock.now() - _SILENT_AFTER
        else "working"
        for client, heard in report["last_event"].items()
    }
    return report | {"health": health}
