import click

from hardwon.cli import output
from hardwon.cli.options import open_context
from hardwon.operations.tools.instinct_upkeep import SIMILARITY, find_duplicates


@click.command()
@click.option(
    "--threshold", type=click.FloatRange(0, 1), default=SIMILARITY, show_default=True, help="The least similarity."
)
@output.json_option
def command(threshold: float, as_json: bool) -> None:
    """List habits whose keys look alike.

    `hardwon housekeep` merges the certain ones, and `hardwon alias-pattern` any other.

    \b
    Example:
      hardwon find-duplicates --threshold 0.9
    """
    result = find_duplicates(open_context(), threshold)
    if as_json:
        output.print_json(result)
        return
    rows = (
        (f"{pair['similarity']:.2f}", pair["certain"], pair["pattern"], pair["target"]) for pair in result["duplicates"]
    )
    output.table(("SIMILARITY", "CERTAIN", "PATTERN", "TARGET"), rows, empty="No keys look alike.")
