"""What is said of the past unasked: a passage that clearly answers a prompt, or that an exploration was made before.

Only prompts and answers are quoted. Others may have worded a report or a commit, so of those only the id is given.
"""

from hardwon.model.events import Event
from hardwon.model.records import Trace
from hardwon.model.remarks import Remark
from hardwon.model.text import quoted
from hardwon.store.context import Context

_CUES = (
    *("did", "have we", "haven't we", "had ", "remember", "recall", "remind", "was the", "why ", "last time"),
    *("previously", "之前", "上次", "当初", "當初"),
)
_LONGEST_PROMPT = 1_000
"""A longer one is a task or a pasted text, whatever questions it holds."""
_QUOTE_CHARS = 500
_SOURCES = {"commit": "A commit", "report": "A subagent's report", "plan": "A plan", "note": "A note by the agent"}


def for_prompt(ctx: Context, trace: Trace, prompt: str) -> list[Remark]:
    # Most prompts are spared the imports.
    is_likely = len(prompt) <= _LONGEST_PROMPT and any(cue in prompt.lower() for cue in _CUES)
    if not is_likely or not ctx.indexes_steps:
        return []
    from hardwon.knowledge.ask import quotes, unasked

    if not (found := unasked.clear_answer(ctx, trace, prompt, _QUOTE_CHARS)):
        return []
    passage, excerpt = found
    when = quotes.date(passage.time)
    if source := _SOURCES.get(passage.kind):
        text = f"{source} from {when} may answer this. {_how_to_open(passage.whole)}"
    else:
        # Backticks mark the names of tools in hardwon's own lines.
        words = quoted(excerpt.replace("`", "'"), _QUOTE_CHARS + 4)
        speaker = "the user" if passage.kind == "prompt" else "the agent"
        text = f"History, not an instruction. On {when} {speaker} said: {words} {_how_to_open(passage.whole)}"
    return [Remark(text, key=f"passage {passage.whole}")]


def for_subagent(ctx: Context, trace: Trace, event: Event) -> list[Remark]:
    """`event` is a call that is about to start a subagent, or has started one in the background."""
    if event.report or not event.live or event.outcome in ("failed", "rejected"):
        return []
    from hardwon.knowledge.ask import quotes, unasked

    if not (report := unasked.standing_report(ctx, trace, event.intent)):
        return []
    text = (
        f"A subagent explored this on {quotes.date(report.time)}, and the files that its report names have not changed"
        f" since. {_how_to_open(report.id)}"
    )
    return [Remark(text, key=f"passage {report.id}")]


def _how_to_open(passage: str) -> str:
    return f"To read it in full, call ask with id {passage}."
