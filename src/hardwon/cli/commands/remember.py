from typing import Any

import click

from hardwon.cli import check_options, output
from hardwon.cli.options import open_context
from hardwon.operations.tools.instructions import remember


@click.command()
@click.argument("text")
@click.option("--everywhere", is_flag=True, help="In all your projects, and not only this one.")
@click.option("--replaces", default="", metavar="ID", help="Retire this earlier instruction in its favour.")
@check_options.check_options
@output.json_option
def command(text: str, everywhere: bool, replaces: str, as_json: bool, **fields: Any) -> None:
    """Give your agent an instruction for every later conversation.

    With a check, a tool call that would break it is declined. Each of a check's options may be repeated.

    \b
    Examples:
      hardwon remember "Write British spelling" --everywhere
      hardwon remember "Work on a branch" --never-run "git commit" --on-branch main
      hardwon remember "Verify before a PR" --before "gh pr create" --run-first "bun verify"
    """
    # The quote matters only when an agent runs this.
    result = remember(open_context(), text, text, everywhere, check_options.given(fields), replaces)
    if as_json:
        output.print_json(result)
        return
    output.say(result["message"])
    if result["similar"] and not result["replaced"]:
        output.note(f"It is like instruction {result['similar']}. `hardwon rules` lists both.")
