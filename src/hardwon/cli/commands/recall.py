import re

import click

from hardwon.cli import options, output, scope
from hardwon.cli.options import open_context
from hardwon.knowledge import recall
from hardwon.operations import references
from hardwon.operations.tools.memory_recall import mem_recall


@click.command()
@click.argument("query", nargs=-1, required=True)
@click.option(
    "--type", "-t", "of_type", default="", metavar="KIND", help="Only one kind, such as habits, corrections or traces."
)
@scope.scope_options
@options.limit_option(10)
@output.json_option
def command(query: tuple[str, ...], of_type: str, project: str, every: bool, limit: int, as_json: bool) -> None:
    """Search everything that is remembered, by its words.

    It searches lessons, conversations, commands, commits, notes and the wiki. `hardwon show ID` opens a match. For a
    question, `hardwon ask` gives a better answer.

    \b
    Example:
      hardwon recall connection refused
    """
    ctx = open_context()
    covered = scope.chosen(ctx, project, every, as_json)
    result = mem_recall(ctx, " ".join(query), limit, of_type, covered.project)
    result["r"] = recall.with_origins(ctx, result["r"])
    if as_json:
        output.print_json(result)
        return
    rows = (
        (
            hit["id"],
            references.find(ctx, hit["id"]).noun,
            output.local_date(hit["time"]),
            hit["project"],
            "" if hit["speaker"] in ("lesson", "note") else hit["speaker"],
            re.sub(r">>>(.*?)<<<", r"\1", hit["snip"]),
        )
        for hit in result["r"]
    )
    output.table(("ID", "KIND", "DATE", "PROJECT", "FROM", "MATCH"), rows, empty=covered.nothing("Nothing matches"))
    if "note" in result:
        output.note(result["note"])
