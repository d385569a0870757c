"""Figures about lessons, read from their ledgers."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from hardwon import kinds
from hardwon.lessons import records
from hardwon.lessons.evidence import TO_PERSON
from hardwon.model import clock
from hardwon.model.lessons import COUNTED, MATURE, RAW, RULE, UNIVERSAL, Entry, Lesson, count_changes
from hardwon.model.records import Json
from hardwon.store import counts, ledger, lessons, projects
from hardwon.store.context import Context, Scope

GOOD_OUTCOME = 50
"""The value above which an outcome speaks for a lesson, and below which it speaks against."""


def history(ctx: Context, lesson: Lesson, days: float) -> list[Json]:
    """Each change to the count, oldest first."""
    labels = projects.labels(ctx)
    return [
        {
            "timestamp": clock.iso(entry.time),
            "source": (entry.content or {}).get("source", ""),
            "project": labels.get(entry.project, entry.project),
            "delta": change,
            "kind": entry.kind,
        }
        for entry, change in count_changes(ledger.entries(ctx, lesson.id))
        if entry.time >= _start(days) and (change or entry.kind != "decayed")
    ]


def recently_seen(ctx: Context, scope: Scope, days: float) -> list[tuple[Lesson, int]]:
    """Active lessons with how often each was seen in the window, the most often first. Imports are not sightings."""
    sightings = counts.sightings(ctx, scope, _start(days))
    seen = [(lesson, sightings[lesson.id]) for lesson in lessons.select(ctx, scope) if lesson.id in sightings]
    return sorted(seen, key=lambda pair: -pair[1])


def statistics(ctx: Context) -> Json:
    active = lessons.select(ctx, None)
    levels = Counter(lesson.level for lesson in active)
    confidences = [lesson.confidence for lesson in active]
    return {
        "total": len(active),
        "raw": levels[RAW],
        "mature": levels[MATURE],
        "rules": levels[RULE],
        "universal": levels[UNIVERSAL],
        "avg_confidence": _ratio(sum(confidences), len(confidences)),
        "max_confidence": max(confidences, default=0),
        "by_category": dict(Counter(map(records.category_of, active)).most_common()),
    }


def effectiveness(ctx: Context, days: float) -> Json:
    """`rate` is how often advice was seen again. Only `benefit` says whether it did any good."""
    ledgers = defaultdict(list)
    for entry in ledger.since(ctx, _start(days), ("shown", *COUNTED, "refuted", "outcome")):
        ledgers[entry.lesson].append(entry)
    total: Counter[str] = Counter()
    patterns = []
    for lesson_id, entries in ledgers.items():
        tally = _tally(entries)
        if tally["suggested"] and (lesson := lessons.get(ctx, lesson_id)):
            total += tally
            patterns.append({"pattern": kinds.title(lesson), **_rates(tally), "id": lesson.id})
    patterns.sort(key=lambda row: (-row["suggested"], row["pattern"]))
    return _rates(total) | {"patterns": patterns}


def is_delivery(entry: Entry) -> bool:
    """Whether it was put before an agent, rather than pointed out to a person."""
    return entry.kind == "shown" and entry.note != TO_PERSON


def verdict(entry: Entry) -> str:
    """`helped`, `failed`, or "" for an entry that says nothing of a lesson's worth."""
    if entry.kind == "helped" or (entry.kind == "outcome" and entry.value > GOOD_OUTCOME):
        return "helped"
    # A trap that is met again is counted apart: its fix is for just that case, and has not failed.
    failed = entry.kind == "refuted" or (entry.kind == "outcome" and entry.value < GOOD_OUTCOME)
    return "failed" if failed else ""


def _tally(entries: Iterable[Entry]) -> Counter[str]:
    tally: Counter[str] = Counter()
    for entry in entries:
        if is_delivery(entry):
            tally["suggested"] += 1
        elif entry.kind in COUNTED and tally["confirmed"] < tally["suggested"]:
            tally["confirmed"] += 1
        if tally["suggested"]:
            tally[verdict(entry)] += 1
    return tally


def _rates(tally: Counter[str]) -> Json:
    judged = tally["helped"] + tally["failed"]
    return {
        "suggested": tally["suggested"],
        "confirmed": tally["confirmed"],
        "rate": _ratio(tally["confirmed"], tally["suggested"]),
        "helped": tally["helped"],
        "failed": tally["failed"],
        "benefit": _ratio(tally["helped"], judged) if judged else None,
    }


def _ratio(part: int, whole: int) -> float:
    return round(part / whole, 2) if whole else 0.0


def _start(days: float) -> int:
    return clock.now() - round(days * clock.DAY)
