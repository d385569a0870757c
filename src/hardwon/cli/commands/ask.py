import sys

import click

from hardwon.cli import options, output, scope
from hardwon.cli.options import open_context
from hardwon.knowledge.ask.replies import CHARS
from hardwon.model import limits
from hardwon.operations import asking
from hardwon.operations.tools.asking import NOTHING


@click.command()
@click.argument("question", nargs=-1, required=True)
@scope.scope_options
@options.number_option(
    "--chars",
    within=click.IntRange(asking.LEAST_CHARS, limits.TEXT),
    default=CHARS,
    help="Print at most this many characters.",
)
@output.json_option
def command(question: tuple[str, ...], project: str, every: bool, chars: int, as_json: bool) -> None:
    """Answer a question from past conversations and commits.

    The answer is a few dated quotes, each with an id that `hardwon show ID` opens. Ask in plain words, or give a file's
    path. With no answer, the exit status is 1.

    \b
    Examples:
      hardwon ask "Why did we stop caching prices?"
      hardwon ask "What did I do yesterday?"
      hardwon ask src/billing/invoice.py
    """
    ctx = open_context()
    covered = scope.chosen(ctx, project, every, as_json)
    with output.progress("Reading new commits and conversations", after=output.PATIENCE):
        reply = asking.answer(ctx, " ".join(question), covered.project if project or every else "", chars)
    if as_json:
        output.print_json(reply)
    elif reply["text"]:
        # Escaping a control character makes it longer.
        output.say(output.harmless(reply["text"])[: chars - 1], wrap=sys.stdout.isatty())
    if not reply["text"]:
        output.note(NOTHING + " `--all` asks every project." * covered.hides_others)
    if reply["note"]:
        output.note(reply["note"])
    if not reply["text"]:
        raise click.exceptions.Exit(1)
