"""The instinct tools that tidy the store."""

from typing import Annotated

from hardwon import kinds
from hardwon.learn.habits import chains, duplicates
from hardwon.learn.habits.duplicates import Duplicate
from hardwon.lessons import activity, ageing, clashes, habits
from hardwon.model import clock
from hardwon.model.records import Json
from hardwon.operations.arguments import Arg
from hardwon.operations.declare import tool
from hardwon.store import aliases, ledger
from hardwon.store.context import Context

Similarity = Annotated[
    float, Arg("How alike two keys must be, 0 to 1", synonyms=("threshold", "dedup_threshold"), most=1)
]
Preview = Annotated[bool, Arg("Only report what would change", synonyms=("preview",))]

SIMILARITY = 0.75


@tool("instinct")
def consolidate(ctx: Context) -> Json:
    """Maintenance, when the user asks: recompute the lessons' levels, and run detect_chains.

    Observing promotes by itself, so there are promotions to report only after a threshold was changed.
    """
    with ctx.db.write():
        moved = ageing.misplaced(ctx)
        for lesson, _ in moved:
            ledger.refold(ctx, lesson)
    found = chains.detect(ctx)
    created, _ = chains.record(ctx, found)
    clashes.report(ctx)
    return ageing.promotions(moved) | {
        "chains_detected": len(found.detected),
        "chains_created": created,
        "total": activity.statistics(ctx)["total"],
        "timestamp": clock.iso(clock.now()),
    }


@tool("instinct")
def detect_chains(
    ctx: Context,
    window_minutes: int = chains.WINDOW_MINUTES,
    min_occurrences: Annotated[int, Arg(least=1)] = chains.MIN_OCCURRENCES,
) -> Json:
    """Maintenance, when the user asks: save habits that often follow each other as one seq: habit.

    A pair counts when one observer saw its habits next to each other in one project. It becomes a chain if the second
    follows the first at least half of the time, and more often than the other way round. Each occurrence counts once,
    however often this runs. A chain seen only in one short stretch of work is saved, but not suggested.
    """
    found = chains.detect(ctx, window_minutes, min_occurrences)
    created, reinforced = chains.record(ctx, found)
    return {
        "chains_created": created,
        "chains_reinforced": reinforced,
        "candidates_seen": found.candidates,
        "chains": list(found.detected),
    }


@tool("instinct", read_only=True)
def find_duplicates(ctx: Context, threshold: Similarity = SIMILARITY) -> Json:
    """List habits with similar keys, which alias_pattern can merge.

    Keys that differ in a value, a number, a negation or the order of steps are never listed. `certain` marks those
    that differ in spelling alone.
    """
    found = duplicates.find(ctx, threshold)
    return {"duplicates": list(map(_duplicate, found)), "count": len(found)}


@tool("instinct")
def gc(ctx: Context, dedup_threshold: Similarity = SIMILARITY, dry_run: Preview = False) -> Json:
    """The older name of housekeep, which does the same."""
    return housekeep(ctx, dedup_threshold, dry_run)


@tool("instinct")
def housekeep(ctx: Context, dedup_threshold: Similarity = SIMILARITY, dry_run: Preview = False) -> Json:
    """Maintenance, when the user asks: lower the count of unused lessons, and merge keys that differ only in spelling.

    A lesson loses one point for each full `decay_days` of idleness, charged once. At 0 it is archived (`deleted`
    counts these), keeps its history, and returns with its next observation. Of the duplicates `found`, only the
    certain ones are `applied`. The search index is kept current by every write, so `fts_rebuilt` is true for any run
    but a preview. `changes` says what was done, or would be.
    """
    due = ageing.due_for_decay(ctx)
    if not dry_run:
        for decay in due:
            ageing.decay(ctx, decay)
    archived = {decay.lesson.id for decay in due if decay.left == 0}
    found = [pair for pair in duplicates.find(ctx, dedup_threshold) if not {pair.lesson.id, pair.target.id} & archived]
    certain = [pair for pair in found if pair.certain and ageing.may_change(ctx, pair.lesson, pair.target)]
    certain = [pair for pair in certain if not ledger.is_final(ctx, pair.lesson)]
    orphans = aliases.orphans(ctx)
    if not dry_run:
        for pair in certain:
            habits.alias(ctx, pair.lesson.key, pair.target.key)
        aliases.drop(ctx, orphans)
        clashes.report(ctx)
    return {
        "decay": {"decayed": len(due), "deleted": len(archived)},
        "dedup": {"found": len(found), "applied": 0 if dry_run else len(certain)},
        "orphans_cleaned": len(orphans),
        "fts_rebuilt": not dry_run,
        "dry_run": dry_run,
        "changes": [*map(_decayed, due), *({"action": "merge"} | _duplicate(pair) for pair in certain)],
    }


def _duplicate(pair: Duplicate) -> Json:
    return {
        "pattern": pair.lesson.key,
        "target": pair.target.key,
        "similarity": pair.similarity,
        "certain": pair.certain,
    }


def _decayed(decay: ageing.Decay) -> Json:
    action = "decay" if decay.left else "archive"
    return {
        "action": action,
        "pattern": kinds.title(decay.lesson),
        "from": decay.lesson.confidence,
        "to": decay.left,
    }
