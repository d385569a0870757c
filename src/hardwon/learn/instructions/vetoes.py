"""Lessons from the commands that a person refused: one with a working substitute, or one refused again and again."""

from itertools import pairwise
from typing import NamedTuple

from hardwon.model.ids import derived_id
from hardwon.model.lessons import Entry, Identity
from hardwon.model.records import Json, Step, Trace
from hardwon.model.text import one_line
from hardwon.parsing import commands, requests, rewrites
from hardwon.parsing.risk import risk
from hardwon.parsing.shell import Command, split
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
        if found := next(filter(None, (swap(rejected.action, words, line) for line in working)), None):
            _note_substitute(ctx, trace.project, refusal, found)
        elif command := sole_work(rejected.action):
            stands = not requests.is_of_the_moment(words) and not _ran_later(ctx, rejected, command)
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
    return command in map(plainly, calls)


def _note_substitute(ctx: Context, project: str, refusal: Refusal, swap: "Swap") -> None:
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


_MOST_COMMANDS, _LONGEST = 3, 200
_MESSAGES = ("-m", "-am", "--message")
_FORBIDS = ("don't", "dont", "do not", "never", "not", "no", "avoid", "too slow")
_DIRECTS = (*_FORBIDS, "use", "using", "instead", "prefer", "always", "only", "rather")
_REQUESTS = ("can you use", "could you use", "can we use", "could we use", "why not use", "instead")


class Swap(NamedTuple):
    refused: str
    substitute: str


def swap(refused_line: str, words: str, working_line: str) -> Swap | None:
    """`words` are what the person said on refusing, if anything."""
    is_request = requests.mentions(words, _REQUESTS)
    if requests.is_of_the_moment(words.replace("?", "") if is_request else words):
        return None
    before, after = _calls(refused_line), _calls(working_line)
    pairs = ((old, new) for old in before if old.text not in [call.text for call in after] for new in after)
    return next((_without_operands(old, new) for old, new in pairs if _stands_in(old, new, words)), None)


def sole_work(line: str) -> str:
    """The one command that a line is run for. Of a line with several, nobody knows which was refused."""
    work = [call for call in _calls(line) if commands.role(call) == "work"]
    return plainly(work[0]) if len(work) == 1 else ""


def plainly(command: Command) -> str:
    """Without what differs from one time to the next and is no reason to refuse it: verbosity, and a message."""
    command = rewrites.essence(command)
    followed = enumerate(pairwise(command.words))
    end = next((n for n, (option, value) in followed if option in _MESSAGES and value[0] in "'\""), None)
    return command._replace(words=command.words[:end]).text


def _calls(line: str) -> list[Command]:
    """Without the filters that follow a pipe. None of a script, which is of use only once."""
    parts = split(line)
    piped_into = {n + 1 for n, part in enumerate(parts) if part.joint == "|"}
    calls = [part for n, part in enumerate(parts) if n not in piped_into and commands.role(part) != "setting"]
    is_script = any(commands.is_inline(call) or len(call.text) > _LONGEST or "\n" in call.text for call in calls)
    return [] if is_script or len(calls) > _MOST_COMMANDS else calls


def _stands_in(old: Command, new: Command, words: str) -> bool:
    if commands.role(old) != commands.role(new):
        return False
    said = set(requests.words_of(words))
    # "podman" names `podman-compose`.
    is_named = any({word.lower(), word.lower().partition("-")[0]} & said for word in {*new.words} - {*old.words})
    same_purpose = commands.purpose(old) == commands.purpose(new) != ""
    if old.words[1:] == new.words[1:] != () and (same_purpose or is_named):
        return old.words[0] != new.words[0]
    directs = requests.mentions(words, _DIRECTS) or len(said) <= 2 or bool(rewrites.wrapper(new, old))
    if is_named and directs and (same_purpose or not {*old.words}.isdisjoint(new.words)):
        return True
    return same_purpose and requests.mentions(words, _FORBIDS) and commands.goal(old) != commands.goal(new)


def _without_operands(old: Command, new: Command) -> Swap:
    """`npm install left-pad` and `pnpm add left-pad` teach the same as they would of any other package."""
    before, after = [*old.env, *old.words], [*new.env, *new.words]
    while min(len(before), len(after)) > 1 and before[-1] == after[-1] and before[-1] not in commands.goal(old).split():
        del before[-1], after[-1]
    return Swap(" ".join(before), " ".join(after))
