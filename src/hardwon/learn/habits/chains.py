"""Finding, in the log of observations, habits that keep following one another."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from hardwon.kinds import habit_keys
from hardwon.lessons.records import BURST
from hardwon.model import clock, limits
from hardwon.model.ids import derived_id
from hardwon.model.lessons import Entry, Identity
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
    """Closeness in time is not enough: one observer must see the second follow the first, as a rule and one way."""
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
    """How many chains were created, and how many gained evidence. Each occurrence counts once, ever."""
    created = reinforced = 0
    for key, entries in chains.detected.items():
        identity = Identity("habit", key)
        with ctx.db.write():
            before = lessons.stored(ctx, identity.id)
            stated = before and "mined" not in before.detail
            after = ledger.record(ctx, identity, *(entries if stated else _described(entries)))
        created += bool(after and not before)
        reinforced += bool(after and before and after.confidence > before.confidence)
    return created, reinforced


def _described(entries: list[Entry]) -> Iterator[Entry]:
    """A batch of unrelated observations repeats its order too, so a chain is not delivered until it outlasts one."""
    start = min(entry.time for entry in entries)
    for entry in entries:
        doubt = "it was seen in one burst only" if entry.time - start <= BURST else ""
        yield entry._replace(content={"source": "chain", "mined": True, "withheld": doubt})


def _weight(occurrences: list[Entry]) -> tuple[int, int]:
    """Of two habits that alternate, the one that was seen first comes first."""
    return len(occurrences), -min((entry.time for entry in occurrences), default=0)


def _streams(ctx: Context) -> list[list[tuple[str, Entry]]]:
    """What each observer stated in each project, in order, with the habits' keys. Mined chains are left out."""
    habits = {
        habit.id: habit.key for habit in lessons.select(ctx, None, kinds=["habit"]) if "mined" not in habit.detail
    }
    rows = ctx.db.all(
        f"SELECT {ledger.COLUMNS} FROM evidence WHERE kind = 'observed' AND origin IN ('user', 'agent')"
        " ORDER BY time, id"
    )
    streams = defaultdict(list)
    for entry in map(ledger.from_row, rows):
        if entry.lesson in habits and (ctx.allowed is None or entry.project in ctx.allowed):
            observer = (entry.project, entry.trace, entry.author, (entry.content or {}).get("source"))
            streams[observer].append((habits[entry.lesson], entry))
    return list(streams.values())
