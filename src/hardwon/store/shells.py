"""The folder that a command ran in, where a client's word for it is not enough."""

import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hardwon.model.records import Step, Trace
from hardwon.parsing import folders
from hardwon.parsing.shell import Command, split, unquote
from hardwon.store import traces
from hardwon.store.checkouts import is_absolute
from hardwon.store.context import Context

_STEPS_BACK = 200
_KEEP_THEIR_SHELL = ("claude-code",)
_HAS_NOT_MOVED = r"(?i)\bcd:.{0,200}(?:no such file|can't cd)"


class Start(NamedTuple):
    folder: str
    is_sure: bool = True


def start_of(ctx: Context, trace: Trace, step: Step, reported: str) -> Start:
    """Return the folder that a stored command began in.

    A record may name the root although the shell has stayed where an earlier `cd` took it. Other shells do go back
    after each command, so the `cd` counts only once some output has shown that this one stays.
    """
    root = (ctx.place.folder if ctx.place else trace.folder).replace("\\", "/")
    reported = reported.replace("\\", "/") or root
    if not root or reported != root or not (earlier := _since_first_move(ctx, step)):
        return Start(reported)
    folder, stays, is_same_turn, moves = ".", False, False, list[Command]()
    for one in (*earlier, step):
        if one.kind == "prompt":
            # A conversation that is resumed gets a new shell.
            stays = is_same_turn = False
            continue
        moves = _moves(one)
        if folders.is_below_root(folder) and not moves:
            if _names(one.output, root):
                folder = "."
            stays = stays or (folder != "." and _names(one.output, f"{root}/{folder}"))
        if one is step:
            break
        if "cwd was reset" in one.output or (moves and moves[-1].words[1:] == ("-",)):
            folder = "."
        elif moves and not re.search(_HAS_NOT_MOVED, one.output):
            # Going where it is already, the agent shows that it began elsewhere.
            is_back = folders.after(moves[:1], root) == folder
            folder, is_same_turn = folders.after(moves, root, "." if is_back else folder), True
    if not folders.is_below_root(folder):
        return Start(root)
    climbs = any(part.words[-1].startswith("..") for part in moves[:1])
    if stays or (climbs and not folders.after(moves[:1], root, folder).startswith("..")):
        return Start(f"{root}/{folder}")
    may_stay = is_same_turn and not step.agent and trace.client in _KEEP_THEIR_SHELL
    return Start(root, is_sure=not may_stay or bool(moves))


def of_each(ctx: Context, parts: Sequence[Command], folder: str) -> Iterator[str]:
    """Yield the folder that each command of a line runs in."""
    has_moved = False
    for part in parts:
        yield folder
        if part.words[:1] in (("cd",), ("pushd",)):
            target = posixpath.normpath(unquote(part.words[-1]).replace("\\", "/")) if part.words[1:] else "~"
            if "--show-toplevel" in target and ctx.place:
                target = ctx.place.folder
            # Claude Code reports the folder that the shell ended in, so the move may be in it already.
            is_there = not has_moved and folder.endswith(f"/{target}")
            if is_absolute(target):
                folder = target
            elif not is_there or (not ctx.remote and os.path.isdir(f"{folder}/{target}")):
                folder = posixpath.normpath(posixpath.join(folder, target))
            has_moved = True


def _since_first_move(ctx: Context, step: Step) -> list[Step]:
    """Return the prompts and the agent's commands before a step, from the first recent one that may hold a `cd`."""
    recent = "trace = :trace AND number < :number AND number >= :oldest AND agent = :agent"
    return traces.steps_where(
        ctx,
        f"{recent} AND kind IN ('command', 'prompt') AND outcome <> 'rejected' AND number >="
        f" (SELECT min(number) FROM steps WHERE {recent} AND kind = 'command' AND action LIKE :cd) ORDER BY number",
        trace=step.trace,
        number=step.number,
        oldest=step.number - _STEPS_BACK,
        agent=step.agent,
        cd="%cd %",
    )


def _moves(step: Step) -> list[Command]:
    """Return the `cd`s of a line that move its shell, as one in brackets does not."""
    if "cd " not in step.action or "(cd " in step.action:
        return []
    return [part for part in split(step.action) if part.words[:1] == ("cd",)]


def _names(output: str, folder: str) -> bool:
    """Whether output names the folder itself and not a file in it, as a tool does that says where it runs."""
    return folder in output and bool(re.search(rf"{re.escape(folder)}(?![\w./-])", output))
