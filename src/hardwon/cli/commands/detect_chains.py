import click

from hardwon.cli import output
from hardwon.cli.options import open_context
from hardwon.learn.habits.chains import MIN_OCCURRENCES, WINDOW_MINUTES
from hardwon.operations.tools.instinct_upkeep import detect_chains


@click.command()
@click.option(
    "--window-minutes",
    type=click.IntRange(0),
    default=WINDOW_MINUTES,
    show_default=True,
    help="The longest gap in a pair.",
)
@click.option(
    "--min-occurrences",
    type=click.IntRange(1),
    default=MIN_OCCURRENCES,
    show_default=True,
    help="How often a pair must come.",
)
@output.json_option
def command(window_minutes: int, min_occurrences: int, as_json: bool) -> None:
    """Turn habits that keep following each other into sequences.

    \b
    Example:
      hardwon detect-chains --window-minutes 10
    """
    result = detect_chains(open_context(), window_minutes, min_occurrences)
    if as_json:
        output.print_json(result)
        return
    for chain in result["chains"]:
        output.say(chain)
    output.note(f"{result['chains_created']} new, {result['chains_reinforced']} reinforced.")
