import sys

import click

from hardwon.cli import options, output
from hardwon.cli.options import open_context
from hardwon.model import clock
from hardwon.model.text import one_line
from hardwon.operations.tools import loops


@click.group()
def command() -> None:
    """See the notes of long tasks, and answer their blockers.

    \b
    Example:
      hardwon loop list
    """


@command.command("list")
@options.project_option("Only this project's loops.")
@options.limit_option(50)
@output.json_option
def list_(project: str, limit: int, as_json: bool) -> None:
    """List loops, the latest first, with the questions that wait for you.

    \b
    Example:
      hardwon loop list --project shop
    """
    listing = loops.list_loops(open_context(), project, limit)
    if as_json:
        return output.print_json(listing)
    rows = [
        (
            *(loop[field] for field in ("session_id", "status", "step", "project")),
            clock.age(clock.parse(loop["updated"])),
            one_line(loop["objective"], 70),
        )
        for loop in listing["loops"]
    ]
    output.table(("LOOP", "STATUS", "STEP", "PROJECT", "ACTIVE", "OBJECTIVE"), rows, empty="No loops yet.")
    for loop in listing["loops"]:
        for question in loop.get("blockers", ()):
            output.say(f"\n{loop['session_id']} asks: {question}")
        if "problem" in loop:
            output.note(loop["problem"])
    if any(loop["status"] == "BLOCKED" for loop in listing["loops"]):
        output.note('Answer with: hardwon loop resume LOOP "your answer"')
    if listing["more"]:
        output.note("There are more. Raise --limit to see them.")
    return None


@command.command()
@click.argument("session_id")
@output.json_option
def show(session_id: str, as_json: bool) -> None:
    """Print a loop's Markdown.

    \b
    Example:
      hardwon loop show fix-csv-upload
    """
    markdown = loops.read_loop(open_context(), session_id)
    if as_json:
        output.print_json({"session_id": session_id, "markdown": markdown})
    else:
        output.document(markdown)


@command.command()
@click.argument("session_id")
@click.argument("answer", nargs=-1, required=True)
@output.json_option
def resume(session_id: str, answer: tuple[str, ...], as_json: bool) -> None:
    """Answer a blocked loop, so that its agent can go on.

    \b
    Example:
      hardwon loop resume fix-csv-upload "Generate a sample with make sample"
    """
    loops.resume_loop(open_context(), session_id, " ".join(answer))
    if as_json:
        output.print_json({"session_id": session_id, "status": "IN_PROGRESS"})
    else:
        output.say(f"Loop {session_id} resumed. Tell the agent to read it and go on.")


@command.command()
@click.argument("session_id")
@click.option("--summary", default="", help="How it ended, in your words.")
@click.option("--outcome", default="success", show_default=True, help="One of success, partial and failure.")
@output.json_option
def complete(session_id: str, summary: str, outcome: str, as_json: bool) -> None:
    """End a loop, so that it is no longer offered as open work.

    \b
    Example:
      hardwon loop complete fix-csv-upload --outcome partial --summary "Works up to 1 GB"
    """
    ended = loops.complete_loop.run(open_context(), {"session_id": session_id, "summary": summary, "outcome": outcome})
    if as_json:
        output.print_json(ended)
    else:
        output.say(f"Loop {session_id} has ended.")


@command.command()
@click.argument("session_id")
@output.yes_option
@output.json_option
def delete(session_id: str, yes: bool, as_json: bool) -> None:
    """Erase a loop, its file and its steps for good. The lessons drawn from it stay.

    \b
    Example:
      hardwon loop delete fix-csv-upload --yes
    """
    # A script that names one loop means it, as with `hardwon forget`.
    output.confirm(f"Erase the loop {session_id} and its steps for good?", yes or not sys.stdin.isatty())
    deleted = loops.delete_loop(open_context(), session_id)
    if as_json:
        output.print_json(deleted)
    else:
        output.say(f"Deleted loop {session_id}.")
