"""A person's preferences: those that they ask to have remembered, and those that they say again and again."""

from hardwon import kinds
from hardwon.model import limits
from hardwon.model.ids import derived_id
from hardwon.model.lessons import Entry, Identity, Lesson
from hardwon.model.records import GLOBAL, Step, Trace
from hardwon.model.remarks import Remark
from hardwon.model.text import quoted
from hardwon.parsing import requests
from hardwon.store import ledger, lessons
from hardwon.store.context import Context

_FOR_HERE, _FOR_EVERYWHERE = "remember", "remember everywhere"


def after_prompt(ctx: Context, trace: Trace, prompt: Step) -> list[Remark]:
    """Learn preferences from a prompt. Only an explicit `remember:` is acknowledged."""
    opening, colon, rest = prompt.action.strip().partition(":")
    if prompt.agent:
        return []
    if not colon or opening.lower() not in (_FOR_HERE, _FOR_EVERYWHERE):
        record_candidates(ctx, trace, prompt, prompt.action)
        return []
    # What follows a blank line is the next request.
    text = " ".join(rest.strip().replace("\r", "").partition("\n\n")[0].split())
    if not text or len(text) > limits.NAME:
        return [Remark(f"Nothing was remembered: give 1 to {limits.NAME} characters after the colon.", to="person")]
    project = GLOBAL if opening.lower() == _FOR_EVERYWHERE else trace.project
    stated = _observation(prompt, project, text)._replace(origin="user", id=derived_id("stated", prompt.id))
    approved = stated._replace(kind="approved", content=None, id=derived_id("approved", prompt.id))
    lesson = ledger.record(ctx, _identity(text), stated, approved)
    return _acknowledgement(lesson, project, prompt) if lesson else []


def record_candidates(ctx: Context, trace: Trace, step: Step, words: str) -> None:
    """Record the preferences that `words` state. Each is held until it is said in a second conversation."""
    for text in requests.standing(words):
        observed = _observation(step, trace.project, text)
        known = lessons.find(ctx, _identity(text))
        if not known:
            held = observed._replace(kind="held", content=None, id=derived_id("held"), note="said once so far")
            ledger.record(ctx, _identity(text), observed, held)
            continue
        # A conversation that is forked or resumed under a new id repeats its prompts, with their times.
        if any(entry.time == step.time for entry in ledger.entries(ctx, known.id, ["observed"])):
            continue
        known = ledger.append(ctx, known, observed._replace(content=None))
        if known.state == "held" and known.confidence > 1:
            note = "said in a second conversation"
            ledger.append(
                ctx, known, observed._replace(kind="approved", content=None, id=derived_id("again"), note=note)
            )


def _identity(text: str) -> Identity:
    """Return a preference's identity, which has no project: its evidence says where it applies."""
    return kinds.PREFERENCE.identity(requests.key(text))


def _observation(step: Step, project: str, text: str) -> Entry:
    content = {"text": text, "audience": kinds.PREFERENCE.audience}
    entry_id = derived_id("heard", step.trace)
    return Entry("observed", project, trace=step.trace, step=step.id, content=content, id=entry_id, time=step.time)


def _acknowledgement(lesson: Lesson, project: str, prompt: Step) -> list[Remark]:
    """Confirm to the person and to the agent, since not every client shows a hook's message to the person."""
    where = "for this project" if project else "for all projects"
    text = f"Remembered {where}: {quoted(lesson.text, limits.NAME)}. To undo: `hardwon forget {lesson.id}`"
    return [Remark(text, to="person", key=prompt.id), Remark(f"{text}. It is saved already.", lesson.id, key=prompt.id)]
