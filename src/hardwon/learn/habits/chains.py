"""Finding, in the log of observations, habits that keep following one another."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from hardwon import kinds
from hardwon.kinds import habit_keys
from hardwon.lessons.records import BURST
from hardwon.model import clock, limits
from hardwon.model.ids import derived_id
from hardwon.model.lessons import Entry, withholding
from hardwon.store import ledger, lessons
from hardwon.store.context import Context

WINDOW_MINUTES = 5
MIN_OCCURRENCES = 3


class Chains(NamedTuple):
    candidates: int
    """Pairs of habits that were ever neighbours."""
    detected: dict[str, list[Entry]]
    """By key, the evidence for each pair that is frequent enough."""


def detect(ctx: Context, window_minutes: float = WINDOW_MINUTES, min_occurrences: int = MIN_OCCURRENCES) -> Chains:
    """Find the pairs of habits in which one observer usually saw the second follow the first, and not the reverse."""
    pairs: dict[tuple[str, str], list[Entry]] = defaultdict(list)
    for stream in _streams(ctx):
        for (first, earlier), (second, later) in pairwise(stream):
            if first != second and later.time - earlier.time <= window_minutes * clock.MINUTE:
                entry_id = derived_id("chain", earlier.id, later.id)
                pairs[first, second].append(
                    Entry("observed", later.project, id=entry_id, time=later.time, origin="mined")
                )
    followed: Counter[str] = Counter()
    for (first, _), entries in pairs.items():
        followed[first] += len(entries)
    detected = {
        f"seq:{habit_keys.parse(first).body}->{habit_keys.parse(second).body}": entries
        for (first, second), entries in pairs.items()
        if len(entries) >= max(min_occurrences, followed[first] / 2)
        and _weight(entries) > _weight(pairs.get((second, first), []))
    }
    return Chains(len(pairs), {key: entries for key, entries in detected.items() if len(key) <= limits.NAME})


def record(ctx: Context, chains: Chains) -> tuple[int, int]:
    """Store the chains, and return how many were created and how many gained evidence. No occurrence counts twice."""
    created = reinforced = 0
    for key, entries in chains.detected.items():
        identity = kinds.HABIT.identity(key)
        with ctx.db.write():
            before = lessons.stored(ctx, identity.id)
            stated = before and not kinds.HABIT.detail(before).mined
            after = ledger.record(ctx, identity, *(entries if stated else _described(entries)))
        created += bool(after and not before)
        reinforced += bool(after and before and after.confidence > before.confidence)
    return created, reinforced


def _described(entries: list[Entry]) -> Iterator[Entry]:
    """Mark the entries as mined, and withhold a chain seen in one burst only: any batch repeats its order."""
    start = min(entry.time for entry in entries)
    for entry in entries:
        doubt = "it was only seen within one short stretch of work" if entry.time - start <= BURST else ""
        yield entry._replace(content={"source": "chain", "mined": True} | withholding(doubt))


def _weight(occurrences: list[Entry]) -> tuple[int, int]:
    """Rank one order of a pair by how often it occurred, and then by how early."""
    return len(occurrences), -min((entry.time for entry in occurrences), default=0)


def _streams(ctx: Context) -> list[list[tuple[str, Entry]]]:
    """Return what each observer stated in each project, in order, with the habits' keys. Mined chains are left out."""
    every = lessons.select(ctx, None, kinds=[kinds.HABIT.name])
    habits = {habit.id: habit.key for habit in every if not kinds.HABIT.detail(habit).mined}
    streams = defaultdict(list)
    for entry in ledger.stated(ctx):
        if entry.lesson in habits and (ctx.allowed is None or entry.project in ctx.allowed):
            observer = (entry.project, entry.trace, entry.author, (entry.content or {}).get("source"))
            streams[observer].append((habits[entry.lesson], entry))
    return list(streams.values())
