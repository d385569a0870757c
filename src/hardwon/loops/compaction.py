"""Emptying the active context into a history of bounded size.

Only what the journal holds is ever dropped. A line that it does not know is the person's, and is kept.
"""

import re
from collections import Counter

from hardwon.loops import entries, journal, retries
from hardwon.loops.document import ACTIVE, HISTORY, STARTED, Document
from hardwon.loops.entries import Block, Entry
from hardwon.loops.markup import count_words, escape
from hardwon.model import limits
from hardwon.model.records import Trace
from hardwon.model.text import one_line
from hardwon.store import gate
from hardwon.store.context import Context

SUMMARY_WORDS = 1_000
EXCHANGE_WORDS = 1_000
RULED_OUT_WORDS = 600

_COMPACTED = "Context was compacted. Go on from the last summary below; earlier ones are history."
_SEARCHABLE = " `mem_recall` finds what has left this page."
_RULED_OUT = "**Ruled out** (these failed, and have not passed since)"
_RULED_OUT_LINE = r"- Step (\d{1,9}) failed: "


def compact(ctx: Context, trace: Trace, document: Document, summary: Entry) -> Document:
    journal.absorb(ctx, trace, document)
    blocks = [*document.blocks(), Block(entries.render(summary), summary)]
    summaries = _newest([block for block in blocks if block.entry and block.entry.kind == "summary"], SUMMARY_WORDS)
    exchanges = _newest([block for block in blocks if block.entry and block.entry.is_exchange], EXCHANGE_WORDS)
    kept = exchanges + summaries
    notes = [_persons_words(ctx, trace, block) for block in blocks if block not in kept]
    history = [*notes, _ruled_out(ctx, trace, blocks), *(block.markdown for block in kept)]
    placeholder = _COMPACTED + (_SEARCHABLE if ctx.offers("mem_recall") else "")
    return document.with_section(HISTORY, "\n\n".join(filter(None, history))).with_section(ACTIVE, placeholder)


def without(document: Document, entry: Entry) -> Document:
    """Return the document with this entry, and any line that cites it, removed."""
    for heading in (ACTIVE, HISTORY):
        section = document.section(heading)
        for markdown, shown in entries.blocks(section):
            if shown and (shown.kind, shown.identity) == (entry.kind, entry.identity):
                section = section.replace(markdown, "")
        if entry.failed:
            section = re.sub(rf"(?m)^- Step {entry.number} failed: .*\n?", "", section)
        document = document.with_section(heading, section.strip())
    return document


def _newest(blocks: list[Block], words: int) -> list[Block]:
    """Return the newest blocks that fit in `words`, and the last in any case."""
    kept: list[Block] = []
    for block in reversed(blocks):
        words -= count_words(block.markdown)
        if words < 0 and kept:
            break
        kept.append(block)
    return kept[::-1]


def _persons_words(ctx: Context, trace: Trace, block: Block) -> str:
    lines = block.markdown.split("\n")
    if not block.entry:
        return "\n".join(line for line in lines if not _is_ours(line)).strip("\n")
    written = Counter(map(str.rstrip, journal.as_written(ctx, trace, block.entry).split("\n")))
    added = []
    for line in lines:
        # The journal has another program's entry only as it came through the gate.
        known = line.rstrip() if line.rstrip() in written else gate.clean(line, limits.TEXT).rstrip()
        written[known] -= 1
        if written[known] < 0 and not entries.parse(line):
            added.append(line)
    note = "\n".join(added).strip("\n")
    return f"Noted at step {block.entry.number}:\n{note}" if note.strip() and not block.entry.is_exchange else ""


def _is_ours(line: str) -> bool:
    placeholder = line.strip() == STARTED or line.startswith("Context was compacted.")
    return placeholder or line.strip() == _RULED_OUT or bool(re.match(_RULED_OUT_LINE, line))


def _ruled_out(ctx: Context, trace: Trace, blocks: list[Block]) -> str:
    """One line for each action that still fails, the latest last."""
    failures: list[tuple[Entry, str]] = []
    for block in blocks:
        if not block.entry:
            listed = re.finditer(f"(?m)^{_RULED_OUT_LINE}.*", block.markdown)
            failures += [(step, line[0]) for line in listed if (step := journal.step_at(ctx, trace, int(line[1])))]
        elif block.entry.failed:
            # As it was logged: in the file, a note typed below it reads as part of its strategy.
            step = journal.step_at(ctx, trace, block.entry.number) or block.entry
            failures.append((step, _failure_line(step)))
    latest = {journal.attempt_of(step): (step, line) for step, line in failures}
    lines = [
        Block(line)
        for step, line in sorted(latest.values(), key=lambda failure: failure[0].number)
        if journal.last_pass(ctx, trace, step) < step.number
    ]
    return "\n".join([_RULED_OUT, *(line.markdown for line in _newest(lines, RULED_OUT_WORDS))]) if lines else ""


def _failure_line(step: Entry) -> str:
    plan = f" (the plan at the time: {one_line(step.strategy, 120)})" if step.strategy else ""
    return escape(f"- Step {step.number} failed: {one_line(step.text, 140)} → {retries.error_of(step)}{plan}")
