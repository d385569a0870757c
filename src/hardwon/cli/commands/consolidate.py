import click

from hardwon.cli import output
from hardwon.cli.options import open_context
from hardwon.operations.tools.instinct_upkeep import consolidate


@click.command()
@output.json_option
def command(as_json: bool) -> None:
    """Update the lessons' levels, and look for sequences.

    Levels rise by themselves, so this changes them only after you have changed a threshold in config.toml. It then does
    what `hardwon detect-chains` does.

    \b
    Example:
      hardwon consolidate
    """
    ctx = open_context()
    with output.progress("Going through the habits", after=output.PATIENCE):
        result = consolidate(ctx)
    if as_json:
        output.print_json(result)
        return
    output.fields(
        {
            "Promoted": [f"{result[f'promoted_to_{level}']} to {level}" for level in ("mature", "rule", "universal")],
            "Sequences": f"{result['chains_detected']} found, of which {result['chains_created']} new",
            "Lessons": result["total"],
        }
    )
