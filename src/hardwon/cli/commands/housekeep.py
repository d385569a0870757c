import click

from hardwon.cli import options, output
from hardwon.cli.options import open_context
from hardwon.model.text import counted
from hardwon.operations.tools.instinct_upkeep import SIMILARITY, housekeep


@click.command()
@click.option("--dry-run", "--preview", is_flag=True, help="Show what would change, and change nothing.")
@options.number_option(
    "--dedup-threshold",
    within=click.FloatRange(0, 1),
    default=SIMILARITY,
    help="How alike two keys must be to count as duplicates, from 0 to 1.",
)
@output.json_option
def command(dry_run: bool, dedup_threshold: float, as_json: bool) -> None:
    """Let unused lessons fade, and merge duplicate habits.

    In every project, a lesson that has not come up for a long time decays: its count is lowered. At 0 it is archived,
    keeps its history, and returns when it is next seen. Habits whose keys differ only in spelling are merged.

    \b
    Example:
      hardwon housekeep --dry-run
    """
    ctx = open_context()
    with output.progress("Going through the lessons", after=output.PATIENCE):
        result = housekeep(ctx, dedup_threshold, dry_run)
    if as_json:
        output.print_json(result)
        return
    rows = (
        (
            change["action"],
            "" if "target" in change else f"{change['from']} to {change['to']}",
            change["pattern"] + (f" into {change['target']}" if "target" in change else ""),
        )
        for change in result["changes"]
    )
    output.table(("ACTION", "COUNT", "LESSON"), rows, empty="There is nothing to tidy.")
    if doubtful := result["dedup"]["found"] - sum("target" in change for change in result["changes"]):
        output.note(f"{counted(doubtful, 'possible duplicate')} left for you to judge: see `hardwon find-duplicates`.")
    if dry_run:
        output.note("This was a preview. Nothing was changed.")
