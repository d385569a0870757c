import re

import click

from hardwon.cli import options, output
from hardwon.cli.options import open_context
from hardwon.knowledge import recall
from hardwon.model.records import Json
from hardwon.operations.tools.memory_recall import mem_recall


@click.command()
@click.argument("query", nargs=-1, required=True)
@click.option(
    "--type", "-t", "of_type", default="", help="Only one kind, such as patterns, habits, traces or corrections."
)
@options.project_option("Only this project, and what is global.")
@options.limit_option(10)
@output.json_option
def command(query: tuple[str, ...], of_type: str, project: str, limit: int, as_json: bool) -> None:
    """Search everything that is remembered: lessons, tasks, steps, commits, notes and the wiki.

    \b
    Example:
      hardwon recall connection refused
    """
    ctx = open_context()
    result = mem_recall(ctx, " ".join(query), limit, of_type, project)
    result["r"] = recall.with_origins(ctx, result["r"])
    if as_json:
        output.print_json(result)
    else:
        rows = (
            (hit["id"], hit["tbl"], output.local_time(hit["time"])[:10], hit["project"], hit["speaker"], _plain(hit))
            for hit in result["r"]
        )
        output.table(
            ("ID", "KIND", "DATE", "PROJECT", "SPEAKER", "MATCH"), rows, empty="Nothing that is remembered matches."
        )
        if "note" in result:
            output.note(result["note"])


def _plain(hit: Json) -> str:
    return re.sub(r">>>(.*?)<<<", r"\1", hit["snip"])
