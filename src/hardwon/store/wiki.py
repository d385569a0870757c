"""Wiki pages. Every version is kept, and only the newest can be found by search."""

from typing import Final

from hardwon.model import clock, limits
from hardwon.model.ids import new_id
from hardwon.model.records import WikiPage
from hardwon.store import documents, gate
from hardwon.store.context import IN_SCOPE, Context, Scope, in_scope
from hardwon.store.search import index

COLUMNS: Final = "id, section, project, content, version, created"


def save(ctx: Context, section: str, project: str, content: str, *, keep_id: str = "", created: int = 0) -> WikiPage:
    """Add the section's next version."""
    section, content = gate.clean(section.strip(), limits.NAME), gate.clean(content, limits.TEXT)
    with ctx.db.write(project=project):
        last = ctx.db.one(
            "SELECT id, version FROM wiki_pages WHERE project = :project AND section = :section"
            " ORDER BY version DESC LIMIT 1",
            project=project,
            section=section,
        )
        page = WikiPage(
            keep_id or new_id(), section, project, content, last[1] + 1 if last else 1, created or clock.now()
        )
        if ctx.db.insert("wiki_pages", page._asdict()):
            index.drop(ctx, [last[0]] if last else [])
            documents.publish(ctx, documents.of_page(page))
    return page


def get(ctx: Context, page_id: str) -> WikiPage | None:
    row = ctx.db.one(f"SELECT {COLUMNS} FROM wiki_pages WHERE id = :id", id=page_id)
    return WikiPage(*row) if row and ctx.sees(row[2]) else None


def latest(ctx: Context, scope: Scope, section: str = "") -> list[WikiPage]:
    """The newest version of each section, by section."""
    rows = ctx.db.all(
        f"SELECT {COLUMNS} FROM wiki_pages page WHERE {IN_SCOPE}"
        " AND :section IN ('', section) AND version ="
        " (SELECT max(version) FROM wiki_pages WHERE project = page.project AND section = page.section)"
        " ORDER BY section, project",
        section=section,
        **in_scope(ctx.narrow(scope)),
    )
    return [WikiPage(*row) for row in rows]


def versions(ctx: Context, page: WikiPage) -> list[WikiPage]:
    """All versions of this page's section, newest first."""
    rows = ctx.db.all(
        f"SELECT {COLUMNS} FROM wiki_pages WHERE project = :project AND section = :section ORDER BY version DESC",
        project=page.project,
        section=page.section,
    )
    return [WikiPage(*row) for row in rows]
