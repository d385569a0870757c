"""Whether a command is one that a check names: it has that program, and all the pattern's other words."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from hardwon.parsing import globs
from hardwon.parsing.launchers import launched_by, program_name
from hardwon.parsing.shell import SimpleCommand, simple_commands

_GIT_OPTIONS_WITH_VALUE = ("-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env")
_SCRIPT_RUNNERS = ("bash", "sh", "zsh", "source", ".")
_ENVIRONMENT_SETTERS = ("aws-vault", "doppler", "dotenv", "dotenvx", "infisical", "mise", "op")
"""Each runs the command that follows `--`."""
_LONGEST_CLUSTER = len("-xfdq")


class GitCall(NamedTuple):
    verb: str
    arguments: tuple[str, ...]
    folders: tuple[str, ...]
    """The values of `-C`."""


def matches(pattern: str, command: SimpleCommand) -> bool:
    """Whether the command, or one that it launches, fits the pattern."""
    env, wanted, quoted = _read(pattern)
    for start in _programs(command.words) if wanted else ():
        words = command.words[start:]
        if not _is_program(wanted, words[0]) or (_only_asks(words) and not _only_asks(wanted)):
            continue
        # `git stash push` is no `git push`.
        verb, called, first = git_call(wanted).verb, git_call(words), 1
        if verb and not wanted[1].startswith("-"):
            if not globs.fits_name(called.verb, verb):
                continue
            # `git -C . add a.py` is no `git add .`.
            first = len(words) - len(called.arguments) - 1
        plain = [word for n, word in enumerate(words[first:], start + first) if not _is_text(command, n)]
        settings = (*command.env, *command.words[:start])
        if all(_has(settings, one) for one in env) and all(
            _has(words[1:] if n in quoted else plain, word) for n, word in enumerate(wanted[1:], 1)
        ):
            return True
    return False


def program_of(pattern: str) -> str:
    """Return a name that every line which fits the pattern holds, in lower case."""
    return program_name("".join(_read(pattern)[1][:1]))


def plain_words(pattern: str) -> tuple[str, ...]:
    """Return the program and the other words that every line which fits the pattern holds, in lower case."""
    return program_of(pattern), *(word.lower() for word in _read(pattern)[1][1:] if word.isalnum())


def git_call(words: Sequence[str]) -> GitCall:
    """Take a call of git apart. For any other program, the verb is empty."""
    at = 1
    folders: list[str] = []
    while at < len(words) and words[at].startswith("-"):
        if words[at] == "-C":
            folders += words[at + 1 : at + 2]
        at += 1 + (words[at] in _GIT_OPTIONS_WITH_VALUE)
    if at >= len(words) or program_name(words[0]) != "git":
        return GitCall("", (), ())
    return GitCall(words[at], tuple(words[at + 1 :]), tuple(folders))


def read_options(arguments: Sequence[str], with_value: str = "") -> tuple[dict[str, str], list[str]]:
    """Return a command's options, each with its value or "", and its operands. Clustered letters are taken apart.

    `with_value` lists the options that take a value, such as `-m --message`.
    """
    options: dict[str, str] = {}
    operands: list[str] = []
    valued, rest = with_value.split(), iter(arguments)
    for word in rest:
        if word == "--":
            options[word] = ""
            operands += rest
        elif word.startswith("--"):
            name, equals, value = word.partition("=")
            options[name] = next(rest, "") if name in valued and not equals else value
        elif word.startswith("-") and word != "-":
            for n, letter in enumerate(word[1:], 2):
                if f"-{letter}" in valued:
                    options[f"-{letter}"] = word[n:] or next(rest, "")
                    break
                options[f"-{letter}"] = ""
        else:
            operands.append(word)
    return options, operands


@lru_cache(maxsize=1024)
def _read(pattern: str) -> tuple[tuple[str, ...], tuple[str, ...], frozenset[int]]:
    """Return a pattern's assignments, its words, and the positions of those in quotes."""
    if not any(mark in pattern for mark in "='\"\\"):
        return (), tuple(pattern.split()), frozenset()
    return next(((one.env, one.words, one.quoted) for one in simple_commands(pattern)), ((), (), frozenset()))


def _programs(words: Sequence[str]) -> Iterator[int]:
    """Yield the position of each launcher, and of the program behind them."""
    at = 0
    while at < len(words):
        yield at
        if program_name(words[at]) in _ENVIRONMENT_SETTERS and "--" in words[at:]:
            at = words.index("--", at) + 1
            continue
        runs_script = words[at] in _SCRIPT_RUNNERS and not "".join(words[at + 1 : at + 2]).startswith("-")
        at, before = at + 1 if runs_script else launched_by(words, at), at
        if at == before:
            return


def _only_asks(words: Sequence[str]) -> bool:
    """Whether a call asks for help or the version, or is a dry run of git. Other programs may ignore `--dry-run`."""
    return "--help" in words or tuple(words[1:]) == ("--version",) or "--dry-run" in git_call(words).arguments


def _is_program(wanted: Sequence[str], word: str) -> bool:
    if program_name(wanted[0]) != program_name(word):
        return False
    named, called = ("/" + one.replace("\\", "/").removeprefix("./").lstrip("/") for one in (wanted[0], word))
    if named.count("/") > 1:
        return called.endswith(named) or ("/" in word and named.endswith(called))
    # Whoever forbids a bare `python` usually wants `python3`, or the reverse.
    return len(wanted) > 1 or program_name(word) != "python" or called.removesuffix(".exe").endswith(named)


def _is_text(command: SimpleCommand, at: int) -> bool:
    """Whether a word is quoted text, such as a message, and not an operand that happens to stand in quotes."""
    return at in command.quoted and (" " in command.words[at] or command.words[at - 1].startswith("-"))


def _has(words: Sequence[str], wanted: str) -> bool:
    if wanted in words or wanted == "*":
        return True
    if "*" in wanted:
        return any(globs.fits_name(word, wanted) for word in words)
    if wanted.startswith("--"):
        return any(word.startswith(f"{wanted}=") for word in words)
    if _is_cluster(wanted):
        return set(wanted) <= set("".join(filter(_is_cluster, words)))
    if wanted == ".":
        return "./" in words
    return wanted.strip("./") != "" and any(word.removeprefix("./").rstrip("/") == wanted.rstrip("/") for word in words)


def _is_cluster(word: str) -> bool:
    """Whether a word is one or more options of one letter, as `-rf` is."""
    return word.startswith("-") and word[1:].isalpha() and len(word) <= _LONGEST_CLUSTER
