"""Lessons from the commands that a person refused: one with a working substitute, or one refused again and again."""

from typing import NamedTuple

from hardwon.continuity import substitutes, wishes
from hardwon.learn import commands
from hardwon.learn.risk import risk
from hardwon.model.ids import derived_id
from hardwon.model.lessons import Entry, Identity
from hardwon.model.records import Json, Step, Trace
from hardwon.model.text import one_line
from hardwon.store import ledger, lessons, traces
from hardwon.store.context import Context

_CONVERSATIONS = 2
_REJECTIONS_LOOKED_AT = 10
_STEPS_TO_SUBSTITUTE = 4
_REASON_CHARS = 200


class Refusal(NamedTuple):
    step: str
    trace: str
    time: int
    words: str


def learn(ctx: Context, trace: Trace) -> None:
    """Safe to repeat. A rejection is recorded after the steps that followed it, so order is by time."""
    newest_first = traces.steps_where(
        ctx,
        "trace = :trace AND outcome = 'rejected' AND kind = 'command' ORDER BY time DESC LIMIT :limit",
        trace=trace.id,
        limit=_REJECTIONS_LOOKED_AT,
    )
    for rejected in reversed(newest_first):
        sequel = _sequel(ctx, rejected)
        # Refusing with no words stops the turn, and then the next prompt is the answer.
        words = rejected.output or next((step.action for step in sequel[:1] if step.kind == "prompt"), "")
        refusal = Refusal(rejected.id, trace.id, rejected.time, words.strip())
        working = (step.action for step in sequel if step.kind == "command" and _worked(step))
        if swap := next(filter(None, (substitutes.swap(rejected.action, words, line) for line in working)), None):
            _note_substitute(ctx, trace.project, refusal, swap)
        elif command := substitutes.sole_work(rejected.action):
            stands = not wishes.is_of_the_moment(words) and not _ran_later(ctx, rejected, command)
            _note_refusal(ctx, trace.project, refusal, command, stands)


def _sequel(ctx: Context, rejected: Step) -> list[Step]:
    return traces.steps_where(
        ctx,
        "trace = :trace AND time >= :time AND (time > :time OR number > :number) AND agent IN ('', :agent)"
        " AND kind IN ('prompt', 'command') AND outcome <> 'rejected' ORDER BY time, number LIMIT :limit",
        trace=rejected.trace,
        time=rejected.time,
        number=rejected.number,
        agent=rejected.agent,
        limit=_STEPS_TO_SUBSTITUTE,
    )


def _worked(step: Step) -> bool:
    """Behind a pipe it is enough that no failure showed."""
    return step.outcome == "passed" or (step.outcome == "unknown" and step.exit_code == 0)


def _ran_later(ctx: Context, rejected: Step, command: str) -> bool:
    """Then the person meant "not yet"."""
    lines = ctx.db.column(
        "SELECT action FROM steps WHERE trace = :trace AND time > :time AND kind = 'command' AND outcome <> 'rejected'",
        trace=rejected.trace,
        time=rejected.time,
    )
    calls = (call for line in lines if all(word in line for word in command.split()) for call in commands.work_in(line))
    return command in map(substitutes.plainly, calls)


def _note_substitute(ctx: Context, project: str, refusal: Refusal, swap: substitutes.Swap) -> None:
    text = f"Run `{swap.substitute}`, not `{swap.refused}`, which the user refused"
    entries = [_observation(project, refusal, swap.refused, {"text": text, "instead": swap.substitute})]
    if danger := risk(swap.substitute):
        entries.append(Entry("held", project, note=f"it {danger}", id=derived_id("held"), time=refusal.time))
    ledger.record(ctx, Identity("veto", swap.refused, project), *entries)
    _retire(ctx, project, swap.substitute, refusal, "the user has since asked for this very command")


def _note_refusal(ctx: Context, project: str, refusal: Refusal, command: str, stands: bool) -> None:
    if stands:
        row = {"step": refusal.step, "project": project, "command": command, "words": refusal.words}
        ctx.db.insert("refusals", row, replace_on="step")
    elif not ctx.db.execute("DELETE FROM refusals WHERE step = :step", step=refusal.step):
        return
    rows = ctx.db.all(
        "SELECT step, trace, time, words FROM refusals JOIN steps ON steps.id = step"
        " WHERE project = :project AND command = :command ORDER BY time",
        project=project,
        command=command,
    )
    refusals = [Refusal(*row) for row in rows]
    identity = Identity("veto", command, project)
    known = lessons.find(ctx, identity)
    if known and "instead" in known.detail:
        return
    # A conversation that is forked under a new id repeats its steps, with their times.
    if min(len({each.trace for each in refusals}), len({each.time for each in refusals})) >= _CONVERSATIONS:
        content = {"text": f"Do not run `{command}` unless asked: the user has refused it more than once"}
        ledger.record(ctx, identity, *(_observation(project, each, command, content) for each in refusals))
    elif not stands:
        _retire(ctx, project, command, refusal, "the user let it run after all")


def _observation(project: str, refusal: Refusal, command: str, content: Json) -> Entry:
    content = content | {"trigger": f"command:{command}", "audience": "me"}
    if refusal.words:
        content["reason"] = one_line(refusal.words, _REASON_CHARS)
    entry_id = derived_id("refused", refusal.step, *content.values())
    return Entry("observed", project, 0, refusal.trace, refusal.step, content=content, id=entry_id, time=refusal.time)


def _retire(ctx: Context, project: str, command: str, cause: Refusal, note: str) -> None:
    if veto := lessons.find(ctx, Identity("veto", command, project)):
        entry_id = derived_id("withdrawn", cause.step)
        ledger.append(ctx, veto, Entry("retired", project, note=note, id=entry_id, time=cause.time + 1))
