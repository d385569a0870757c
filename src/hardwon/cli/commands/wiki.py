import click

from hardwon.cli import output, scope
from hardwon.cli.options import open_context
from hardwon.operations.tools.memory_wiki import mem_get_wiki


@click.command()
@click.argument("section", default="")
@scope.scope_options
@output.json_option
def command(section: str, project: str, every: bool, as_json: bool) -> None:
    """Print the wiki pages that agents have written.

    Give a SECTION to print only that one.

    \b
    Example:
      hardwon wiki err --project shop
    """
    ctx = open_context()
    covered = scope.chosen(ctx, project, every, as_json)
    result = mem_get_wiki(ctx, covered.project, section)
    if as_json:
        output.print_json(result)
        return
    for page in result["pages"]:
        output.heading(f"# {page['sec']} ({page['j'] or 'all projects'}, version {page['ver']})")
        output.say(f"\n{page['x'].strip()}\n")
    if not result["pages"]:
        advice = "To get some, ask your agent to write hardwon's wiki, with its tool mem_regenerate_wiki."
        output.note(covered.nothing("There are no such wiki pages", advice))
