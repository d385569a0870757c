"""Which of two contradicting lessons leads in a project. Neither is changed, so the lead can pass back."""

from collections.abc import Iterable, Sequence

from hardwon.model import stances
from hardwon.model.lessons import Lesson
from hardwon.model.records import GLOBAL
from hardwon.store import lessons as stored
from hardwon.store.context import Context

SUPPORT = ("observed", "verified", "helped", "imported")
"""The kinds of entry that speak for a lesson."""


def leading(ctx: Context, lessons: Iterable[Lesson], project: str | None) -> list[Lesson]:
    """`lessons`, in order, without those that lose to any active lesson that applies in `project`.

    `project` is as `projects.for_read` gives it: with None, all projects count as one.
    """
    lessons = list(lessons)
    beaten = overruled(ctx, lessons, project)
    return [lesson for lesson in lessons if lesson.id not in beaten]


def overruled(ctx: Context, lessons: Sequence[Lesson], project: str | None) -> dict[str, Lesson]:
    """The ids of the lessons on these lessons' topics that lose in `project`, each with the one that it loses to."""
    beaten: dict[str, Lesson] = {}
    for rivals in on_same_topics(ctx, lessons, project):
        standing: list[Lesson] = []
        for lesson in sorted(rivals, key=lambda rival: _claim(ctx, rival, project), reverse=True):
            if leader := next((other for other in standing if contradict(lesson, other)), None):
                beaten[lesson.id] = leader
            else:
                standing.append(lesson)
    return beaten


def contradict(one: Lesson, other: Lesson) -> bool:
    return stances.of(one).contradicts(stances.of(other))


def on_same_topics(ctx: Context, lessons: Sequence[Lesson], project: str | None) -> list[list[Lesson]]:
    """Groups of two or more active lessons that apply in `project` and share a topic with one of `lessons`."""
    groups: dict[str, list[Lesson]] = {stances.of(lesson).topic: [] for lesson in lessons}
    groups.pop("", None)
    for lesson in stored.select(ctx, None if project is None else (project, GLOBAL)) if groups else ():
        groups.get(stances.of(lesson).topic, []).append(lesson)
    return [group for group in groups.values() if len(group) > 1]


def _claim(ctx: Context, lesson: Lesson, project: str | None) -> tuple[bool, bool, int, str]:
    """Evidence from this project counts first, then the asker's own, and only then the newer."""
    author = ctx.author or ctx.settings.author
    rows = ctx.db.all(
        "SELECT project, author, max(time) FROM evidence WHERE lesson = :lesson AND kind IN :kinds"
        " GROUP BY project, author",
        lesson=lesson.id,
        kinds=SUPPORT,
    )
    claims = [(where == project, who == author, time, lesson.id) for where, who, time in rows]
    return max(claims, default=(False, False, 0, lesson.id))
