"""Splitting a shell line into its simple commands. Forgiving, since lines arrive clipped; nothing is ever run."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

_OPERATOR = r"&&|\|\||\|&?|\d?(?:>&|<&|>>|>\||<<<|<<-?|[<>])|&>>?|[;&\n()]"
_READ_CHARS = 8_000
_KEYWORDS = frozenset({"if", "then", "else", "elif", "fi", "while", "until", "do", "done", "{", "}", "!"})
_CLOSERS = {"'": "'", '"': '"', "`": "`", "(": ")"}
_JOINTS = {"\n": ";", "|&": "|"}


class Command(NamedTuple):
    """One program call. Words keep their quotes, so joining them gives a command that runs."""

    words: tuple[str, ...]
    env: tuple[str, ...] = ()
    """The assignments in front of it."""
    writes: tuple[str, ...] = ()
    """The files that its output is sent to."""
    fed: bool = False
    """Whether a here-document is its input."""
    joint: str = ""
    """What follows it: `|`, `&&`, `||`, `;`, `&` or nothing."""

    @property
    def text(self) -> str:
        return " ".join(self.env + self.words)


@lru_cache(maxsize=256)
def split(line: str) -> tuple[Command, ...]:
    commands: list[Command] = []
    words: list[str] = []
    writes: list[str] = []
    redirect, fed = "", False
    script = _without_documents(line)[:_READ_CHARS].replace("\\\n", " ")
    for token, is_operator in (*_tokens(f"{script}\n"), (";", True)):
        if is_operator and ("<" in token or ">" in token):
            redirect, fed = token, fed or "<<" in token
        elif is_operator:
            joint = _JOINTS.get(token, token)
            if words:
                commands.append(_command(words, writes, fed, joint))
            elif commands and commands[-1].joint == ")":
                commands[-1] = commands[-1]._replace(joint=joint)
            words, writes, redirect, fed = [], [], "", False
        elif redirect:
            if redirect.endswith(">") and not token.startswith("/dev/"):
                writes.append(unquote(token))
            redirect = ""
        elif words or token not in _KEYWORDS:
            words.append(token)
    if commands and commands[-1].joint != "&":
        commands[-1] = commands[-1]._replace(joint="")
    return tuple(commands)


def unquote(word: str) -> str:
    return word[1:-1] if len(word) > 1 and word[0] == word[-1] and word[0] in "'\"" else word


def is_assignment(word: str) -> bool:
    name, equals, _ = word.partition("=")
    return bool(equals) and name.isidentifier()


def _command(words: list[str], writes: list[str], fed: bool, joint: str) -> Command:
    start = next((n for n, word in enumerate(words) if not is_assignment(word)), len(words))
    return Command(tuple(words[start:]), tuple(words[:start]), tuple(writes), fed, joint)


def _without_documents(line: str) -> str:
    if "<<" not in line:
        return line
    kept, end = [], ""
    for row in line.split("\n"):
        if end:
            end = "" if row.strip() == end else end
            continue
        kept.append(row)
        if opening := re.search(r"(?<!<)<<-? ?['\"\\]?([A-Za-z_]\w*)", row):
            end = opening[1]
    return "\n".join(kept)


def _tokens(line: str) -> Iterator[tuple[str, bool]]:
    operator = re.compile(_OPERATOR)
    at = 0
    while at < len(line):
        if line[at] in " \t\r":
            at += 1
        elif line[at] == "#":
            at = line.index("\n", at)
        elif found := operator.match(line, at):
            yield found[0], True
            at = found.end()
        else:
            end = _word_end(line, at)
            yield line[at:end], False
            at = end


def _word_end(line: str, at: int) -> int:
    awaited: list[str] = []
    while at < len(line):
        char, inside = line[at], awaited[-1] if awaited else ""
        if char == inside:
            awaited.pop()
        elif inside == "'":
            pass
        elif char == "\\":
            at += 1
        elif line.startswith("$(", at):
            awaited.append(")")
            at += 1
        elif not inside and char in " \t\r\n;&|<>()":
            break
        elif char in _CLOSERS and inside != '"':
            awaited.append(_CLOSERS[char])
        at += 1
    return at
