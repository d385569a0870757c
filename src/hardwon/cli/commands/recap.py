import click

from hardwon.cli import options, output
from hardwon.cli.options import open_context
from hardwon.model.records import Json
from hardwon.operations import recap


@click.command()
@click.argument("branch", required=False)
@options.project_option("Use this project instead of the one that you are in.")
@click.option("--all", "everything", is_flag=True, help="Also show branches that are merged, deleted or old.")
@output.json_option
def command(branch: str | None, project: str, everything: bool, as_json: bool) -> None:
    """Show where the work stands on each branch.

    A new conversation on a branch is told the same. Give a BRANCH to see only that one.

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
        wider = "" if branch or everything else " `--all` includes merged, deleted and old branches."
        output.note(f"No work is recorded {where}.{wider}")
    else:
        for number, each in enumerate(recaps):
            if number:
                output.say()
            _show(each)


def _show(recap: Json) -> None:
    when = f"{output.local_date(recap['time'])} ({output.ago(recap['time'])})"
    output.heading(f"{recap['branch'] or '(no branch)'}: {recap['standing']}, {when}, {recap['client']}")
    # The first line says only what the heading has said.
    output.say(recap["text"].partition("\n")[2] or "Nothing was asked or edited.", hang=2)
