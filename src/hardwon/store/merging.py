"""Making two lessons one, with the history of both."""

from hardwon.model.errors import Refused
from hardwon.model.ids import derived_id
from hardwon.model.lessons import Entry, Lesson
from hardwon.store import aliases, graph, ledger
from hardwon.store.context import Context
from hardwon.store.search import index

_ABOUT_THE_OLD_RECORD = ("held", "approved", "retired", "questioned")


def merge(ctx: Context, old: Lesson, target: Lesson) -> Lesson:
    """Move `old`'s evidence to `target`, whose words and state stay. `old`'s id and key then lead to `target`."""
    for project in (*old.projects, *target.projects):
        ctx.require_writable(project)
    if ctx.origin != "user" and ledger.is_final(ctx, old):
        raise Refused(f"The user has approved, edited or retired {old.key!r}, so only they can merge it into another.")
    words = {"text": target.text, "reason": target.reason, **target.detail}
    spoken = {name for name, value in words.items() if value} | {"category"}
    moved = [
        entry._replace(content={name: value for name, value in (entry.content or {}).items() if name not in spoken})
        for entry in ledger.entries(ctx, old.id)
        if entry.kind not in _ABOUT_THE_OLD_RECORD
    ]
    with ctx.db.write():
        _move_edges(ctx, old.id, target.id)
        index.drop(ctx, [old.id])
        ctx.db.execute("DELETE FROM lessons WHERE id = :id", id=old.id)
        for old_id in {old.id, old.identity.id}:
            aliases.add(ctx, old_id, target.id, old.key)
        merged = ledger.append(ctx, target, *moved)
        # Imported counts are floors, and two floors do not add up by themselves.
        total = old.confidence + target.confidence
        if merged.confidence < total:
            entry_id = derived_id("merge", old.id, target.id)
            floor = Entry("imported", target.projects[0], total, note=f"merged with {old.key}", id=entry_id)
            merged = ledger.append(ctx, merged, floor._replace(time=merged.last_seen + 1))
    return merged


def _move_edges(ctx: Context, old: str, target: str) -> None:
    for edge in graph.edges(ctx, old):
        ctx.db.execute("DELETE FROM edges WHERE id = :id", id=edge.id)
        start, end = (target if record == old else record for record in (edge.source, edge.target))
        if start != end:
            ctx.db.insert("edges", edge._replace(source=start, target=end)._asdict())
