import shlex
import sys

import click

from hardwon.cli import groups, options, output, scope
from hardwon.cli.options import open_context
from hardwon.loops import lifecycle
from hardwon.model import limits
from hardwon.model.errors import InvalidInput, NotFound
from hardwon.operations.tools import loops
from hardwon.store import loops as stored_loops
from hardwon.store.context import Context

_loop_argument = click.argument("session_id", metavar="LOOP")


@click.group(cls=groups.Group)
def command() -> None:
    """Follow an agent's long tasks, and answer its questions.

    A loop is the notes that an agent keeps on a long task, so that a later conversation can go on with it. When the
    agent needs something from you, the loop is blocked until you answer.

    \b
    Example:
      hardwon loop list
    """


@command.command("list")
@scope.scope_options
@options.limit_option(50)
@output.json_option
def list_(project: str, every: bool, limit: int, as_json: bool) -> None:
    """List the loops, and the questions that wait for you.

    \b
    Example:
      hardwon loop list --all
    """
    ctx = open_context()
    covered = scope.chosen(ctx, project, every, as_json)
    listing = loops.list_loops(ctx, covered.project, limit)
    if as_json:
        return output.print_json(listing)
    rows = [
        (
            loop["session_id"],
            loop["status"].lower().replace("_", " "),
            loop["step"],
            "" if covered.name else loop["project"],
            output.ago(loop["updated"]),
            loop["objective"],
        )
        for loop in listing["loops"]
    ]
    empty = covered.nothing("There are no loops", "Your agent starts one to keep notes on a long task.")
    output.table(("LOOP", "STATUS", "STEPS", "PROJECT", "ACTIVE", "TASK"), rows, empty=empty)
    for loop in listing["loops"]:
        for question in loop.get("blockers", ()):
            output.say(f"\n{loop['session_id']} asks: {question}")
        if "problem" in loop:
            output.note(loop["problem"])
    if any(loop["status"] == "BLOCKED" for loop in listing["loops"]):
        output.note('Answer with `hardwon loop resume LOOP "your answer"`.')
    if listing["more"]:
        output.note("There are more. Raise --limit to see them.")
    elif rows and covered.name:
        covered.note_rest(len(loops.list_loops(ctx, "", limits.RESULTS)["loops"]) - len(rows), "loop")
    return None


@command.command()
@_loop_argument
@output.json_option
def show(session_id: str, as_json: bool) -> None:
    """Print a loop's notes, as Markdown.

    \b
    Example:
      hardwon loop show fix-upload
    """
    ctx = open_context()
    session_id = _name_of(ctx, session_id)
    markdown = loops.read_loop(ctx, session_id)
    if as_json:
        output.print_json({"session_id": session_id, "markdown": markdown})
    else:
        output.document(markdown)


@command.command()
@_loop_argument
@click.argument("answer", nargs=-1, required=True)
@output.json_option
def resume(session_id: str, answer: tuple[str, ...], as_json: bool) -> None:
    """Answer a blocked loop, so that its agent can go on.

    \b
    Example:
      hardwon loop resume fix-upload "Make one with make sample"
    """
    ctx = open_context()
    session_id = _meant(ctx, session_id, "Answer the loop {}?", "resume {} ANSWER")
    loops.resume_loop(ctx, session_id, " ".join(answer))
    if as_json:
        output.print_json({"session_id": session_id, "status": "IN_PROGRESS"})
    else:
        output.say(f"Loop {session_id} resumed. Tell the agent to read it and go on.")


@command.command()
@_loop_argument
@click.option("--summary", default="", help="How it ended, in your words.")
@click.option("--outcome", default="success", show_default=True, help="How it went: success, partial or failure.")
@output.json_option
def complete(session_id: str, summary: str, outcome: str, as_json: bool) -> None:
    """End a loop, so that it is no longer offered as open work.

    \b
    Example:
      hardwon loop complete fix-upload --outcome partial --summary "Up to 1 GB"
    """
    ctx = open_context()
    session_id = _meant(ctx, session_id, "End the loop {}?", "complete {}")
    ended = loops.complete_loop.run(ctx, {"session_id": session_id, "summary": summary, "outcome": outcome})
    if as_json:
        output.print_json(ended)
    else:
        output.say(f"Loop {session_id} has ended.")


@command.command()
@_loop_argument
@output.yes_option
@output.json_option
def delete(session_id: str, yes: bool, as_json: bool) -> None:
    """Erase a loop and its steps for good.

    Its file goes too. The lessons that came from it stay.

    \b
    Example:
      hardwon loop delete fix-upload --yes
    """
    ctx, typed = open_context(), session_id
    question = "Erase the loop {} and its steps for good?"
    session_id = _meant(ctx, typed, question, "delete {}")
    # A script that names one loop in full means it, as with `hardwon forget`.
    if session_id == typed and sys.stdin.isatty():
        output.confirm(question.format(session_id), yes)
    deleted = loops.delete_loop(ctx, session_id)
    if as_json:
        output.print_json(deleted)
    else:
        output.say(f"Deleted loop {session_id}.")


def _meant(ctx: Context, typed: str, question: str, arguments: str) -> str:
    """As `_name_of`, for a command that changes the loop. Its name goes into the `question` and the `arguments`."""
    name = _name_of(ctx, typed)
    if name != typed:
        output.confirm_guess(question.format(name), f"hardwon loop {arguments.format(shlex.quote(name))}")
    return name


def _name_of(ctx: Context, typed: str) -> str:
    """Return the name of the loop that is given by its name or id, or by the start of either."""
    if stored_loops.find(ctx, typed):
        return typed
    known = lifecycle.existing(ctx, None)
    names = [
        one.session_id for one in known if typed and (one.session_id.startswith(typed) or one.trace.startswith(typed))
    ]
    if not names:
        raise NotFound(f"No loop is named {typed!r}. `hardwon loop list --all` lists them.")
    if typed not in names and names[1:]:
        raise InvalidInput(f"{typed!r} could mean any of these loops, so nothing was done: {', '.join(names)}.")
    return typed if typed in names else names[0]
