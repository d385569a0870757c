"""Clashes: which of two contradicting lessons leads in a project, and the insights that tell a person of them.

Neither lesson is changed, so the lead can pass back.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from hardwon import kinds
from hardwon.model.ids import derived_id
from hardwon.model.lessons import DISCREDITED, Lesson
from hardwon.model.records import GLOBAL, Insight
from hardwon.model.text import one_line
from hardwon.store import insights, ledger, projects
from hardwon.store.context import Context
from hardwon.store.lessons import contested_topics, on_topic


class Clash(NamedTuple):
    leader: Lesson
    loser: Lesson
    project: str


def leading(ctx: Context, lessons: Iterable[Lesson], project: str | None, *, scored: bool = False) -> list[Lesson]:
    """`lessons`, in order, without the withheld, the discredited, and those that lose to an active one in `project`.

    `project` is as `projects.for_read` gives it: with None, all projects count as one. A caller that shows each
    pattern's score says `scored`, and leaves it to the reader to judge a discredited one.
    """
    lessons = [
        lesson
        for lesson in lessons
        if not lesson.doubt and (lesson.score >= DISCREDITED or (scored and kinds.PATTERN.includes(lesson)))
    ]
    beaten = {clash.loser.id for rivals in on_same_topics(ctx, lessons) for clash in judge(ctx, rivals, project)}
    beaten |= {old for lesson in lessons if project in lesson.projects for old in lesson.overrides}
    return [lesson for lesson in lessons if lesson.id not in beaten]


def on_same_topics(ctx: Context, lessons: Iterable[Lesson] | None = None) -> list[list[Lesson]]:
    """The active lessons of each topic that has more than one: of the topics of `lessons`, or of all."""
    ids = None if lessons is None else [lesson.id for lesson in lessons]
    return [on_topic(ctx, topic) for topic in contested_topics(ctx, ids)]


def judge(ctx: Context, rivals: Sequence[Lesson], project: str | None) -> list[Clash]:
    """The clashes in `project` among lessons of one topic."""
    present = [rival for rival in rivals if project is None or project in rival.reach or GLOBAL in rival.reach]
    sides = {rival.id: kinds.stance(rival) for rival in present}
    if len(set(sides.values())) < 2:
        return []
    standing: list[Lesson] = []
    found = []
    chosen = _choices(ctx, present, project)
    for rival in sorted(present, key=lambda rival: _claim(ctx, rival, project, chosen), reverse=True):
        if leader := next((other for other in standing if sides[other.id].contradicts(sides[rival.id])), None):
            found.append(Clash(leader, rival, project or GLOBAL))
        else:
            standing.append(rival)
    return found


def loses(ctx: Context, lesson: Lesson, topics: Iterable[Sequence[Lesson]], project: str) -> bool:
    """Whether another lesson leads over this one in `project`. `topics` is as `on_same_topics` gives it."""
    return any(clash.loser.id == lesson.id for rivals in topics for clash in judge(ctx, rivals, project))


def is_disputed(ctx: Context, clash: Clash) -> bool:
    """Whether the person chose the leader, and the loser has been supported since."""
    choice = _choices(ctx, [clash.leader, clash.loser], None).get(clash.leader.id)
    return choice is not None and clash.loser.last_seen > choice[1]


def _choices(ctx: Context, rivals: Sequence[Lesson], project: str | None) -> dict[str, tuple[bool, int]]:
    """Return the person's last word for each rival, and whether it was said here. Empty until they approve one."""
    words = {rival.id: ledger.persons_words(ctx, rival.id) for rival in rivals}
    if not any(kind == "approved" for said in words.values() for kind, _, _ in said):
        return {}
    found = {
        rival: [(where == project, time) for _, where, time in said if project is None or where in (project, GLOBAL)]
        for rival, said in words.items()
    }
    return {rival: max(said) for rival, said in found.items() if said}


def _claim(
    ctx: Context, lesson: Lesson, project: str | None, chosen: dict[str, tuple[bool, int]]
) -> tuple[object, ...]:
    """Rank a rival. A discredited one gives way, and the person's choice leads, or else their quoted instruction.

    Then evidence from this project counts, the asker's own, and last the newer.
    """
    is_quoted = kinds.PREFERENCE.includes(lesson) and bool(kinds.PREFERENCE.detail(lesson).quote)
    author = ctx.author or ctx.settings.author
    claims = [(where == project, who == author, time) for where, who, time in ledger.latest_support(ctx, lesson.id)]
    evidence = max(claims, default=(False, False, 0))
    return lesson.score >= DISCREDITED, chosen.get(lesson.id, (False, 0)), is_quoted, evidence, lesson.id


SOURCE = "clash"


def report(ctx: Context, changed: Iterable[Lesson] | None = None) -> None:
    """Have one insight for each clash, and no others. Given the lessons that changed, it looks at those first."""
    whole_store = ctx._replace(allowed=None)
    if changed is None or on_same_topics(whole_store, changed):
        labels = projects.names(whole_store)
        insights.reconcile(whole_store, SOURCE, [_insight(clash, labels) for clash in find(whole_store)])


def find(ctx: Context, lessons: Iterable[Lesson] | None = None) -> list[Clash]:
    """The clashes on the topics of `lessons`, or all. One that is the same everywhere is listed once, as global."""
    found = []
    for rivals in on_same_topics(ctx, lessons):
        everywhere = judge(ctx, rivals, GLOBAL)
        found += everywhere
        for project in sorted({project for rival in rivals for project in rival.projects} - {GLOBAL}):
            local = judge(ctx, rivals, project) if ctx.sees(project) else []
            found += [clash for clash in local if clash._replace(project=GLOBAL) not in everywhere]
    return found


def insight_id(clash: Clash) -> str:
    """It names the leader, so that a dismissed clash is raised anew when the lead passes."""
    return derived_id(SOURCE, clash.leader.id, clash.loser.id, clash.project)


def describe(clash: Clash, labels: dict[str, str]) -> str:
    leader, loser = (one_line(kinds.title(lesson), 120) for lesson in (clash.leader, clash.loser))
    where = f" in {labels.get(clash.project, clash.project)}" if clash.project else ""
    return f'"{leader}" contradicts "{loser}"{where}. Agents are told only the first.'


def _insight(clash: Clash, labels: dict[str, str]) -> Insight:
    content = f"[drift] {describe(clash, labels)} Settle it with `hardwon review`."
    return Insight(insight_id(clash), "drift", "W", clash.project, content, [clash.leader.id, clash.loser.id], SOURCE)
