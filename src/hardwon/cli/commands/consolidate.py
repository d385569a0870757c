import click

from hardwon.cli import output
from hardwon.cli.options import open_context
from hardwon.operations.tools.instinct_upkeep import consolidate


@click.command()
@output.json_option
def command(as_json: bool) -> None:
    """Bring levels up to date and detect chains.

    \b
    Example:
      hardwon consolidate
    """
    result = consolidate(open_context())
    if as_json:
        output.print_json(result)
        return
    output.fields(
        {
            "Promoted": [f"{result[f'promoted_to_{level}']} to {level}" for level in ("mature", "rule", "universal")],
            "Chains": f"{result['chains_detected']} detected, {result['chains_created']} new",
            "Lessons": result["total"],
        }
    )
