import math

import click

from hardwon.cli import output, results
from hardwon.cli.options import open_context
from hardwon.clients import recordings
from hardwon.events import commits, history
from hardwon.model.errors import Refused
from hardwon.model.records import Json
from hardwon.model.text import counted, one_line
from hardwon.operations import first_report

_WIDTH = 160
_MOST_COMMANDS = 4


@click.command("learn")
@click.argument("paths", nargs=-1, type=click.Path(exists=True), metavar="[PATH]...")
@output.json_option
def command(paths: tuple[str, ...] = (), as_json: bool = False) -> None:
    """Learn from past conversations.

    Reads the transcripts that coding clients keep: the files and folders given, or else those of the installed
    clients, and the commits of the repository that you are in. Running it again reads only what is new.

    \b
    Examples:
      hardwon learn
      hardwon learn ~/.claude/projects/-home-me-shop
    """
    ctx = open_context()
    if not ctx.settings.capture:
        raise Refused("Capture is switched off, by HARDWON_CAPTURE or by `capture` in config.toml.")
    files = recordings.find(paths, ctx.settings.user_home)
    with output.progress(f"Reading {counted(len(files), 'file')}", sum(map(history.size_of, files))) as advance:
        report = history.learn(ctx._replace(trusts_prompts=ctx.origin == "user"), files, advance)
    if not paths:
        with output.progress("Reading this repository's commits"):
            commits.catch_up(ctx, math.inf)
    read = report.pop("project_ids")
    report |= {"projects": first_report.of_projects(ctx, read), "to_review": first_report.to_review(ctx, read)}
    results.show_transcript_report(report, files, as_json, _print)


def _print(report: Json) -> None:
    read = f"Read {counted(report['files'], 'file')}"
    if report["unchanged_files"]:
        read += f" ({report['unchanged_files']:,} more had nothing new)"
    output.say(
        f"{read}: {counted(report['steps'], 'new step')} in {counted(report['conversations'], 'conversation')},"
        f" {report['failed_steps']:,} failed and {report['rejected_steps']:,} refused."
    )
    output.say(f"Learned {counted(report['new_lessons'], 'new lesson')}.")
    if report["skipped_lines"] or report["skipped_files"]:
        lines, files = counted(report["skipped_lines"], "line"), counted(len(report["skipped_files"]), "file")
        output.say(f"Skipped {lines} and {files} that could not be read.")
    for project in report["projects"]:
        _print_project(project)
    if report["to_review"]:
        output.say("\nWaiting for your word (`hardwon review --approve ID`, or `--retire ID`):")
    for lesson in report["to_review"]:
        output.say(f"  {lesson['id']}  {one_line(lesson['text'], _WIDTH)}\n    Held, since {lesson['reason']}.")
    if report["new_lessons"]:
        output.note("`hardwon list` shows every lesson in use, and `hardwon why ID` the evidence for one.")


def _print_project(found: Json) -> None:
    output.say(f"\n{found['project']}")
    if found["errors"]:
        output.say("  Errors that kept coming back:")
    for error in found["errors"]:
        output.say(f'    "{error["error"]}", in {error["conversations"]} conversations')
        output.say(f"      Fix: {error['advice']} ({error['id']}).")
    if at_root := [f"`{each['command']}`" for each in found["commands"] if "." in each["folders"]]:
        output.say(f"  Commands that work: {', '.join(at_root[:_MOST_COMMANDS])}")
    if likely := found["likely_instructions"]:
        output.say(f'  Likely instructions of yours: {len(likely):,}, such as "{one_line(likely[0], _WIDTH)}"')
        output.say("    To have your agent turn them into checks, run hardwon's prompt `enforce_rules` in its client.")
