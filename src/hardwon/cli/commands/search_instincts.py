import click

from hardwon.cli import options, output, results, scope
from hardwon.cli.options import open_context
from hardwon.model import limits
from hardwon.operations.tools.instinct_habits import search_instincts
from hardwon.store import lessons, projects


@click.command()
@click.argument("query", nargs=-1, required=True)
@scope.scope_options
@options.limit_option(20)
@output.json_option
def command(query: tuple[str, ...], project: str, every: bool, limit: int, as_json: bool) -> None:
    """Search the lessons alone, with AND, OR and NOT.

    A lesson must have all the words. OR, NOT, "a phrase" and prefix* also work. `hardwon recall` searches conversations
    too.

    \b
    Example:
      hardwon search-instincts lint OR format
    """
    ctx = open_context()
    covered = scope.chosen(ctx, project, every, as_json)
    result = search_instincts(ctx, " ".join(query), limits.RESULTS if covered.name else limit)
    if covered.name:
        here = {lesson.id for lesson in lessons.select(ctx, projects.nearby(ctx, covered.project))}
        found = [record for record in result["results"] if record["id"] in here][:limit]
        result |= {"results": found, "count": len(found)}
    if as_json:
        output.print_json(result)
        return
    empty = covered.nothing("No lesson matches", "Try fewer words, or join them with OR.")
    results.print_lessons(ctx, covered, result["results"], empty)
