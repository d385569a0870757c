import click

from hardwon.cli import options, output, results
from hardwon.cli.options import open_context
from hardwon.model.lessons import DISCREDITED
from hardwon.operations import references
from hardwon.operations.tools.lesson_feedback import feedback


@click.command()
@options.lesson_argument
@click.option("--helpful/--not-helpful", default=None, help="Whether it helped. One of the two is required.")
@click.option("--note", default="", help="What happened, for the lesson's history.")
@output.json_option
def command(lesson: str, helpful: bool | None, note: str, as_json: bool) -> None:
    """Say whether a lesson helped or misled.

    LESSON is its id, the start of its id, or words from it. One that keeps misleading is no longer told to agents. A
    fix that misled once is not told until it is seen to work again, or you run `hardwon review --approve ID`.

    \b
    Example:
      hardwon feedback k3vq --not-helpful --note "The registry was down"
    """
    if helpful is None:
        raise click.UsageError("Say --helpful or --not-helpful.")
    ctx = open_context()
    found = references.lesson(ctx, lesson)
    result = feedback(ctx, found.id, helpful, note)
    if as_json:
        output.print_json(result)
    else:
        rated = references.lesson(ctx, found.id)
        score = f"Its score is now {result['c']} in 100. Below {DISCREDITED}, a lesson is no longer told to agents."
        standing = score if rated.is_usable else f"It is {results.state_of(ctx, rated)}."
        output.beside(found.id, [results.text_of(rated), standing])
