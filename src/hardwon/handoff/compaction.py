"""What a conversation must not lose when its context is compacted: its open to-dos and the person's corrections."""

from itertools import zip_longest

from hardwon.model.records import Step, Trace
from hardwon.model.remarks import Remark
from hardwon.model.text import one_line, quoted
from hardwon.parsing import requests, signals
from hardwon.store import refusals
from hardwon.store.context import Context

_STEPS_LOOKED_AT = 200
_MOST_CORRECTIONS = 8
_LINE_CHARS = 200


def reminders(ctx: Context, trace: Trace, open_todos: list[str]) -> list[Remark]:
    """Return to-dos and corrections by turns, so that a long list of one does not push the other out."""
    plan = [Remark(one_line(item, _LINE_CHARS), heading="Your open to-dos") for item in open_todos]
    heading = "The user's corrections in this conversation, latest first"
    said = [Remark(text, heading=heading) for text in _corrections(ctx, trace)[:_MOST_CORRECTIONS]]
    return [remark for pair in zip_longest(plan, said) for remark in pair if remark]


def _corrections(ctx: Context, trace: Trace) -> list[str]:
    steps = refusals.prompts_and_rejections(ctx, trace.id, _STEPS_LOOKED_AT)
    return list(dict.fromkeys(text for step in steps for text in _corrections_in(step)))


def _corrections_in(step: Step) -> list[str]:
    if step.kind == "prompt":
        # What was stated with `remember:` is briefed as an instruction.
        return (
            []
            if step.agent or requests.statement(step.action)
            else [quoted(text, _LINE_CHARS) for text in signals.corrections(step.action)]
        )
    if not step.output.strip() or step.output.rstrip().endswith("?"):
        return []
    refused = one_line(step.action if step.kind == "command" or step.path else step.tool, 80)
    return [f"Refusing `{refused}`: {quoted(step.output, _LINE_CHARS)}"]
