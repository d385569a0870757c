"""Instructions that need no agent: those typed after `remember:`, and an "always" or "never" that is said twice."""

from hardwon import kinds
from hardwon.learn.instructions import catching
from hardwon.model import limits
from hardwon.model.ids import derived_id
from hardwon.model.lessons import Entry, Lesson
from hardwon.model.records import Step, Trace
from hardwon.model.remarks import Remark
from hardwon.model.text import full_stop, quoted
from hardwon.parsing import requests
from hardwon.store import ledger, lessons, notices
from hardwon.store.context import Context


def after_prompt(ctx: Context, trace: Trace, prompt: Step) -> list[Remark]:
    """Save what a prompt states with `remember:`, or else ask the agent about it. A recording asks nobody."""
    if prompt.agent:
        return []
    if statement := requests.statement(prompt.action):
        if ctx.trusts_prompts:
            return _save(ctx, trace, prompt, statement)
        if 0 < len(statement.text) <= limits.NAME:
            _record_candidate(ctx, trace, prompt, statement.text)
        return []
    asked = [] if ctx.remote else catching.after_prompt(ctx, trace, prompt)
    _record_candidates(ctx, trace, prompt, prompt.action)
    return asked


def after_refusal(ctx: Context, trace: Trace, refused: Step) -> list[Remark]:
    asked = [] if ctx.remote else catching.after_refusal(ctx, trace, refused)
    _record_candidates(ctx, trace, refused, refused.output)
    return asked


def _save(ctx: Context, trace: Trace, prompt: Step, statement: requests.Statement) -> list[Remark]:
    """Confirm to the person and to the agent, since not every client shows a hook's message to the person."""
    from hardwon.learn.instructions import remembering, telling

    if not statement.text or len(statement.text) > limits.NAME:
        return [Remark(f"Nothing was remembered: give 1 to {limits.NAME} characters after the colon.", to="person")]
    request = remembering.Request(statement.text, trace.project, everywhere=statement.everywhere)
    if not (outcome := remembering.for_person(ctx, request, prompt)):
        return []
    told = "\n".join(telling.of(outcome))
    saved = Remark(f"{told}. It is saved already.".replace("`remember`", "remember"), outcome.lesson.id, key=prompt.id)
    asked = [] if ctx.remote else catching.after_statement(ctx, trace, prompt, outcome.lesson)
    return [Remark(told, to="person", key=prompt.id), saved, *asked]


def _record_candidates(ctx: Context, trace: Trace, step: Step, words: str) -> None:
    """Record each "always" or "never" in the words."""
    for text in requests.standing(words):
        _record_candidate(ctx, trace, step, text)


def _record_candidate(ctx: Context, trace: Trace, step: Step, text: str) -> None:
    """Hold an instruction until it is said in a second conversation, or the person approves it."""
    identity = kinds.PREFERENCE.identity(requests.key(text))
    observed = Entry("observed", trace.project, 0, trace.id, step.id, id=derived_id("heard", trace.id), time=step.time)
    known = lessons.find(ctx, identity)
    if not known:
        content = {"text": text, "audience": kinds.PREFERENCE.audience}
        note = "said once so far" if ctx.trusts_prompts else "it comes from a transcript that an agent supplied"
        held = observed._replace(kind="held", id=derived_id("held"), note=note)
        ledger.record(ctx, identity, observed._replace(content=content), held)
        return
    # A conversation that is forked or resumed under a new id repeats its prompts, with their times.
    is_new = all(entry.time != step.time for entry in ledger.entries(ctx, known.id, ["observed"]))
    if is_new and ctx.trusts_prompts:
        _heard_again(ctx, known, observed)


def _heard_again(ctx: Context, known: Lesson, observed: Entry) -> None:
    from hardwon.lessons import safety

    # Saying its words in a second project must not bring along the check that it has in the first.
    if kinds.PREFERENCE.detail(known).check and observed.project not in known.projects:
        return
    known = ledger.append(ctx, known, observed)
    if known.state != "held" or known.confidence < 2 or safety.risk_of(known):
        return
    again = observed._replace(kind="approved", id=derived_id("again"), note="said in a second conversation")
    if ledger.append(ctx, known, again).state == "active" and not ctx.remote:
        told = full_stop(f"Remembered, since you have said it in two conversations: {quoted(known.text, limits.NAME)}")
        notices.add(ctx, observed.project, f"{told} To undo: `hardwon forget {known.id}`", observed.trace)
