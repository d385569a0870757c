import click

from hardwon.cli import options, output
from hardwon.cli.options import open_context
from hardwon.knowledge.ask.replies import CHARS
from hardwon.model import limits
from hardwon.operations import asking
from hardwon.operations.tools.asking import NOTHING


@click.command()
@click.argument("question", nargs=-1, required=True)
@options.project_option("Another project than the current one; * for all.")
@click.option(
    "--chars",
    type=click.IntRange(asking.LEAST_CHARS, limits.TEXT),
    default=CHARS,
    show_default=True,
    help="The longest reply.",
)
@output.json_option
def command(question: tuple[str, ...], project: str, chars: int, as_json: bool) -> None:
    """Answer a question from this project's past conversations and commits.

    The reply is a few dated quotes, and `hardwon show ID` opens one. With no answer, the exit code is 1.

    \b
    Examples:
      hardwon ask "Why did we stop caching prices?"
      hardwon ask "What did I do yesterday?"
      hardwon ask src/billing/invoice.py
    """
    reply = asking.answer(open_context(), " ".join(question), project, chars)
    if as_json:
        output.print_json(reply)
    elif reply["text"]:
        # Escaping a control character makes it longer.
        output.say(output.harmless(reply["text"])[: chars - 1])
    if reply["note"]:
        output.note(reply["note"])
    if not reply["text"]:
        output.note(NOTHING)
        raise click.exceptions.Exit(1)
