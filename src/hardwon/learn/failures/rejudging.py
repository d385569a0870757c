"""Judging an older miner's fixes again, from the steps that they were learned from."""

from hardwon.lessons import evidence
from hardwon.model.ids import derived_id
from hardwon.model.lessons import Entry, Lesson
from hardwon.store import bookmarks, failures, ledger, traces
from hardwon.store import fixes as stored_fixes
from hardwon.store.context import Context

REASON = "its steps, judged again, do not show that this is the fix"

_VERSION = 2
"""The fixes of every version below this one are judged."""
_BOOKMARK = derived_id("fixes judged again", _VERSION)
_SLICE = 20
_MOST_SIGHTINGS = 4


def run_slice(ctx: Context) -> None:
    """Judge the next few older fixes. Commands run this chore, so it loads little when there are none."""
    bookmark = bookmarks.get(ctx, _BOOKMARK)
    for lesson in stored_fixes.of_older_versions(ctx, _VERSION, after=bookmark.version, limit=_SLICE):
        with ctx.db.write():
            if not evidence.is_vouched_for(ctx, lesson) and _is_refuted(ctx._replace(remote=True), lesson):
                entry = Entry("retired", lesson.project, note=REASON, id=derived_id(_BOOKMARK))
                ledger.append(ctx, lesson, entry._replace(content={evidence.HERE_ONLY: True}))
            bookmarks.save(ctx, bookmark._replace(version=lesson.id))


def _is_refuted(ctx: Context, lesson: Lesson) -> bool:
    """Whether the lesson's steps are here and do not yield it. Any other fix that they yield is recorded."""
    from hardwon.learn.failures import failed_step, fixes, mining
    from hardwon.parsing import signatures

    old = fixes.of(lesson)
    if not old:
        return False
    sightings = failures.that_taught(ctx, lesson, _MOST_SIGHTINGS)
    for sighting in sightings:
        trace = traces.require(ctx, sighting.trace)
        [failed] = failures.steps(ctx, trace, [sighting.id])
        if not failed_step.read(failed).matters or failed_step.was_stopped(trace, failed):
            continue
        attempts = ((step, mining.recovery(ctx, trace, failed, step)) for step in failures.after(ctx, trace, failed))
        step, recovery = next(((step, found) for step, found in attempts if found), (failed, None))
        if not recovery:
            continue
        failure, fix, steps_taken = recovery
        if fix and fix.remedy == old.remedy and signatures.reads_as(old.error, failure.problem):
            return False
        # Under today's signature, so that the next sighting can be seen to repeat this one.
        failures.close(ctx, failed, steps_taken, fix.mark if fix else fixes.error_id(failure.problem.signature))
        if fix:
            fixes.record(ctx, trace, fix, failure, step, steps_taken)
    return bool(sightings)
