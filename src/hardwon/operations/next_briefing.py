"""What the next conversation will be told, for a person to read."""

from hardwon.delivery import briefing, budget
from hardwon.model import clock
from hardwon.model.events import Event
from hardwon.model.records import GLOBAL, Json, Trace
from hardwon.store import projects, traces
from hardwon.store.context import Context

_RECENT_TRACES = 20


def next_briefing(ctx: Context, name: str, folder: str, client: str, *, subagent: bool, whole: bool) -> Json:
    """Return what a start in `folder` would say to the `agent` and the `person`. Nothing is recorded as shown.

    Without a `client`, it is the one that the project's last conversation was in.
    """
    project = projects.for_read(ctx, name) or GLOBAL
    if name and project != projects.for_read(ctx):
        ctx, folder = ctx._replace(place=None), ""  # this repository knows nothing of that project
    client = client or next((one.client for one in traces.latest(ctx, (project,), _RECENT_TRACES) if one.client), "")
    now, root = clock.now(), ctx.place.folder if ctx.place else ""
    trace = Trace("", "conversation", project, "", now, client=client, folder=root)
    event = Event("subagent_start" if subagent else "start", client, time=now, folder=folder, place=ctx.place)
    said = briefing.for_conversation(ctx, trace, event, whole=whole)
    return {"agent": budget.layout(said, "agent"), "person": budget.layout(said, "person")}
