import click

from hardwon.cli import options, output, results
from hardwon.cli.options import open_context
from hardwon.operations.tools.instinct_habits import search_instincts


@click.command()
@click.argument("query", nargs=-1, required=True)
@options.limit_option(20)
@output.json_option
def command(query: tuple[str, ...], limit: int, as_json: bool) -> None:
    """Search habits by key, explanation and metadata.

    Words are ANDed; OR, NOT, "a phrase" and prefix* work.

    \b
    Example:
      hardwon search-instincts lint OR format
    """
    result = search_instincts(open_context(), " ".join(query), limit)
    if as_json:
        output.print_json(result)
    else:
        results.print_records(result["results"], result["hint"])
