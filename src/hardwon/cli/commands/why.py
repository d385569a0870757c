import click

from hardwon.cli import named_commands, options, output, results
from hardwon.cli.options import open_context
from hardwon.lessons import records
from hardwon.model.lessons import Lesson
from hardwon.model.passages import Passage
from hardwon.model.records import Insight, Json, Step
from hardwon.operations import references
from hardwon.operations.oversight import why
from hardwon.store.context import Context


@click.command()
@click.argument("lesson", nargs=-1, required=True, metavar="LESSON", shell_complete=options.complete_lesson)
@options.limit_option(20)
@output.json_option
def command(lesson: tuple[str, ...], limit: int, as_json: bool) -> None:
    """Show where a lesson came from, and whether it helped.

    LESSON is its id, the start of its id, or words from it. Given the id of a conversation or a step, it lists the
    lessons that came from there. `hardwon show ID` opens the SOURCE of a piece of evidence. Given a command that
    `hardwon brief` names, it lists the times that this passed.

    \b
    Examples:
      hardwon why k3vq7m2xw5ab
      hardwon why "British spelling"
    """
    ctx = open_context()
    if briefed := references.named_command(ctx, " ".join(lesson)):
        named_commands.explain(ctx, briefed, limit, as_json)
        return
    found = references.find(ctx, " ".join(lesson))
    if not isinstance(found.record, Lesson):
        _print_other(ctx, found, as_json)
        return
    result = why(ctx, found.id, limit)
    if as_json:
        output.print_json(result)
        return
    output.heading(f"{result['lesson']['instruction']} [{found.id}]")
    for sentence in result["summary"]:
        output.say(sentence)
    if result["aliases"]:
        output.say(f"It is also known as {', '.join(result['aliases'])}.")
    output.say()
    evidence = result["evidence"]
    varying = {name for name in ("project", "author") if len({entry[name] for entry in evidence}) > 1}
    rows = ((output.local_date(entry["time"]), _source(entry), _what(entry, varying)) for entry in evidence)
    output.table(("DATE", "SOURCE", "WHAT HAPPENED"), rows)
    if len(evidence) < result["entries"]:
        output.note(f"These are the last {len(evidence):,} of {result['entries']:,}. Raise --limit to see more.")


def _source(entry: Json) -> str:
    """Steps expire before their conversation does, and only what still exists has its words here."""
    return str(entry["step"] if entry["action"] else entry["trace"] if entry["task"] else "")


def _what(entry: Json, varying: set[str]) -> str:
    """The project and the author are named only where they tell entries apart."""
    told = [
        f"{word} {entry[name]}"
        for name, word in (("project", "in"), ("author", "by"))
        if name in varying and entry[name]
    ]
    what = entry["what"][:1].upper() + entry["what"][1:] + (f" ({', '.join(told)})" if told else "")
    detail = "; ".join(filter(None, (entry["note"], entry["action"] or entry["task"], entry["source"])))
    return f"{what}: {detail}" if detail else what


def _print_other(ctx: Context, found: references.Found, as_json: bool) -> None:
    related = references.lessons_from(ctx, found)
    if as_json:
        output.print_json({"id": found.id, "kind": found.noun, "lessons": records.as_records(ctx, related)})
    elif isinstance(found.record, Insight):
        output.say(f"{found.described}: {found.title}")
        results.print_stored(related)
    elif related:
        output.say(f"{found.described}. It is evidence for these lessons, which `hardwon why ID` explains:")
        results.print_stored(related)
    else:
        within = found.record.trace if isinstance(found.record, Step | Passage) else None
        where = f" in the conversation {within}" if within else ""
        output.say(f"{found.described}{where}, and no lesson came from it. {references.what_to_do(ctx, found)}")
