"""What waits for a person's decision, and carrying the decision out."""

from hardwon import kinds
from hardwon.lessons import clashes, proposals
from hardwon.lessons.clashes import Clash
from hardwon.lessons.explaining import last_note
from hardwon.model import clock
from hardwon.model.errors import Refused
from hardwon.model.lessons import DEFAULT_RATING, DISCREDITED, TRUSTED, Entry, Lesson
from hardwon.model.text import counted
from hardwon.store import insights, ledger, listings, notices
from hardwon.store.context import Context, Scope
from hardwon.store.listings import Page, Window

_ALL = Window(1, 2**31)
HANDFUL = 5


def held(ctx: Context, scope: Scope, *, every: bool = False) -> list[tuple[Lesson, str]]:
    """Each with the reason. Risky fixes come first. See `worth_a_decision` for those that only `every` includes."""
    found = listings.of_held_lessons(ctx, scope, _ALL).rows if every else worth_a_decision(ctx, scope)
    return [(lesson, _why_held(ctx, lesson)) for lesson in found]


def worth_a_decision(ctx: Context, scope: Scope) -> list[Lesson]:
    """Return the held lessons. Those that hardwon noticed and has little evidence for only fill up a handful.

    What the person has settled this week takes up its place still, or the queue would refill as they work through it.
    A sequence of commands that ran only once is no routine yet, and is always left out.
    """
    found = listings.of_held_lessons(ctx, scope, _ALL).rows
    slight = [lesson.id for lesson in found if _is_slight(ctx, lesson)]
    taken = len(found) - len(slight) + listings.settled_count(ctx, scope, since=clock.now() - 7 * clock.DAY)
    chance = {lesson.id for lesson in found if kinds.annotations(lesson).source == "mined" and lesson.confidence == 1}
    filling = [one for one in slight if one not in chance][: max(HANDFUL - taken, 0)]
    left_out = set(slight) - set(filling)
    return [lesson for lesson in found if lesson.id not in left_out]


def held_count(ctx: Context, scope: Scope = None) -> int:
    return listings.of_held_lessons(ctx, scope, Window(1, 1)).total


def held_page(ctx: Context, scope: Scope, window: Window, *, every: bool = False) -> Page[tuple[Lesson, str]]:
    page = listings.of_held_lessons(ctx, scope, window) if every else window.of(worth_a_decision(ctx, scope))
    return page.holding([(lesson, _why_held(ctx, lesson)) for lesson in page.rows])


def clashing(ctx: Context, scope: Scope) -> list[Clash]:
    """Those that nobody has settled or dismissed, and those whose loser has been supported since the person chose."""
    found = (clash for clash in clashes.find(ctx) if scope is None or clash.project in scope)
    return [clash for clash in found if not _is_dismissed(ctx, clash) or clashes.is_disputed(ctx, clash)]


def why_waiting(ctx: Context, lesson: Lesson) -> str:
    """Return what the person is asked about a lesson that is held, questioned or has a proposal, or else ""."""
    return _why_held(ctx, lesson) if lesson.state == "held" or lesson.proposal else lesson.question


def stale(ctx: Context, scope: Scope) -> list[tuple[Lesson, str]]:
    """Lessons that are questioned, in doubt, mislead or have long gone unconfirmed, each with the reason."""
    return stale_page(ctx, scope, _ALL).rows


def stale_page(ctx: Context, scope: Scope, window: Window) -> Page[tuple[Lesson, str]]:
    idle_since = clock.now() - round(ctx.settings.staleness_days * clock.DAY)
    page = listings.of_doubted_lessons(ctx, scope, window, seen_before=idle_since, score_below=DISCREDITED)
    return page.holding([(lesson, _why_stale(lesson)) for lesson in page.rows])


def require_person(ctx: Context, action: str) -> None:
    """Refuse what only the person may do. `action` follows "can", as in "approve a lesson"."""
    if ctx.origin != "user":
        raise only_the_person(action)


def only_the_person(action: str) -> Refused:
    return Refused(f"Only the user can {action}, and an agent ran this. They can run it in a terminal of their own.")


