"""What hooks know to be running now: conversations with a person in them, and some of their agents' commands.

A recording never writes here, so a transcript cannot pass for the person at the keyboard.
"""

from hardwon.model import clock, limits
from hardwon.model.ids import derived_id
from hardwon.store import gate
from hardwon.store.context import Context

_IDLE_CONVERSATION = 12 * clock.HOUR
"""Not every client reports the end of a conversation."""
_LONGEST_COMMAND = clock.HOUR


def conversations(ctx: Context, project: str) -> list[str]:
    """Return the traces of a project's running conversations, the most recently active first."""
    return ctx.db.column(
        "SELECT id FROM traces JOIN running_conversations ON trace = id"
        " WHERE project = :project AND updated > :since ORDER BY updated DESC",
        project=project,
        since=clock.now() - _IDLE_CONVERSATION,
    )


def is_in_turn(ctx: Context, trace: str) -> bool:
    """Whether the conversation's last prompt has not been followed by a stop."""
    return bool(ctx.db.value("SELECT in_turn FROM running_conversations WHERE trace = :trace", trace=trace))


def mark(ctx: Context, trace: str, *, in_turn: bool) -> None:
    """Note that a conversation is running, and that a turn begins or is over. Either way its commands have ended."""
    ctx.db.insert("running_conversations", {"trace": trace, "in_turn": int(in_turn)}, replace_on="trace")
    ctx.db.execute("DELETE FROM running_commands WHERE trace = :trace", trace=trace)


def end_conversation(ctx: Context, trace: str) -> None:
    ctx.db.execute("DELETE FROM running_conversations WHERE trace = :trace", trace=trace)
    ctx.db.execute("DELETE FROM running_commands WHERE trace = :trace", trace=trace)


def commands(ctx: Context, besides: str = "") -> list[str]:
    """Return the line of each running command, but for those of the trace `besides`."""
    sql = "SELECT line FROM running_commands WHERE time > :since AND trace <> :besides"
    return ctx.db.column(sql, since=clock.now() - _LONGEST_COMMAND, besides=besides)


def commands_before(ctx: Context, trace: str) -> list[str]:
    """Return the line of each running command that began before a conversation did, and so may have started it."""
    sql = (
        "SELECT line FROM running_commands WHERE time > :since AND trace <> :trace"
        " AND time <= (SELECT started FROM traces WHERE id = :trace)"
    )
    return ctx.db.column(sql, since=clock.now() - _LONGEST_COMMAND, trace=trace)


def begin_command(ctx: Context, trace: str, line: str) -> None:
    row = {"trace": trace, "id": derived_id(line), "line": gate.clean(line, limits.PROSE), "time": clock.now()}
    ctx.db.insert("running_commands", row, replace_on="trace, id")


def end_command(ctx: Context, trace: str, line: str) -> None:
    ctx.db.execute("DELETE FROM running_commands WHERE trace = :trace AND id = :id", trace=trace, id=derived_id(line))
