from typing import Any

import click

from hardwon.cli import check_options, instructions, named_commands, output, results
from hardwon.cli.options import open_context
from hardwon.operations import references
from hardwon.operations.tools.instructions import remember


@click.command()
@click.argument("text")
@click.option("--everywhere", is_flag=True, help="Apply it in all your projects, and not only this one.")
@click.option(
    "--replaces", default="", metavar="ID", help="Retire this earlier instruction, which the new one replaces."
)
@check_options.check_options
@output.json_option
def command(text: str, everywhere: bool, replaces: str, as_json: bool, **fields: Any) -> None:
    """Give your agent an instruction that lasts.

    Every later conversation in this project is told it. The options from --never-run on add a check, with which hardwon
    stops the agent when it is about to break the instruction. Each of those may be repeated.

    \b
    Examples:
      hardwon remember "Write British spelling" --everywhere
      hardwon remember "Use a branch" --never-run "git commit" --on-branch main
      hardwon remember "Test first" --before "git push" --run-first "make test"
    """
    ctx = open_context()
    replaced = references.lesson(ctx, replaces).id if replaces else ""
    # The quote matters only when an agent runs this.
    result = remember(ctx, text, text, everywhere, check_options.given(fields), replaced)
    if as_json:
        output.print_json(result)
        return
    output.say(result["message"])
    if result["state"] == "active" and not result["check"]:
        output.note(
            "It has no check, so your agent is told it but is not stopped from breaking it. To add one:"
            f' `hardwon edit {result["id"]} --never-run "COMMAND"`. `hardwon help edit` lists the other checks.'
        )
        named_commands.point_out_contrary(ctx, text)
    instructions.warn_of_missing_branch(ctx, result)
    results.warn_if_off(ctx)
    if result["similar"] and not result["replaced"]:
        output.note(f"Instruction {result['similar']} says much the same. `hardwon rules` lists both.")
