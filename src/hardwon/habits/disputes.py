"""Bringing clashes to a person's notice, as insights."""

from collections.abc import Iterable

from hardwon.habits import clashes
from hardwon.habits.clashes import Clash
from hardwon.habits.records import pattern_of
from hardwon.model.ids import derived_id
from hardwon.model.lessons import Lesson
from hardwon.model.records import GLOBAL, Insight
from hardwon.model.text import one_line
from hardwon.store import insights, projects
from hardwon.store.context import Context

SOURCE = "clash"


def report(ctx: Context, changed: Iterable[Lesson] | None = None) -> None:
    """Have one insight for each clash, and no others. Given the lessons that changed, it looks at those first."""
    whole_store = ctx._replace(allowed=None)
    if changed is None or clashes.on_same_topics(whole_store, changed):
        labels = projects.labels(whole_store)
        insights.reconcile(whole_store, SOURCE, [_insight(clash, labels) for clash in find(whole_store)])


def find(ctx: Context, lessons: Iterable[Lesson] | None = None) -> list[Clash]:
    """The clashes on the topics of `lessons`, or all. One that is the same everywhere is listed once, as global."""
    found = []
    for rivals in clashes.on_same_topics(ctx, lessons):
        everywhere = clashes.judge(ctx, rivals, GLOBAL)
        found += everywhere
        for project in sorted({project for rival in rivals for project in rival.projects} - {GLOBAL}):
            local = clashes.judge(ctx, rivals, project) if ctx.sees(project) else []
            found += [clash for clash in local if clash._replace(project=GLOBAL) not in everywhere]
    return found


def insight_id(clash: Clash) -> str:
    """It names the leader, so that a dismissed clash is raised anew when the lead passes."""
    return derived_id(SOURCE, clash.leader.id, clash.loser.id, clash.project)


def describe(clash: Clash, labels: dict[str, str]) -> str:
    leader, loser = (one_line(pattern_of(lesson), 120) for lesson in (clash.leader, clash.loser))
    where = f" in {labels.get(clash.project, clash.project)}" if clash.project else ""
    return f'"{leader}" contradicts "{loser}"{where}. The first leads, and the second is not delivered.'


def _insight(clash: Clash, labels: dict[str, str]) -> Insight:
    content = f"[drift] {describe(clash, labels)} Settle it with `hardwon review`."
    return Insight(insight_id(clash), "drift", "W", clash.project, content, [clash.leader.id, clash.loser.id], SOURCE)
