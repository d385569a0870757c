"""What `suggest` and its prompts say."""

from collections.abc import Iterable
from itertools import islice

from hardwon import kinds
from hardwon.delivery import shown
from hardwon.model.lessons import Lesson
from hardwon.model.records import GLOBAL
from hardwon.parsing.tokenizer import content_terms
from hardwon.store import projects
from hardwon.store.context import Context


def choose(ctx: Context, proven: Iterable[Lesson], project_name: str, task: str, limit: int) -> list[Lesson]:
    """Return the first `limit` lessons; given a task, of those that share words with it, the closest first."""
    typed, terms = task.strip().casefold(), content_terms(task)

    def fit(lesson: Lesson) -> int:
        text = f"{kinds.title(lesson)} {lesson.text} {lesson.reason} {lesson.trigger}"
        return len(terms & content_terms(text)) + (typed in text.casefold())

    chosen = list(islice(sorted(filter(fit, proven), key=fit, reverse=True) if typed else proven, limit))
    if chosen:
        project = projects.for_read(ctx, project_name)
        where = project if project and project in projects.labels(ctx) else GLOBAL
        shown.as_suggestions(ctx, where, [lesson.id for lesson in chosen])
    return chosen
