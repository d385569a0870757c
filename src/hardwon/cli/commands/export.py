import click

from hardwon.cli import output
from hardwon.cli.options import open_context
from hardwon.model.text import counted
from hardwon.operations.archives import export


@click.command()
@click.argument("path", type=click.Path(dir_okay=False))
@output.json_option
def command(path: str, as_json: bool) -> None:
    """Write the whole memory to an archive, as JSON Lines.

    `hardwon import` adds the archive to the memory on another machine. A PATH that ends in .gz is compressed.

    \b
    Example:
      hardwon export memory.jsonl
    """
    if path == "-":
        raise click.BadParameter("give a file name: an archive is not written to stdout", param_hint="PATH")
    ctx = open_context()
    with output.stages("Writing the archive") as on_progress:
        counts = export(ctx._replace(on_progress=on_progress), path)
    if as_json:
        output.print_json({"path": path, "records": counts.total(), "by_table": counts})
    else:
        output.say(f"Wrote {counted(counts.total(), 'record')} to {path}.")
