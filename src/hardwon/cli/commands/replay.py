import json
import os

import click

from hardwon.cli import output, results
from hardwon.clients import recordings
from hardwon.model.errors import InvalidInput
from hardwon.model.records import Json
from hardwon.model.text import counted
from hardwon.operations import replay
from hardwon.store.opening import load_settings

_SHOWN = 15


@click.command("replay")
@click.argument("paths", nargs=-1, type=click.Path(exists=True), metavar="[FILE]...")
@click.option(
    "--hints",
    type=click.Path(dir_okay=False),
    metavar="OUT",
    help="Write all that hardwon would have said to this file.",
)
@output.json_option
def command(paths: tuple[str, ...] = (), hints: str | None = None, as_json: bool = False) -> None:
    """Try hardwon on past conversations, changing nothing.

    It shows which failures came back, and what hardwon would have said. Without a FILE, it reads the transcripts that
    your coding agents keep on this machine. Your own memory is neither read nor changed.

    \b
    Examples:
      hardwon replay
      hardwon replay ~/.claude/projects/-home-me-shop --hints hints.jsonl
    """
    settings = load_settings()
    files = recordings.find(paths, settings.user_home)
    if hints and os.path.realpath(hints) in map(os.path.realpath, files):
        raise InvalidInput(f"--hints would overwrite {hints}, which is one of the recordings. Name another file.")
    with output.progress(f"Steps replayed from {counted(len(files), 'file')}") as advance:
        report, said = replay.replay(settings, files, advance)
    if hints:
        with click.open_file(hints, "w", encoding="utf-8", lazy=True) as file:
            file.writelines(json.dumps(hint) + "\n" for hint in said)
    results.show_transcript_report(report, files, as_json, _print)


def _print(report: Json) -> None:
    output.say(
        f"Replayed {counted(report['steps'], 'step')} in {counted(report['conversations'], 'conversation')}:"
        f" {counted(report['failures'], 'command')} failed."
    )
    output.say(
        f"hardwon would have given {counted(report['hints'], 'hint')} and {counted(report['briefings'], 'briefing')}."
    )
    repeated = report["repeated"]
    output.heading("Failures that came back" if repeated else "No failure came back in a second conversation.")
    for failure in repeated[:_SHOWN]:
        where = f" of {failure['project']}" if failure["project"] else ""
        output.say(f'{failure["traces"]} conversations{where}: `{failure["command"]}` failed with "{failure["error"]}"')
        if failure["lesson"]:
            output.say(f"  Would have said, in {failure['shown']} of them: {failure['lesson']}")
        else:
            output.say("  No fix to offer was seen.")
    if len(repeated) > _SHOWN:
        output.say(f"{len(repeated) - _SHOWN} more are listed by --json.")
