import click

from hardwon.cli import options, output, scope
from hardwon.cli.options import open_context
from hardwon.operations.tools.instinct_upkeep import SIMILARITY, find_duplicates


@click.command()
@scope.scope_options
@options.number_option(
    "--threshold", within=click.FloatRange(0, 1), default=SIMILARITY, help="How alike two keys must be, from 0 to 1."
)
@output.json_option
def command(project: str, every: bool, threshold: float, as_json: bool) -> None:
    """List habits whose keys look alike.

    Those that differ only in spelling are certain, and `hardwon housekeep` merges them. Merge any other pair with
    `hardwon alias-pattern`.

    \b
    Example:
      hardwon find-duplicates --threshold 0.9
    """
    ctx = open_context()
    covered = scope.chosen(ctx, project, every, as_json)
    with output.progress("Comparing habits", after=output.PATIENCE):
        result = find_duplicates(covered.narrowed(ctx), threshold)
    if as_json:
        output.print_json(result)
        return
    rows = (
        (f"{pair['similarity']:.0%}", pair["certain"], f"{pair['pattern']} is like {pair['target']}")
        for pair in result["duplicates"]
    )
    output.table(("ALIKE", "CERTAIN", "HABITS"), rows, empty=covered.nothing("No two habits look alike"))
