"""The wiki, which the agent writes from what the memory holds."""

from collections import defaultdict
from typing import Annotated, NamedTuple

from hardwon import kinds
from hardwon.knowledge import shapes
from hardwon.lessons import clashes
from hardwon.model import clock, limits
from hardwon.model.lessons import Lesson
from hardwon.model.records import Json, WikiPage
from hardwon.operations.arguments import Arg
from hardwon.operations.codec import encode
from hardwon.operations.declare import Project, resource, tool
from hardwon.store import graph, lessons, projects, wiki
from hardwon.store.context import Context
from hardwon.store.database import to_json

_PROMPT = (
    "Write three short Markdown sections for each project: pat (what works), err (mistakes and their fixes) and"
    " pref (preferences). Keep what still holds in existing_wiki. Save them with mem_commit_wiki."
)


class Section(NamedTuple):
    sec: Annotated[
        str,
        Arg(
            "pat (what works), err (mistakes), pref (preferences) or any name", synonyms=("section",), most=limits.NAME
        ),
    ]
    x: Annotated[str, Arg("Markdown", synonyms=("content",), most=limits.TEXT)]
    j: Project = ""


@tool("memory", read_only=True, encode=encode)
def mem_get_wiki(ctx: Context, j: Project = "", sec: Annotated[str, Arg("section", most=limits.NAME)] = "") -> Json:
    """Read the wiki: summaries of a project's lessons, saved with mem_commit_wiki.

    Without `j`, those of all projects; with it, that project's alone.
    """
    pages = _pages(ctx, wiki.latest(ctx, projects.only(ctx, j), sec.strip()))
    return {"n": len(pages), "pages": pages}


@tool("memory")
def mem_commit_wiki(ctx: Context, sections: list[Section]) -> Json:
    """Save the wiki sections that you wrote, each as a new version."""
    placed = [(item, projects.for_write(ctx, item.j)) for item in sections]
    named = {project for _, project in placed}

    def save() -> list[WikiPage]:
        # Two writers that each held one project and waited for another would deadlock, so these take turns.
        with ctx.db.write(project=min(named) if len(named) == 1 else None):
            return [wiki.save(ctx, item.sec, project, item.x) for item, project in placed]

    pages = ctx.db.side_by_side(save)
    return {"ok": True, "saved": len(pages), "ids": [page.id for page in pages]}


@tool("memory", read_only=True, encode=encode)
def mem_regenerate_wiki(ctx: Context, j: Project = "") -> Json:
    """When the user wants the wiki rewritten: get the lessons and current pages to write it from. It saves nothing.

    It writes nothing. It holds the best 200 patterns, 20 corrections and 20 anti-patterns, and the current pages.
    """
    labels, named = projects.labels(ctx), projects.for_read(ctx, j.strip() or projects.EVERY)

    def best(kind: str, most: int) -> list[tuple[Lesson, Json]]:
        # Each is judged where its page will be read: in the named project, or else in its own.
        judged_in = defaultdict(list)
        for lesson in lessons.select(ctx, projects.anywhere(ctx, j), kinds=[kind]):
            judged_in[named or lesson.project].append(lesson)
        found = [lesson for where, own in judged_in.items() for lesson in clashes.leading(ctx, own, where, scored=True)]
        ranked = sorted(found, key=lambda lesson: -lesson.score)[:most]
        return [(lesson, {"j": labels.get(lesson.project) or None}) for lesson in ranked]

    context = {
        "pat": [shapes.pattern(lesson) | project for lesson, project in best(kinds.PATTERN.name, 200)],
        "cor": [shapes.correction(lesson) | project for lesson, project in best(kinds.CORRECTION.name, 20)],
        "anti": [shapes.anti_pattern(lesson) | project for lesson, project in best(kinds.ANTI_PATTERN.name, 20)],
        "entity_counts": graph.counts(ctx),
        "existing_wiki": _pages(ctx, wiki.latest(ctx, projects.only(ctx, j))),
    }
    return {"context": context, "prompt": _PROMPT}


@resource("memory://wiki/latest", "memory")
def latest_wiki(ctx: Context) -> str:
    """The newest version of each wiki section."""
    labels = projects.labels(ctx)
    return to_json(
        [
            {
                "id": page.id,
                "section": page.section,
                "project": labels.get(page.project) or None,
                "content": page.content,
                "version": page.version,
                "created_at": clock.iso(page.created),
            }
            for page in wiki.latest(ctx, None)
        ]
    )


def _pages(ctx: Context, pages: list[WikiPage]) -> list[Json]:
    labels = projects.labels(ctx)
    return [{"sec": p.section, "j": labels.get(p.project) or None, "x": p.content, "ver": p.version} for p in pages]
