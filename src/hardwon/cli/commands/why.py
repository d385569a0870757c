import click

from hardwon.cli import options, output
from hardwon.cli.options import open_context
from hardwon.operations.oversight import why


@click.command()
@click.argument("lesson", shell_complete=options.complete_key)
@options.limit_option(20)
@output.json_option
def command(lesson: str, limit: int, as_json: bool) -> None:
    """Show where a lesson came from, and what happened when it was used.

    LESSON is an id, a habit's key or a lesson's text.

    \b
    Example:
      hardwon why pref:pm=pnpm
    """
    result = why(open_context(), lesson, limit)
    if as_json:
        output.print_json(result)
        return
    output.heading(f"{result['lesson']['instruction']} [{result['lesson']['id']}]")
    for sentence in result["summary"]:
        output.say(sentence)
    if result["aliases"]:
        output.say(f"It is also known as {', '.join(result['aliases'])}.")
    output.say()
    rows = (
        (
            output.local_time(entry["time"]),
            f"{entry['delta']:+}" if entry["delta"] else "",
            entry["what"],
            entry["project"],
            entry["author"],
            "; ".join(filter(None, (entry["note"], entry["action"] or entry["task"], entry["source"]))),
        )
        for entry in result["evidence"]
    )
    output.table(("TIME", "COUNT", "WHAT", "PROJECT", "WHO", "DETAIL"), rows)
    if len(result["evidence"]) < result["entries"]:
        output.note(f"The last {len(result['evidence'])} of {result['entries']:,} entries. Raise --limit for more.")
