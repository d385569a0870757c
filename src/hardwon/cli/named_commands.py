"""What `show`, `why`, `forget` and `edit` do with a command that the briefing names."""

import shlex

from hardwon.cli import output
from hardwon.delivery.commands import described, label
from hardwon.learn.commands.working import WorkingCommand
from hardwon.model import clock
from hardwon.model.errors import InvalidInput
from hardwon.model.records import Json
from hardwon.operations import named_commands
from hardwon.operations.tools.instructions import remember
from hardwon.store.context import Context


def explain(ctx: Context, command: WorkingCommand, limit: int, as_json: bool) -> None:
    passes = [
        {"time": clock.iso(run.time), "step": run.step, "folder": run.folder or ".", "command": run.command}
        for run in named_commands.passes(ctx, command)[:limit]
    ]
    if as_json:
        output.print_json({"kind": "command", "command": command.command, "passes": passes})
        return
    output.heading(_line(command))
    output.say("The briefing names it, since it passed in these steps. `hardwon show STEP` opens one.\n")
    rows = ((output.local_date(one["time"]), one["step"], one["folder"], one["command"]) for one in passes)
    output.table(("DATE", "STEP", "FOLDER", "COMMAND"), rows)
    text = shlex.quote(command.command)
    output.note(f'To remove it: `hardwon forget {text}`. To correct it: `hardwon edit {text} "COMMAND"`.')


def forget(ctx: Context, command: WorkingCommand, yes: bool) -> tuple[Json, str]:
    output.confirm(f"Take this out of the briefing? {_line(command)}", yes)
    named_commands.remove(ctx, command)
    return {"ok": True, "forgotten": "command", "command": command.command}, _removed(ctx, command)


def correct(ctx: Context, command: WorkingCommand, right: str, as_json: bool) -> None:
    """The right command has not been seen to pass, so it is kept as the person's instruction."""
    right = right.strip("` \n")
    if not right or right == command.command:
        raise InvalidInput(f'Give the right command, as in `hardwon edit {shlex.quote(command.command)} "COMMAND"`.')
    text = f"{label(command)}: use `{right}`, not `{command.command}`."
    with ctx.db.write():
        named_commands.remove(ctx, command)
        result = remember(ctx, text, text)
    if as_json:
        output.print_json(result)
    else:
        output.say(f"{_removed(ctx, command)}\n{result['message']}")


def point_out_contrary(ctx: Context, instruction: str) -> None:
    for command in named_commands.spoken_against(ctx, instruction):
        removal = f"hardwon forget {shlex.quote(command.command)}"
        output.note(f"The briefing also names `{command.command}` as a command that works. To remove it: `{removal}`")


def _removed(ctx: Context, command: WorkingCommand) -> str:
    left = [one for one in named_commands.listed(ctx) if label(one) == label(command)]
    now = f" It now says: {label(command)}: {'; '.join(map(described, left))}" if left else ""
    return f"The briefing no longer names `{command.command}`, unless that passes again.{now}"


def _line(command: WorkingCommand) -> str:
    return f"{label(command)}: {described(command)}"
