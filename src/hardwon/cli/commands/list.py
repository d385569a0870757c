import click

from hardwon.cli import options, output, results, scope
from hardwon.cli.options import open_context
from hardwon.operations.tools.instinct_habits import list_instincts


@click.command()
@scope.scope_options
@options.category_option
@options.number_option(
    "--min-confidence", within=click.IntRange(0), default=1, help="Only lessons seen at least this many times."
)
@options.limit_option(100)
@output.json_option
def command(min_confidence: int, category: str, project: str, every: bool, limit: int, as_json: bool) -> None:
    """List the lessons: instructions, fixes and habits.

    A lesson is anything that hardwon may tell your agent. SEEN counts the times that it was stated or confirmed. Give
    an id to `hardwon show`, `why`, `edit` or `forget`. With --json, every project is covered unless you name one.

    \b
    Examples:
      hardwon list
      hardwon list --all --cat preference
    """
    ctx = open_context()
    covered = scope.chosen(ctx, project, every, as_json)
    result = list_instincts(ctx, min_confidence, category, covered.project, limit)
    if as_json:
        output.print_json(result)
        return
    is_filtered = category or min_confidence > 1
    advice = '`hardwon learn` reads past conversations, and `hardwon remember "TEXT"` adds an instruction.'
    empty = covered.nothing("No lesson matches") if is_filtered else covered.nothing("There are no lessons yet", advice)
    results.print_lessons(ctx, covered, result["instincts"], "" if result["total"] else empty)
    if result["count"] < result["total"]:
        output.note(f"These are {result['count']:,} of {result['total']:,}. Raise --limit to see more.")
    elif result["total"] and covered.name:
        covered.note_rest(list_instincts(ctx, min_confidence, category, "", 0)["total"] - result["total"], "lesson")
