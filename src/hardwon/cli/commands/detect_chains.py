import click

from hardwon.cli import options, output
from hardwon.cli.options import open_context
from hardwon.learn.habits.chains import MIN_OCCURRENCES, WINDOW_MINUTES
from hardwon.operations.tools.instinct_upkeep import detect_chains


@click.command()
@options.number_option(
    "--window-minutes",
    within=click.IntRange(0),
    default=WINDOW_MINUTES,
    help="The most minutes between the two habits.",
)
@options.number_option(
    "--min-occurrences",
    within=click.IntRange(1),
    default=MIN_OCCURRENCES,
    help="How often one must have followed the other.",
)
@output.json_option
def command(window_minutes: int, min_occurrences: int, as_json: bool) -> None:
    """Find habits that keep following each other.

    Each such pair becomes a habit of its own, a sequence such as seq:lint->test.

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
    output.note(f"New sequences: {result['chains_created']}. Seen again: {result['chains_reinforced']}.")
