"""Whether agents are really told a lesson. One that is stored as active may be paused, overruled or discredited."""

from hardwon import kinds
from hardwon.learn.instructions import twins
from hardwon.lessons import clashes
from hardwon.model.lessons import DISCREDITED, Lesson
from hardwon.model.records import GLOBAL
from hardwon.store import projects
from hardwon.store.context import Context


def true_state(ctx: Context, project: str, lesson: Lesson) -> str:
    """Return, in a word or a few, why agents in a project are not told a lesson, or "" if they are."""
    if lesson.status != "active":
        return lesson.status
    if not lesson.is_usable:
        return "paused"
    if lesson.score < DISCREDITED:
        return "discredited"
    where = [project] if project != projects.EVERY and {project, GLOBAL} & set(lesson.reach) else lesson.reach
    rivals = clashes.on_same_topics(ctx, [lesson])
    lost = [one for one in where if clashes.loses(ctx, lesson, rivals, one) or _is_replaced(ctx, lesson, one)]
    return "" if not lost else "overruled" if lost == where else "overruled in some projects"


def _is_replaced(ctx: Context, lesson: Lesson, project: str) -> bool:
    """Whether a project has an instruction of its own in place of this wider one."""
    if project == GLOBAL or not kinds.PREFERENCE.includes(lesson) or lesson.reach == [project]:
        return False
    return any(lesson.id in other.overrides and other.state == "active" for other in twins.standing(ctx, project))
