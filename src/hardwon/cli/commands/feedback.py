import click

from hardwon.cli import options, output
from hardwon.cli.options import open_context
from hardwon.operations.tools.lesson_feedback import feedback


@click.command()
@click.argument("lesson", shell_complete=options.complete_key)
@click.option("--helpful/--not-helpful", default=None, help="Whether it helped. One of the two is required.")
@click.option("--note", default="", help="What happened, for the lesson's history.")
@output.json_option
def command(lesson: str, helpful: bool | None, note: str, as_json: bool) -> None:
    """Say whether a lesson helped or misled.

    LESSON is an id or a habit's key. One that keeps misleading is no longer suggested, and a fix that misled is
    withheld until it is seen to work again.

    \b
    Example:
      hardwon feedback fix:stale-lockfile --not-helpful --note "The registry was down"
    """
    if helpful is None:
        raise click.UsageError("Say --helpful or --not-helpful.")
    result = feedback(open_context(), lesson, helpful, note)
    if as_json:
        output.print_json(result)
    else:
        output.say(f"Noted. Its score is now {result['c']} in 100.")
