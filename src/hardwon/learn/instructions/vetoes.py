"""Lessons from the commands that a person refused: one with a working substitute, or one refused again and again."""

from itertools import pairwise
from typing import NamedTuple

from hardwon import kinds
from hardwon.model.ids import derived_id
from hardwon.model.lessons import Entry
from hardwon.model.records import Json, Step, Trace
from hardwon.model.text import one_line
from hardwon.parsing import commands, requests, rewrites
from hardwon.parsing.risk import risk
from hardwon.parsing.shell import Command, split
from hardwon.store import ledger, lessons, refusals
from hardwon.store.context import Context
from hardwon.store.refusals import Refusal

_CONVERSATIONS = 2
_REJECTIONS_LOOKED_AT = 10
_STEPS_TO_SUBSTITUTE = 4
_REASON_CHARS = 200
_MOST_COMMANDS, _LONGEST = 3, 200
_MESSAGES = ("-m", "-am", "--message")
_FORBIDS = ("don't", "dont", "do not", "never", "not", "no", "avoid", "too slow")
_DIRECTS = (*_FORBIDS, "use", "using", "instead", "prefer", "always", "only", "rather")
_REQUESTS = ("can you use", "could you use", "can we use", "could we use", "why not use", "instead")


class Swap(NamedTuple):
    refused: str
    substitute: str


def learn(ctx: Context, trace: Trace) -> None:
    """Record vetoes from the trace's last rejected commands. It is safe to repeat."""
    for rejected in refusals.rejected_commands(ctx, trace.id, _REJECTIONS_LOOKED_AT):
        following = refusals.steps_after(ctx, rejected, _STEPS_TO_SUBSTITUTE)
        # Refusing with no words stops the turn, and then the next prompt is the answer.
        words = rejected.output or next((step.action for step in following[:1] if step.kind == "prompt"), "")
        refusal = Refusal(rejected.id, trace.id, rejected.time, words.strip())
        working = (step.action for step in following if step.kind == "command" and _worked(step))
        if found := next(filter(None, (_find_swap(rejected.action, words, line) for line in working)), None):
            _record_substitute(ctx, trace.project, refusal, found)
        elif command := _sole_work(rejected.action):
            is_lasting = not requests.is_of_the_moment(words) and not _ran_later(ctx, rejected, command)
            _record_refusal(ctx, trace.project, refusal, command, is_lasting)


def _worked(step: Step) -> bool:
    """Whether a command passed. Behind a pipe it is enough that no failure showed."""
    return step.outcome == "passed" or (step.outcome == "unknown" and step.exit_code == 0)


def _ran_later(ctx: Context, rejected: Step, command: str) -> bool:
    """Whether the refused command ran later, in which case the person meant "not yet"."""
    lines = refusals.lines_run_after(ctx, rejected)
    calls = (call for line in lines if all(word in line for word in command.split()) for call in commands.work_in(line))
    return command in map(_normalised, calls)


def _record_substitute(ctx: Context, project: str, refusal: Refusal, swap: Swap) -> None:
    text = f"Run `{swap.substitute}`, not `{swap.refused}`, which the user refused"
    entries = [_observation(project, refusal, swap.refused, {"text": text, "instead": swap.substitute})]
    if danger := risk(swap.substitute):
        entries.append(Entry("held", project, note=f"it {danger}", id=derived_id("held"), time=refusal.time))
    ledger.record(ctx, kinds.VETO.identity(swap.refused, project), *entries)
    _retire(ctx, project, swap.substitute, refusal, "the user has since asked for this very command")


def _record_refusal(ctx: Context, project: str, refusal: Refusal, command: str, is_lasting: bool) -> None:
    if is_lasting:
        refusals.save(ctx, project, command, refusal)
    elif not refusals.remove(ctx, refusal):
        return
    saved = refusals.of_command(ctx, project, command)
    identity = kinds.VETO.identity(command, project)
    known = lessons.find(ctx, identity)
    if known and kinds.VETO.detail(known).instead:
        return
    # A conversation that is forked under a new id repeats its steps, with their times.
    if min(len({each.trace for each in saved}), len({each.time for each in saved})) >= _CONVERSATIONS:
        content = {"text": f"Do not run `{command}` unless asked: the user has refused it more than once"}
        ledger.record(ctx, identity, *(_observation(project, each, command, content) for each in saved))
    elif not is_lasting:
        _retire(ctx, project, command, refusal, "the user let it run after all")


def _observation(project: str, refusal: Refusal, command: str, content: Json) -> Entry:
    content = content | {"trigger": f"command:{command}", "audience": kinds.VETO.audience}
    if refusal.words:
        content["reason"] = one_line(refusal.words, _REASON_CHARS)
    entry_id = derived_id("refused", refusal.step, *content.values())
    return Entry("observed", project, 0, refusal.trace, refusal.step, content=content, id=entry_id, time=refusal.time)


def _retire(ctx: Context, project: str, command: str, cause: Refusal, note: str) -> None:
    if veto := lessons.find(ctx, kinds.VETO.identity(command, project)):
        entry_id = derived_id("withdrawn", cause.step)
        ledger.append(ctx, veto, Entry("retired", project, note=note, id=entry_id, time=cause.time + 1))


def _find_swap(refused_line: str, words: str, working_line: str) -> Swap | None:
    """Return the refused command and the one that replaced it, if any. `words` are what the person said."""
    is_request = requests.mentions(words, _REQUESTS)
    if requests.is_of_the_moment(words.replace("?", "") if is_request else words):
        return None
    before, after = _calls(refused_line), _calls(working_line)
    # Of several commands, the refused one is that which the person's words name best.
    said = set(requests.words_of(words))
    named = [len(said & {word.lower() for word in call.words}) for call in before]
    refused = [call for call, count in zip(before, named, strict=True) if count == max(named)]
    pairs = ((old, new) for old in refused if old.text not in [call.text for call in after] for new in after)
    return next((_without_operands(old, new) for old, new in pairs if _replaces(old, new, words)), None)


def _sole_work(line: str) -> str:
    """Return the one command that a line is run for, or "" if it has several and any may have been refused."""
    work = [call for call in _calls(line) if commands.role(call) == "work"]
    return _normalised(work[0]) if len(work) == 1 else ""


def _normalised(command: Command) -> str:
    """Return a command's text without verbosity options and messages, which are no reason to refuse it."""
    command = rewrites.essence(command)
    followed = enumerate(pairwise(command.words))
    end = next((n for n, (option, value) in followed if option in _MESSAGES and value[0] in "'\""), None)
    return command._replace(words=command.words[:end]).text


def _calls(line: str) -> list[Command]:
    """Return a line's commands without the filters after pipes, or none if the line is a one-off script."""
    parts = split(line)
    piped_into = {n + 1 for n, part in enumerate(parts) if part.joint == "|"}
    calls = [part for n, part in enumerate(parts) if n not in piped_into and commands.role(part) != "setting"]
    is_script = any(commands.is_inline(call) or len(call.text) > _LONGEST or "\n" in call.text for call in calls)
    return [] if is_script or len(calls) > _MOST_COMMANDS else calls


def _replaces(old: Command, new: Command, words: str) -> bool:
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
    """Drop shared operands: `npm install left-pad` and `pnpm add left-pad` teach the same of any package."""
    before, after = [*old.env, *old.words], [*new.env, *new.words]
    while min(len(before), len(after)) > 1 and before[-1] == after[-1] and before[-1] not in commands.goal(old).split():
        del before[-1], after[-1]
    return Swap(" ".join(before), " ".join(after))
