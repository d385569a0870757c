"""What a conversation is called."""

import re
from collections.abc import Iterable

from hardwon.clients import prompts
from hardwon.handoff import goals
from hardwon.model.records import Trace
from hardwon.parsing import excerpts
from hardwon.store import outlines
from hardwon.store.context import Context

_TEXTS_READ = 8
_DOCUMENT = re.compile(r"(?:.{0,120}? )?# (.{10,160}?) ###? ")
"""A request on one line that is mostly a pasted document, such as a plan: its heading, and then a section."""


def titled(ctx: Context, found: Iterable[Trace]) -> list[Trace]:
    """Return the traces, each conversation described by its first request that says what it is about."""
    return [trace._replace(description=_title(ctx, trace)) for trace in found]


def _title(ctx: Context, trace: Trace) -> str:
    if trace.kind == "conversation" and (document := _DOCUMENT.match(trace.description)):
        return document[1]
    if trace.kind != "conversation" or not goals.is_nod([_own_words(trace.description)]):
        return trace.description
    typed = map(prompts.typed, outlines.first_words(ctx, trace.id, "prompt", _TEXTS_READ))
    if request := next(filter(_is_telling, typed), ""):
        return request
    # Where the person said little, the agent's first answer tells what it was about.
    answers = outlines.first_words(ctx, trace.id, "answer", _TEXTS_READ)
    said = (excerpts.sentences(answer) for answer in answers if not answer.startswith(prompts.NOT_ANSWERS))
    opening = next((sentence for sentences in said for sentence in sentences if _is_telling(sentence)), "")
    return " — ".join(filter(None, (trace.description, opening)))


def _is_telling(prompt: str) -> bool:
    """A later text needs more words than the first, since "yes, go ahead" is no title."""
    return goals.is_telling([_own_words(prompt)])


def _own_words(prompt: str) -> str:
    """A slash command's name says little of a conversation, however long it is."""
    return prompt.partition(" ")[2] if prompt.startswith("/") else prompt
