import click

from hardwon.cli import options, output, results
from hardwon.cli.options import open_context
from hardwon.operations.tools.instinct_habits import observe


@click.command()
@options.pattern_argument
@options.category_option
@click.option("--explain", "-e", default="", help="Why, in one line. Shown in suggestions and rule files.")
@click.option("--source", default="", help="Who or what saw it.")
@options.project_option("The project it was seen in: the current one by default, * for all.")
@output.json_option
def command(pattern: str, category: str, explain: str, source: str, project: str, as_json: bool) -> None:
    """Record one sighting of a habit.

    PATTERN is a key such as seq:lint->test, pref:quotes=double, fix:stale-lockfile or combo:mypy+ruff.
    Quote a key that has -> in it, or the shell reads it as a redirection.

    \b
    Example:
      hardwon observe pref:pm=pnpm --explain "The lock file is pnpm's"
    """
    result = observe(open_context(), pattern, category, source, project, explain)
    if as_json:
        output.print_json(result)
        return
    output.say(f"{result['pattern']}: count {result['confidence']}, {results.level_of(result)}")
    if "hint" in result:
        output.note(result["hint"])
