import os
import sys

import click
from rich.console import Console
from rich.progress import Progress

from hardwon.cli import output
from hardwon.cli.session import open_context
from hardwon.clients import recordings
from hardwon.conversation import history
from hardwon.model.errors import Refused
from hardwon.model.records import Json
from hardwon.model.text import counted

_FILES_NAMED = 10


@click.command("learn")
@click.argument("paths", nargs=-1, type=click.Path(exists=True), metavar="[PATH]...")
@output.json_option
def command(paths: tuple[str, ...] = (), as_json: bool = False) -> None:
    """Learn from past conversations.

    Reads transcripts of Claude Code, Codex, Gemini CLI, Cursor and OpenCode: the files and folders given, or else
    those of the installed clients. Running it again reads only what is new.

    \b
    Examples:
      hardwon learn
      hardwon learn ~/.claude/projects/-home-me-shop
    """
    ctx = open_context()
    if not ctx.settings.capture:
        raise Refused("Capture is switched off, by HARDWON_CAPTURE or by `capture` in config.toml.")
    files = recordings.under(paths) if paths else recordings.installed(ctx.settings.user_home, os.environ)
    with Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as progress:
        bar = progress.add_task(f"Reading {counted(len(files), 'file')}", total=sum(map(history.size_of, files)))
        report = history.learn(ctx, files, lambda size: progress.advance(bar, size))
    if as_json:
        output.print_json(report)
    elif files:
        _print(report)
    else:
        output.note("No transcripts were found.")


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
    for reason in report["skipped_files"][:_FILES_NAMED]:
        output.note(reason)
