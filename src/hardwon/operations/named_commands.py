"""The commands that the briefing names, which a person finds, removes and corrects by their text."""

import os
import re

from hardwon.learn.commands import working
from hardwon.learn.commands.working import WorkingCommand
from hardwon.lessons import review
from hardwon.parsing import commands, shell
from hardwon.store import projects, runs
from hardwon.store.context import Context
from hardwon.store.runs import Run

_REFUSED = r"(?:\b(?:not|never|instead of|rather than)|n't) ((?:[^\s,;]+ ?){1,4})"


def listed(ctx: Context) -> list[WorkingCommand]:
    """Return the current project's commands, for a conversation that starts in this folder or at the root."""
    if not ctx.place or not (project := projects.find(ctx, ctx.place)):
        return []
    here = os.path.realpath(".").removeprefix(ctx.place.folder).replace("\\", "/").strip("/")
    return list(dict.fromkeys(one for folder in (here, "") for one in working.of_project(ctx, project, folder).working))


def find(ctx: Context, text: str) -> WorkingCommand | None:
    wanted = text.strip("` ").split()
    return next((one for one in listed(ctx) if one.command.split() == wanted), None)


def spoken_against(ctx: Context, instruction: str) -> list[WorkingCommand]:
    """Return the commands that an instruction seems to advise against, as "use bun, not vitest" does."""
    refused = "\n".join(words.strip() for words in re.findall(_REFUSED, instruction.replace("`", ""), re.I))

    def names(tool: str) -> bool:
        # With another word after it, as in "not bun install", the program stands for another command.
        programs = (commands.goal(part).partition(" ")[0] for part in shell.split(tool))
        spellings = [rf"{re.escape(tool)}(?![\w-])", *(rf"{re.escape(one)}[.!]?$" for one in programs if one)]
        return any(re.search(rf"(?<!\S){one}", refused, re.M) for one in spellings)

    return [one for one in listed(ctx) if any(map(names, one.tools))] if refused else []


def passes(ctx: Context, command: WorkingCommand) -> list[Run]:
    """Return the runs for which the command is named, the newest first."""
    project = projects.for_read(ctx) or ""
    return runs.recommended(ctx, project, command.job, command.tools, narrow=command.is_narrow)


def remove(ctx: Context, command: WorkingCommand) -> None:
    """Discount the command's runs so far, also those with other flags. The conversations keep their steps."""
    review.require_person(ctx, "take a command out of the briefing")
    with ctx.db.write():
        for run in passes(ctx, command):
            ctx.require_writable(run.project)
            runs.drop_advice(ctx, run)
