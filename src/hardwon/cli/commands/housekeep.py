import click

from hardwon.cli import output
from hardwon.cli.options import open_context
from hardwon.model.text import counted
from hardwon.operations.tools.instinct_upkeep import SIMILARITY, housekeep


@click.command()
@click.option("--dry-run", "--preview", is_flag=True, help="Show what would change, and change nothing.")
@click.option(
    "--dedup-threshold",
    type=click.FloatRange(0, 1),
    default=SIMILARITY,
    show_default=True,
    help="The least similarity of duplicates.",
)
@output.json_option
def command(dry_run: bool, dedup_threshold: float, as_json: bool) -> None:
    """Decay idle lessons, archive spent ones and merge respelt keys.

    Nothing is destroyed: an archived lesson keeps its history, and returns when it is next observed.

    \b
    Example:
      hardwon housekeep --dry-run
    """
    result = housekeep(open_context(), dedup_threshold, dry_run)
    if as_json:
        output.print_json(result)
        return
    rows = (
        (
            change["action"],
            change["pattern"],
            f"into {change['target']}" if "target" in change else f"{change['from']} to {change['to']}",
        )
        for change in result["changes"]
    )
    output.table(("ACTION", "PATTERN", "CHANGE"), rows, empty="Nothing to decay or merge.")
    if doubtful := result["dedup"]["found"] - sum("target" in change for change in result["changes"]):
        output.note(f"{counted(doubtful, 'possible duplicate')} left for you to judge: see `hardwon find-duplicates`.")
    if dry_run:
        output.note("This was a preview. Nothing was changed.")
