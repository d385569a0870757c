"""A tool call as a list of acts: each command of a line, with the folder that it runs in and the files it changes."""

import posixpath
import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from hardwon.parsing import edits, shell
from hardwon.parsing.command_patterns import git_call
from hardwon.parsing.edits import Edit
from hardwon.parsing.shell import SimpleCommand

_NO_COMMAND = SimpleCommand((), (), (), (), "", 0)
_ROOT = "$(git rev-parse --show-toplevel)"
_LONGEST_PATH = 4_096


class Act(NamedTuple):
    command: SimpleCommand
    """It has no words where a tool edits files."""
    folder: str
    """With forward slashes; "" where the line does not show it, as after `cd $DIR`."""
    edits: tuple[Edit, ...]
    """Their paths are absolute."""
    chain: int = 0
    """An act runs only if the earlier ones of its chain have passed."""
    variables: Mapping[str, str] = {}
    """Those that are known when it runs."""

    def path(self, word: str) -> str:
        """Return the absolute path that one of its words names, or "" if that cannot be known."""
        return _absolute(word, self.folder, self.variables)


def of_tool(changes: Iterable[Edit], folder: str) -> list[Act]:
    folder = _slashed(folder)
    return [Act(_NO_COMMAND, folder, tuple(one._replace(path=_joined(folder, one.path)) for one in changes))]


def of_line(line: str, folder: str, root: str, home: str) -> list[Act]:
    """Read a line that starts in `folder`. `root` is the repository's, and `home` the user's."""
    variables = {"HOME": _slashed(home), _ROOT: _slashed(root)}
    # A `cd` holds until the subshell or substitution that it stands in ends.
    folders: list[tuple[int, tuple[int, ...], str]] = [(0, (), _slashed(folder))]
    found, chain, piped, stops_at_errors = [], 0, "", False
    for command in shell.simple_commands(line):
        while not _is_inside(command, *folders[-1][:2]):
            folders.pop()
        here, words = folders[-1][2], command.core
        for inner in git_call(words).folders:
            here = _absolute(inner, here, variables)
        changes = ((one, _absolute(one.path, here, variables)) for one in edits.by_command(command, piped))
        found.append(Act(command, here, tuple(one._replace(path=to) for one, to in changes if to), chain, variables))
        if words[:1] in (("cd",), ("pushd",), ("popd",)):
            target = next((word for word in words[1:] if word not in ("-P", "-L", "--")), "~")
            is_back = target == "-" or words[0] == "popd"
            after = folders[-2:][0][2] if is_back else _absolute(target, here, variables).rstrip("/")
            folders.append((command.depth, command.subshells, after))
        elif not words or words[0] == "export":
            for name, _, value in (one.partition("=") for one in (*command.env, *words[1:])):
                variables = variables | {name: _expanded(value, variables)}
        stops_at_errors |= words[:1] == ("set",) and any(re.match(r"-[a-z]*e", word) for word in words)
        piped = edits.printed_by(command, piped) if command.joint == "|" else ""
        # After `a || exit 1`, the line goes on only if `a` has passed.
        if words[:1] in (("exit",), ("return",)) and found[1:] and found[-2].command.joint == "||":
            chain = found[-2].chain
        else:
            chain += command.joint in ("||", "&") or (command.joint == ";" and not stops_at_errors)
    return found


def _is_inside(command: SimpleCommand, depth: int, subshells: tuple[int, ...]) -> bool:
    return depth < command.depth or (depth == command.depth and command.subshells[: len(subshells)] == subshells)


def _absolute(word: str, folder: str, variables: Mapping[str, str]) -> str:
    word = _expanded(word, {"PWD": folder, **variables})
    is_unknown = not word or word.startswith(("$", "`", "/dev/")) or not (folder or _is_absolute(word))
    return "" if is_unknown or len(folder) > _LONGEST_PATH else _joined(folder, word)


def _expanded(word: str, variables: Mapping[str, str]) -> str:
    if word == "~" or word.startswith("~/"):
        word = f"$HOME{word[1:]}"
    if "$" not in word:
        return word
    word = word[:_LONGEST_PATH].replace(_ROOT, variables[_ROOT] or _ROOT)
    return re.sub(r"\$\{(\w+)\}|\$(\w+)", lambda m: variables.get(m[1] or m[2]) or m[0], word)[:_LONGEST_PATH]


def _joined(folder: str, path: str) -> str:
    path = _slashed(path)
    whole = posixpath.normpath(path if _is_absolute(path) else posixpath.join(folder, path))
    return whole + "/" * path.endswith("/")


def _is_absolute(path: str) -> bool:
    return path.startswith("/") or path[1:2] == ":"


def _slashed(path: str) -> str:
    return path.replace("\\", "/")
