import click

from hardwon.cli import options, output, results
from hardwon.cli.options import open_context
from hardwon.model.text import counted
from hardwon.operations.tools.instinct_habits import observe


@click.command()
@options.pattern_argument
@options.category_option
@click.option("--explain", "-e", default="", help="Why, in one line. Agents are told this with the habit.")
@click.option("--source", default="", help="Who or what saw it.")
@options.project_option("The project that it was seen in, if not the one that you are in; '*' for all.")
@output.json_option
def command(pattern: str, category: str, explain: str, source: str, project: str, as_json: bool) -> None:
    """Record that you saw a habit once more.

    A habit that is seen often enough is suggested to agents, and later becomes a rule. For something that should hold
    at once, use `hardwon remember`.

    PATTERN is a short key: pref:quotes=double for a preference, seq:lint->test for an order of work, combo:mypy+ruff
    for things used together, or fix:stale-lockfile for a fix. Quote a key that has -> in it, or the shell reads it as a
    redirection.

    \b
    Example:
      hardwon observe pref:pm=pnpm --explain "The lock file is pnpm's"
    """
    ctx = open_context()
    result = observe(ctx, pattern, category, source, project, explain)
    if as_json:
        output.print_json(result)
        return
    seen = f"{result['pattern']} has been seen {counted(result['confidence'], 'time')}."
    output.say(f"{seen} {results.standing_of(result, ctx.settings)}")
    if "hint" in result:
        output.note(result["hint"])
