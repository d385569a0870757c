import click

from hardwon.cli import named_commands, options, output
from hardwon.cli.options import open_context
from hardwon.model.errors import InvalidInput
from hardwon.model.records import Insight, Json
from hardwon.model.text import counted, one_line
from hardwon.operations import references
from hardwon.operations.oversight import find_project, forget_project
from hardwon.operations.tools.lesson_feedback import forget
from hardwon.store import projects
from hardwon.store.context import Context

_TITLE_CHARS = 200


@click.command()
@click.argument("record", nargs=-1, metavar="[ID]", shell_complete=options.complete_lesson)
@options.project_option("Erase all that is remembered of this project instead. It asks first.")
@output.yes_option
@output.json_option
def command(record: tuple[str, ...], project: str, yes: bool, as_json: bool) -> None:
    """Erase a lesson, a conversation or a project for good.

    ID is any id that hardwon printed, the start of one, or a lesson's text. Unless it is a whole id, you are asked
    first; for only a part of a text or a name, even with --yes. No import or sync brings back what you erase. To stop a
    lesson from being told but keep its history, use `hardwon review --retire ID`.

    Given a command that `hardwon brief` names, it takes that out of the briefing.

    \b
    Examples:
      hardwon forget k3vq7m2xw5ab
      hardwon forget "Write British spelling"
      hardwon forget "npx vitest run"
      hardwon forget --project old-shop
    """
    reference = " ".join(record)
    if bool(reference) == bool(project):
        raise click.UsageError("Say what to erase: either one ID, or --project NAME.")
    ctx = open_context()
    result, message = _record(ctx, reference, yes) if reference else _project(ctx, project, yes)
    if as_json:
        output.print_json(result)
    else:
        output.say(message)


def _record(ctx: Context, reference: str, yes: bool) -> tuple[Json, str]:
    if briefed := references.named_command(ctx, reference):
        return named_commands.forget(ctx, briefed, yes)
    found = references.find(ctx, reference)
    if not found.record:
        raise InvalidInput(f"{found.described}, so nothing was erased. {references.what_to_do(ctx, found)}")
    named = f"the {found.noun} {found.id}" + (f': "{one_line(found.title, _TITLE_CHARS)}"' if found.title else "")
    if found.is_guess:
        output.confirm_guess(f"Erase {named} for good?", f"hardwon forget {found.id}")
    elif not found.is_by_id:
        output.confirm(f"Erase {named} for good?", yes)
    related = references.lessons_from(ctx, found)
    with output.progress("Erasing", after=output.PATIENCE):
        result = forget(ctx, found.id)
    # What was erased may be a secret, so only a lesson's words are repeated.
    message = f"Forgot {named}" if found.noun == "lesson" else f"Forgot the {found.noun} {found.id}."
    if related:
        ids = ", ".join(lesson.id for lesson in related)
        about = "that it was about" if isinstance(found.record, Insight) else "that came from it"
        message += f" The lessons {about} stay: {ids}."
    return result, message + " `hardwon review` settles which is right." * (found.noun == "clash")


def _project(ctx: Context, project: str, yes: bool) -> tuple[Json, str]:
    found = find_project(ctx, project)
    name = projects.names(ctx)[found["id"]]
    output.confirm(f"Erase all that is remembered of the project {name}, for good?", yes)
    with output.progress(f"Erasing {name}", after=output.PATIENCE):
        result = forget_project(ctx, found["id"])
    return result, f"Forgot the project {name} and its {counted(result['records'], 'record')}."
