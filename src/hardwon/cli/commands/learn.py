import math

import click

from hardwon.cli import first_report, output, results
from hardwon.cli.options import open_context
from hardwon.clients import recordings
from hardwon.events import commits, history
from hardwon.model.errors import Refused
from hardwon.model.records import Json
from hardwon.model.text import counted
from hardwon.operations.first_report import findings


@click.command("learn")
@click.argument("paths", nargs=-1, type=click.Path(exists=True), metavar="[PATH]...")
@output.json_option
def command(paths: tuple[str, ...] = (), as_json: bool = False) -> None:
    """Learn from your past conversations with coding agents.

    It reads the transcripts that your coding agents keep on this machine, and the commits of the repository that you
    are in. Given files or folders, it reads only those. Running it again reads only what is new.

    \b
    Examples:
      hardwon learn
      hardwon learn ~/.claude/projects/-home-me-shop
    """
    ctx = open_context()
    if not ctx.settings.capture:
        raise Refused("Capture is switched off, by HARDWON_CAPTURE or by `capture` in config.toml.")
    files = recordings.find(paths, ctx.settings.user_home)
    with output.progress(f"Reading {counted(len(files), 'transcript')}", sum(map(history.size_of, files))) as advance:
        report = history.learn(ctx._replace(trusts_prompts=ctx.origin == "user"), files, advance)
    if not paths:
        with output.progress("Reading this repository's commits"):
            commits.catch_up(ctx, math.inf)
    read = report.pop("project_ids")
    report |= findings(ctx, read)
    results.show_transcript_report(report, files, as_json, _print)


def _print(report: Json) -> None:
    if report["files"]:
        steps, conversations = counted(report["steps"], "new step"), counted(report["conversations"], "conversation")
        output.say(f"Read {steps} in {conversations}. Learned {counted(report['new_lessons'], 'new lesson')}.")
    if report["unchanged_files"]:
        output.say(f"Nothing was new in {counted(report['unchanged_files'], 'transcript')}.")
    if report["skipped_lines"] or report["skipped_files"]:
        lines, files = counted(report["skipped_lines"], "line"), counted(len(report["skipped_files"]), "file")
        output.say(f"Skipped {lines} and {files} that could not be read.")
    first_report.show(report)
    if any(found["commands"] for found in report["projects"]):
        have_tests = all(any("test" in one["purpose"] for one in found["commands"]) for found in report["projects"])
        question = "How do I run the tests?" if have_tests else "What changed recently?"
        output.say(f'\nTry it in a project: `hardwon ask "{question}"`')
