"""What the person is yet to be told about a change that they did not see being made. Hooks and commands say it."""

from collections.abc import Sequence
from typing import Literal, get_args

from hardwon.model import clock, limits
from hardwon.model.ids import derived_id
from hardwon.model.records import GLOBAL
from hardwon.store import gate, running
from hardwon.store.context import Context
from hardwon.store.database import Database

Change = Literal["edited", "retired", "forgotten"]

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


def of_rule_files(ctx: Context, lesson_id: str, change: Change) -> None:
    """Say which rule files were given a lesson that has now been edited, retired or forgotten."""
    for project, name in _exports(ctx, lesson_id):
        add(ctx, project, _about_file(project, name, change))


def withdraw_retirement(ctx: Context, lesson_id: str) -> None:
    """Drop the notices that `of_rule_files` queued when this lesson was retired."""
    _withdraw(ctx, _exports(ctx, lesson_id), ["retired"])


def withdraw_for_file(ctx: Context, project: str, name: str) -> None:
    """Drop the notices that ask for a rule file to be rewritten, now that it has been."""
    _withdraw(ctx, [(project, name)], get_args(Change))


def _exports(ctx: Context, lesson_id: str) -> list[tuple[str, str]]:
    sql = "SELECT DISTINCT project, note FROM evidence WHERE lesson = :id AND kind = 'exported' ORDER BY note"
    return ctx.db.all(sql, id=lesson_id)


def _about_file(project: str, name: str, change: Change) -> str:
    rewrite = f"hardwon export-platform {name} --write" + ("" if project else " --user")
    return f"A lesson that was written to {name} has been {change}. To rewrite the file: `{rewrite}`"


def _withdraw(ctx: Context, files: list[tuple[str, str]], changes: Sequence[Change]) -> None:
    for project, name in files:
        texts = [_about_file(project, name, change) for change in changes]
        ctx.db.execute("DELETE FROM notices WHERE project = :project AND text IN :texts", project=project, texts=texts)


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
