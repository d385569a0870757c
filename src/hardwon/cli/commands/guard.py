import click

from hardwon.cli import output
from hardwon.cli.options import open_context
from hardwon.clients.setup import plans
from hardwon.delivery import guards
from hardwon.model.lessons import Lesson
from hardwon.model.records import Json
from hardwon.store import lessons, projects


@click.command("guard")
@click.argument("lesson_id", required=False, metavar="[ID]")
@click.option("--off", is_flag=True, help="Remove the lesson's guard.")
@output.json_option
def command(lesson_id: str | None = None, off: bool = False, as_json: bool = False) -> None:
    """Have a command that is known to fail declined before it runs.

    The agent is given the fix as the reason, once in a conversation; if it sends the command again, that runs.
    Without an ID, lists this project's lessons that can have a guard.

    \b
    Examples:
      hardwon guard
      hardwon guard k3vq7m2xw5ab
      hardwon guard k3vq7m2xw5ab --off
    """
    if off and not lesson_id:
        raise click.UsageError("--off needs the ID of a lesson. `hardwon guard` lists them.")
    ctx = open_context()
    if not lesson_id:
        _list([_record(lesson) for lesson in guards.candidates(ctx, projects.nearby(ctx))], as_json)
        return
    lesson = guards.switch(ctx, lessons.require(ctx, lesson_id, "ID"), on=not off)
    changes = [] if off else plans.add_pre_tool_hooks(ctx)
    if as_json:
        output.print_json(_record(lesson))
    else:
        output.say(f"{'No longer guarded' if off else 'Guarded'}: {lesson.text}")
    for change in changes:
        output.note(change)


def _record(lesson: Lesson) -> Json:
    return {
        "id": lesson.id,
        "guard": bool(lesson.guard),
        "command": lesson.trigger.partition(":")[2],
        "text": lesson.text,
    }


def _list(records: list[Json], as_json: bool) -> None:
    if as_json:
        output.print_json(records)
        return
    rows = [(record["id"], "on" if record["guard"] else "off", record["text"]) for record in records]
    output.table(("ID", "Guard", "Lesson"), rows, empty="No lesson here names a command to decline yet.")
