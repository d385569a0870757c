"""Where the words that an agent quotes come from. Only the person, in a running conversation, is believed at once."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from hardwon import clients
from hardwon.clients.prompts import typed
from hardwon.model import limits
from hardwon.model.errors import InvalidInput
from hardwon.model.files import read_text
from hardwon.model.lessons import normalise
from hardwon.model.records import Step
from hardwon.model.text import one_line
from hardwon.parsing import quotes, signals
from hardwon.store import gate, prompts, running
from hardwon.store.context import Context

EARLIER = "an earlier conversation"
_STEPS_SEARCHED = 300
_CONVERSATIONS_SEARCHED = 500


class Source(NamedTuple):
    words: str = ""
    """The whole sentences that hold the quotation; "" if it was found nowhere."""
    step: Step | None = None
    """The prompt or refusal, if its conversation is running now."""
    where: str = ""
    """Otherwise the name of a rule file, or EARLIER."""


def of_quote(ctx: Context, project: str, quote: str) -> Source:
    quote = gate.clean(quote, limits.PROSE)
    if not quote.strip():
        return Source()
    if now := _first(quote, prompts.typed_live(ctx, running.conversations(ctx, project), _STEPS_SEARCHED)):
        return now
    for name, text in rule_files(ctx):
        if words := quotes.sentences_with(quote, text):
            return Source(_clipped(words.lstrip("-*+ "), quote), where=name)
    earlier = _first(quote, prompts.in_project(ctx, project, _CONVERSATIONS_SEARCHED))
    return Source(earlier.words, where=EARLIER) if earlier else Source()


def rule_files(ctx: Context) -> Iterator[tuple[str, str]]:
    """Yield the name and text of each rule file of the project or the user that can be read."""
    if ctx.remote or not ctx.place or not ctx.place.folder:
        return
    for name, path in clients.existing_rule_files(ctx.settings, ctx.place.folder):
        with suppress(OSError, InvalidInput):
            yield name, read_text(path).text


def likely_instructions(ctx: Context, project: str) -> list[str]:
    """Return the sentences of a project's recorded conversations that are most like instructions, likeliest first."""
    found: dict[str, tuple[int, str]] = {}
    for step in prompts.in_project(ctx, project, _CONVERSATIONS_SEARCHED):
        strength, sentence = signals.strongest(words_in(step))
        if strength >= signals.LIKELY:
            before = found.get(normalise(sentence), (0, ""))[0]
            found[normalise(sentence)] = before + strength, sentence
    return [sentence for _, sentence in sorted(found.values(), key=lambda one: -one[0])]


def words_in(step: Step) -> str:
    """Return what the person typed in a prompt or a refusal. A message in a tag is the client's own."""
    words = typed(step.action if step.kind == "prompt" else step.output)
    return "" if words.startswith("<") else words


def _first(quote: str, steps: Iterable[Step]) -> Source | None:
    for step in steps:
        if words := quotes.sentences_with(quote, words_in(step)):
            return Source(_clipped(words, quote), step)
    return None


def _clipped(words: str, quote: str) -> str:
    """Return the sentences, or only the quotation if they run on too long to be delivered."""
    return one_line(words if len(words) <= limits.NAME else quote, limits.NAME)
