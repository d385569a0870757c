"""Noticing that the person may have given a lasting instruction, and asking the agent, which judges and words it."""

from collections import Counter

from hardwon import kinds
from hardwon.model.lessons import Lesson, normalise
from hardwon.model.records import Step, Trace
from hardwon.model.remarks import LABEL, Remark
from hardwon.model.text import quoted
from hardwon.parsing import signals
from hardwon.store import prompts, remarks, running
from hardwon.store.context import Context

_LINE_CHARS = 300 - len(f"{LABEL} ")
_ASK = (
    "If {words} or implies a rule for future conversations too, call `remember` with their exact words and a check"
    " if one fits. If it is only for this task, don't."
)
_IN_A_PROMPT, _ON_REFUSING = "the user's message states", "the user's reason for refusing states"
_ADD_A_CHECK = "If a check can enforce this instruction, call `remember` with it as text and quote, and the check."
_KEY = "remember "
"""With a colon, the gate would take a waiting remark's key for a secret."""
_CONVERSATIONS_COMPARED = 40
_ROUTINE = 2
"""A sentence that was typed in more earlier conversations than this is a routine request, and was asked about."""


def after_prompt(ctx: Context, trace: Trace, prompt: Step) -> list[Remark]:
    """Return the line for a prompt that may hold an instruction."""
    strength, sentence = signals.strongest(prompt.action)
    if strength < signals.LIKELY:
        words = signals.own_words(prompt.action)
        sentence = words if _turns_back(ctx, prompt, words) else _repeated(ctx, trace, words, strength)
    return _ask(ctx, trace, prompt, _ASK.format(words=_IN_A_PROMPT), sentence) if sentence else []


def after_refusal(ctx: Context, trace: Trace, refused: Step) -> list[Remark]:
    """Return the line for the words with which a call was refused."""
    words = signals.own_words(refused.output)
    if not signals.is_statement(words, 3) and signals.strongest(words)[0] < signals.LIKELY:
        return []
    return _ask(ctx, trace, refused, _ASK.format(words=_ON_REFUSING), words)


def after_statement(ctx: Context, trace: Trace, prompt: Step, stated: Lesson) -> list[Remark]:
    """Return the line for an instruction that the person saved with `remember:`."""
    if kinds.PREFERENCE.detail(stated).check:
        return []
    return _ask(ctx, trace, prompt, _ADD_A_CHECK, stated.text, besides=stated.id)


def _ask(ctx: Context, trace: Trace, step: Step, line: str, words: str, besides: str = "") -> list[Remark]:
    from hardwon.learn.instructions import twins

    if any(remark.key.startswith(_KEY) for remark in remarks.waiting(ctx, trace.id, step.agent, since=0).values()):
        return []
    others = [lesson for lesson in twins.standing(ctx, trace.project) if lesson.id != besides]
    if twin := twins.nearest(words, others):
        if twin.state == "active" and normalise(kinds.PREFERENCE.detail(twin).quote) == normalise(words):
            return []
        before, after = f"{line} If it updates ", f", pass replaces={twin.id}."
        line = before + quoted(twin.text, _LINE_CHARS - len(before) - len(after) - 2) + after
    return [Remark(line, key=_KEY + step.id)]


def _turns_back(ctx: Context, prompt: Step, words: str) -> bool:
    """Whether the prompt says something just after the person refused a call or interrupted the agent."""
    last = prompts.step_before(ctx, prompt) if signals.is_statement(words, 4) else None
    if not last or last.kind in ("prompt", "answer"):
        return False
    return (last.outcome == "rejected" and not last.output) or running.is_in_turn(ctx, prompt.trace)


def _repeated(ctx: Context, trace: Trace, words: str, strength: int) -> str:
    """Return a sentence that the person also typed in an earlier conversation, or ""."""
    shortest = 4 if strength else 5
    sentences = [sentence for sentence in signals.sentences(words) if signals.is_statement(sentence, shortest)]
    if not sentences:
        return ""
    earlier: dict[str, str] = {}
    for other, text in prompts.short_ones_elsewhere(ctx, trace.project, trace.id, _CONVERSATIONS_COMPARED):
        earlier[other] = f"{earlier.get(other, '')}\n{normalise(text)}"
    times = Counter(one for one in sentences for text in earlier.values() if normalise(one) in text)
    return next((sentence for sentence, count in times.items() if count <= _ROUTINE), "")
