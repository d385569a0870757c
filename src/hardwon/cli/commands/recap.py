import click

from hardwon.cli import output
from hardwon.cli.options import open_context
from hardwon.model import clock
from hardwon.model.records import Json
from hardwon.model.text import one_line
from hardwon.operations import recap

_LINE_CHARS = 400


@click.command()
@click.argument("branch", required=False)
@click.option("--project", default="", help="Another project than the current one.")
@click.option("--all", "everything", is_flag=True, help="Also branches that are merged, deleted or old.")
@output.json_option
def command(branch: str | None, project: str, everything: bool, as_json: bool) -> None:
    """Show where work stood on each branch, as a new conversation there is told.

    \b
    Examples:
      hardwon recap
      hardwon recap fix-login --json
    """
    recaps = recap.recap(open_context(), branch or "", project, everything)
    if as_json:
        output.print_json({"branches": recaps})
    elif not recaps:
        where = f"on {branch}" if branch else "in this project" if everything else "on an open branch of this project"
        output.note(f"No work is recorded {where}.")
    else:
        for number, each in enumerate(recaps):
            if number:
                output.say()
            _show(each)


def _show(recap: Json) -> None:
    when = f"{recap['time'][:10]} ({clock.age(clock.parse(recap['time']))})"
    output.heading(f"{recap['branch'] or '(no branch)'}: {recap['standing']}, {when}, {recap['client']}")
    output.fields(
        {
            "Asked": one_line(recap["request"], _LINE_CHARS),
            "Answered": one_line(recap["answer"], _LINE_CHARS),
            "Edited": ", ".join(recap["files"]),
            "Last check": recap["check"] and f"{one_line(recap['check'], _LINE_CHARS)} ({recap['check_outcome']})",
            "Open to-dos": "; ".join(recap["todos"]),
        }
    )
