"""What the person is yet to be told about a change that they did not see being made. Hooks and commands say it."""

from hardwon.model import clock, limits
from hardwon.model.ids import derived_id
from hardwon.model.records import GLOBAL
from hardwon.store import gate, running
from hardwon.store.context import Context
from hardwon.store.database import Database

UPGRADED = "hardwon has been upgraded. To finish, run `hardwon init` in a terminal, then restart this client."
_UPGRADED_ID = "upgraded"
_KEPT_FOR = 14 * clock.DAY


def add(ctx: Context, project: str, text: str, trace: str = "") -> None:
    """Queue a notice, for the conversation `trace` if it is known. A remote caller has no conversation here."""
    if ctx.remote and not ctx.place:
        return
    text = gate.clean(text, limits.PROSE)
    with ctx.db.write():
        ctx.db.execute("DELETE FROM notices WHERE time < :cutoff", cutoff=clock.now() - _KEPT_FOR)
        # Strictly later than the last, so that they are said in order.
        time = max(clock.now(), (ctx.db.value("SELECT max(time) FROM notices") or 0) + 1)
        row = {"id": derived_id("notice", project, text), "project": project, "trace": trace, "text": text}
        ctx.db.insert("notices", row | {"time": time})


def take(ctx: Context, project: str, trace: str) -> list[str]:
    """Remove and return the notices that a conversation should say, oldest first."""
    rows = ctx.db.all(
        "SELECT id, trace, text FROM notices WHERE project IN :scope ORDER BY time", scope=(project, GLOBAL)
    )
    others = set(running.conversations(ctx, project)) - {trace} if rows else set()
    return _removed(ctx, [(notice, text) for notice, meant_for, text in rows if meant_for not in others])


def take_since(ctx: Context, time: int) -> list[str]:
    """Remove and return the notices from a time on that belong to no conversation: those that a command caused."""
    sql = "SELECT id, text FROM notices WHERE time >= :time AND trace = '' ORDER BY time"
    return _removed(ctx, ctx.db.all(sql, time=time))


def drop_about(ctx: Context, record_id: str) -> None:
    """Remove the notices that name a record or belong to a project, since they may quote what is being forgotten."""
    sql = "DELETE FROM notices WHERE project = :id OR text LIKE :named"
    ctx.db.execute(sql, id=record_id, named=f"%{record_id}%")


def of_rule_files(ctx: Context, lesson_id: str, change: str) -> None:
    """Say which rule files were given a lesson that has now been edited, retired or forgotten."""
    sql = "SELECT DISTINCT project, note FROM evidence WHERE lesson = :id AND kind = 'exported' ORDER BY note"
    for project, name in ctx.db.all(sql, id=lesson_id):
        rewrite = f"hardwon export-platform {name} --write" + ("" if project else " --user")
        add(ctx, project, f"A lesson that was written to {name} has been {change}. To rewrite the file: `{rewrite}`")


def of_upgrade(db: Database) -> None:
    """Ask for the set-up to be renewed, if hooks write to this store: an older version registered fewer of them."""
    if db.dialect == "sqlite" and db.one("SELECT 1 FROM traces WHERE kind = 'conversation'"):
        row = {"id": _UPGRADED_ID, "project": GLOBAL, "trace": "", "text": UPGRADED, "time": clock.now()}
        db.insert("notices", row)


def drop_upgrade(ctx: Context) -> None:
    with ctx.db.write():
        ctx.db.execute("DELETE FROM notices WHERE id = :id", id=_UPGRADED_ID)


def _removed(ctx: Context, found: list[tuple[str, str]]) -> list[str]:
    if found:
        with ctx.db.write():
            ctx.db.execute("DELETE FROM notices WHERE id IN :ids", ids=[notice for notice, _ in found])
    return [text for _, text in found]
