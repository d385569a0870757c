import click

from hardwon.cli import options, output, results, scope
from hardwon.cli.options import open_context
from hardwon.clients.setup import plans
from hardwon.delivery import guards
from hardwon.model.lessons import Lesson
from hardwon.model.records import Json
from hardwon.operations import references
from hardwon.store import projects


@click.command("guard")
@click.argument("lesson_id", required=False, metavar="[ID]", shell_complete=options.complete_lesson)
@click.option("--off", is_flag=True, help="Let the command run again.")
@scope.scope_options
@output.json_option
def command(lesson_id: str | None, off: bool, project: str, every: bool, as_json: bool) -> None:
    """Stop a command that is known to fail, before it runs.

    ID is a lesson about that command, such as a fix. The agent is stopped once in a conversation, and is told the fix;
    if it sends the command again, that runs. Without an ID, it lists the lessons that can have a guard.

    \b
    Examples:
      hardwon guard
      hardwon guard k3vq
      hardwon guard k3vq --off
    """
    if off and not lesson_id:
        raise click.UsageError("--off needs the ID of a lesson. `hardwon guard` lists them.")
    ctx = open_context()
    if not lesson_id:
        covered = scope.chosen(ctx, project, every, as_json)
        found = guards.candidates(ctx, projects.nearby(ctx, covered.project))
        _list(found, covered, as_json)
        return
    lesson = guards.switch(ctx, references.lesson(ctx, lesson_id), on=not off)
    changes = [] if off else plans.add_pre_tool_hooks(ctx)
    if as_json:
        output.print_json(_record(lesson))
    else:
        output.say(f"{'No longer guarded' if off else 'Guarded'}: {lesson.text}")
    if not off and not lesson.is_usable:
        output.note(f"For now the guard stops nothing. The lesson is {results.state_of(ctx, lesson)}.")
    results.warn_if_off(ctx)
    for change in changes:
        output.note(change)


def _record(lesson: Lesson) -> Json:
    return {
        "id": lesson.id,
        "guard": bool(lesson.guard),
        "command": lesson.trigger.partition(":")[2],
        "text": lesson.text,
    }


def _list(found: list[Lesson], covered: scope.Scope, as_json: bool) -> None:
    if as_json:
        output.print_json(list(map(_record, found)))
        return
    rows = [(lesson.id, "on" if lesson.guard else "off", results.text_of(lesson)) for lesson in found]
    output.table(("ID", "GUARD", "LESSON"), rows, empty=covered.nothing("No lesson names a command to stop"))
    results.explain_slots(*(lesson.text for lesson in found))