def approve(ctx: Context, lesson: Lesson, note: str) -> Lesson:
    """A person vouches for it: it is released or restored, counts as confirmed, and leads where it clashes."""
    with ctx.db.write():
        lesson = proposals.carry_out(ctx, lesson)
        home = lesson.projects[0]
        vouched = [Entry("approved", home, note=note, content=TRUSTED if lesson.doubt else None)]
        if lesson.score <= DISCREDITED:
            vouched.append(Entry("rated", home, DEFAULT_RATING))
        was_held = lesson.state == "held"
        lesson = ledger.append(ctx, lesson, *vouched)
        lost_in = [clash.project for clash in clashes.find(ctx, [lesson]) if clash.loser.id == lesson.id]
        for project in lost_in or ([] if was_held else [home]):
            ctx.require_writable(project)
            lesson = ledger.append(ctx, lesson, Entry("observed", project))
        clashes.report(ctx)
        for clash in clashes.find(ctx, [lesson]):
            if clash.leader.id == lesson.id and (insight := insights.get(ctx, clashes.insight_id(clash))):
                insights.dismiss(ctx, insight, note or "settled in review")
    return lesson


def retire(ctx: Context, lesson: Lesson, note: str) -> Lesson:
    """It is no longer delivered, and keeps its history."""
    with ctx.db.write():
        lesson = ledger.append(ctx, lesson, Entry("retired", lesson.projects[0], note=note))
        clashes.report(ctx)
    return lesson


def restore(ctx: Context, lesson: Lesson, note: str) -> Lesson:
    """Undo its retirement. Unlike an approval, this confirms nothing and lifts no hold."""
    if lesson.state != "retired":
        raise Refused("This lesson is not retired, so there is nothing to undo.")
    with ctx.db.write():
        lesson = ledger.append(ctx, lesson, Entry("restored", lesson.projects[0], note=note))
        notices.withdraw_retirement(ctx, lesson.id)
        clashes.report(ctx)
    return lesson


def dismiss(ctx: Context, lesson: Lesson, note: str) -> Lesson:
    """It stays as it is, and the question or proposal about it is dropped."""
    if not lesson.question and not lesson.proposal:
        raise Refused(f"Nobody has questioned {lesson.id} or proposed a change to it. Approve or retire it instead.")
    return ledger.append(ctx, lesson, Entry("questioned", lesson.projects[0], note=note))


def share(ctx: Context, lesson: Lesson, note: str) -> Lesson:
    """What was one person's becomes the team's."""
    if not kinds.of(lesson).can_be_shared:
        raise Refused(f"A {lesson.kind.replace('_', ' ')} describes only this machine, and is never shared.")
    with ctx.db.write():
        shared = ledger.append(
            ctx, lesson, Entry("edited", lesson.projects[0], note=note, content={"audience": "team"})
        )
        # An instruction is stored without a project, and a sync sends only a project's own lessons.
        return ledger.give_to_its_project(ctx, shared)


def _is_dismissed(ctx: Context, clash: Clash) -> bool:
    insight = insights.get(ctx, clashes.insight_id(clash))
    return bool(insight and insight.dismissed)


def _is_slight(ctx: Context, lesson: Lesson) -> bool:
    """Whether a miner holds it, and saw it only once or only counted it as a routine."""
    if lesson.proposal or (lesson.confidence > 1 and kinds.annotations(lesson).source != "mined"):
        return False
    return all(entry.origin == "mined" for entry in ledger.entries(ctx, lesson.id, ["held"]))


def _why_held(ctx: Context, lesson: Lesson) -> str:
    if proposal := proposals.of(lesson):
        return proposal.reason
    return last_note(ledger.entries(ctx, lesson.id, ["held"]), "held")


def _why_stale(lesson: Lesson) -> str:
    if lesson.question:
        return lesson.question
    if doubt := lesson.doubt:
        return f"agents are no longer told it, since {doubt}"
    if lesson.score < DISCREDITED:
        return f"it has mostly not helped (score {lesson.score})"
    return f"not confirmed for {counted((clock.now() - lesson.last_seen) // clock.DAY, 'day')}"
