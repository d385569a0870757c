import click

from hardwon.cli import options, output
from hardwon.cli.options import open_context
from hardwon.model.text import counted
from hardwon.operations.oversight import find_project, forget_project
from hardwon.operations.tools.lesson_feedback import forget


@click.command()
@click.argument("record", default="", shell_complete=options.complete_key)
@options.project_option("Erase this whole project instead. It asks first.")
@output.yes_option
@output.json_option
def command(record: str, project: str, yes: bool, as_json: bool) -> None:
    """Erase a lesson, a trace or a whole project, for good.

    RECORD is any id, or a habit's key. No import brings it back. A rule file loses it at the next export.

    \b
    Examples:
      hardwon forget pref:pm=npm
      hardwon forget --project old-shop
    """
    if bool(record) == bool(project):
        raise click.UsageError("Give either the id or key of one record, or --project NAME.")
    ctx = open_context()
    if record:
        result = forget(ctx, record)
        gone = f"{result['forgotten'].replace('_', ' ')} {record}"
    else:
        found = find_project(ctx, project)
        output.confirm(f"Erase all that is remembered of the project {found['name']}, for good?", yes)
        result = forget_project(ctx, found["id"])
        gone = f"project {found['name']} and its {counted(result['records'], 'record')}"
    if as_json:
        output.print_json(result)
    else:
        output.say(f"Forgot the {gone}.")
