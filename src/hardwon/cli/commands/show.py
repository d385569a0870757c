import click

from hardwon import kinds
from hardwon.cli import named_commands, options, output, results
from hardwon.cli.options import open_context
from hardwon.lessons import records
from hardwon.model.checks import Check
from hardwon.model.lessons import Lesson
from hardwon.model.records import Insight
from hardwon.model.text import counted
from hardwon.operations import asking, references
from hardwon.store.context import Context

_LATEST_PASSES = 5
_AUDIENCES = {
    "me": "no, it is personal",
    "machine": "no, it is about this machine",
    "team": "it may go to your team, by sync and in rule files",
}
_GUARDS = {
    True: "on: the failing command is stopped before it runs",
    False: "set, but it stops nothing until the lesson is in use again",
}


@click.command()
@click.argument("words", nargs=-1, required=True, metavar="ID", shell_complete=options.complete_lesson)
@output.json_option
def command(words: tuple[str, ...], as_json: bool) -> None:
    """Show a lesson, conversation, step or commit in full.

    ID is any id that hardwon printed, or the start of one. A commit's hash, a loop's name and words from a lesson work
    too. A part of a conversation comes with what was said before and after it.

    \b
    Examples:
      hardwon show k3vq7m2xw5ab
      hardwon show k3vq
      hardwon show "British spelling"
    """
    ctx = open_context()
    if briefed := references.named_command(ctx, " ".join(words)):
        named_commands.explain(ctx, briefed, _LATEST_PASSES, as_json)
        return
    found = references.find(ctx, " ".join(words))
    if as_json:
        output.print_json(asking.show(ctx, found.id))
    elif isinstance(found.record, Lesson):
        _print_lesson(ctx, found.record)
    elif isinstance(found.record, Insight):
        output.beside(found.id, [found.title, "You have dismissed it." * bool(found.record.dismissed)])
        results.print_stored(references.lessons_from(ctx, found))
    else:
        _print_quotes(asking.show(ctx, found.id)["text"], is_command=found.noun == "command")


def _print_quotes(text: str, is_command: bool) -> None:
    """The record is the second block. A command in it is left whole, so that it can be copied."""
    for number, block in enumerate(text.split("\n\n")):
        if number:
            output.say()
        for line in block.split("\n"):
            output.say(line, wrap=not (is_command and number == 1 and line.startswith(">")))


def _print_lesson(ctx: Context, lesson: Lesson) -> None:
    record = records.as_record(ctx, lesson)
    first, last = (output.local_date(record[name]) for name in ("first_seen", "last_seen"))
    fix = kinds.FIX.detail(lesson) if kinds.FIX.includes(lesson) else kinds.FIX.blank
    check = Check.of(kinds.PREFERENCE.detail(lesson).check) if kinds.PREFERENCE.includes(lesson) else None
    output.heading(record["instruction"])
    output.say()
    output.fields(
        {
            "Id": lesson.id,
            "Kind": results.kind_of(lesson),
            "Key": lesson.key if kinds.of(lesson).is_named_by_key else "",
            "Error": fix.error,
            "Failed": fix.failed,
            "Fix": fix.command,
            "Check": check and (check.describe() or "none, so it is told to the agent but not enforced"),
            "Guard": _GUARDS[lesson.is_usable] * bool(lesson.guard),
            "State": results.state_of(ctx, lesson),
            "Question": lesson.question or lesson.proposal.get("reason"),
            "Applies in": results.reach_of(record),
            "Shared": _AUDIENCES[lesson.audience],
            "Seen": [counted(lesson.confidence, "time"), f"on {last}" if first == last else f"{first} to {last}"],
        }
    )
    results.explain_slots(fix.failed, fix.command)
    output.note(f"`hardwon why {lesson.id}` shows where it came from.")
