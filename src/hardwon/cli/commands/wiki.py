import click

from hardwon.cli import options, output
from hardwon.cli.options import open_context
from hardwon.operations.tools.memory_wiki import mem_get_wiki


@click.command()
@click.argument("section", default="")
@options.project_option("Only this project's pages.")
@output.json_option
def command(section: str, project: str, as_json: bool) -> None:
    """Print the wiki that agents have written, or one SECTION of it.

    \b
    Example:
      hardwon wiki err --project shop
    """
    result = mem_get_wiki(open_context(), project, section)
    if as_json:
        output.print_json(result)
        return
    for page in result["pages"]:
        output.heading(f"# {page['sec']} ({page['j'] or 'all projects'}, version {page['ver']})")
        output.say(f"\n{page['x'].strip()}\n")
    if not result["pages"]:
        output.note("No such pages yet. An agent writes them with mem_regenerate_wiki and mem_commit_wiki.")
