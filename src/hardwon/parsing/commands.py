"""What a command is for: whether it only looks, edits files or does work, and which goal that work has."""

import re
from functools import lru_cache
from typing import Literal

from hardwon.model.text import word_set
from hardwon.parsing.launchers import is_assignment, program_index, program_name
from hardwon.parsing.shell import Command, split, unquote

Role = Literal["look", "setting", "edit", "work"]
Purpose = Literal["test", "lint", "format", "build", "install", ""]

SLOT = "{args}"
"""Stands in a template for the operands of the command at hand."""


_LONGEST_NAME = 100
_LOOKS = word_set(
    "ls ll dir cat bat nl head tail less more grep egrep fgrep rg ag find fd tree wc sort uniq cut tr awk sed jq yq"
    " column tee echo printf pwd which where whereis type command file stat du df diff cmp test [ [[ true false : env"
    " printenv date whoami id uname ps pgrep lsof sleep wait basename dirname realpath readlink xxd od man for exit set"
    " read get-content get-childitem select-string select-object"
)
_LOOKING_VERBS = word_set(
    "status diff log logs show list ls ps view info blame grep rev-parse ls-files ls-tree describe version help freeze"
    " why outdated inspect images doc cat-file reflog merge-base rev-list"
)
_LISTS_WHEN_BARE = word_set("branch remote tag env")
_MOVES = word_set("cd pushd popd")
HOUSEKEEPING = word_set("git chmod ln mv cp rm touch mkdir rmdir")
"""What follows these is a file or a branch, so `rm build` builds nothing."""
_SETTINGS = _MOVES | word_set("export unset source .")
_ACTIVATORS = ("nvm use", "fnm use", "rvm use", "sdk use", "conda activate", "mamba activate", "micromamba activate")
_EDITORS = word_set("patch apply_patch ed vi vim nano")
_INTERPRETERS = word_set("python py node ruby perl php bash sh zsh pwsh tsx ts-node")
_RUNNERS = word_set("npm pnpm yarn bun deno mise composer")
_GROUPS = word_set("run run-script compose mod pr issue workspace worktree pip")
_OWN_VERBS = word_set("check format fmt lint ci run")
_WITH_VALUE = word_set("-C -c -f --filter -F --prefix --dir --cwd -w --workspace -p -pl --project")
PREPARING = word_set("setup prepare init fixtures seed generate gen codegen migrate makemigrations upgrade")
_PURPOSES: dict[Purpose, frozenset[str]] = {
    "format": word_set("fix fmt format prettier black gofmt goimports rustfmt isort autofix autocorrect spotless"),
    "test": word_set(
        "test tests runtests pytest unittest jest vitest mocha rspec phpunit tox nox ctest nextest spec e2e"
    ),
    "lint": word_set("lint check typecheck vet clippy eslint ruff flake8 pylint mypy pyright tsc biome rubocop verify"),
    "install": word_set("install ci sync"),
    "build": word_set("build compile package assemble gcc g++ cc clang javac rustc"),
}


@lru_cache(maxsize=256)
def work_in(line: str) -> tuple[Command, ...]:
    """Return the commands of a line whose role is `work`."""
    return tuple(command for command in split(line) if role(command) == "work")


@lru_cache(maxsize=256)
def role(command: Command) -> Role:
    """Return whether a command only reads (`look`), sets the shell up, edits a file, or does other work."""
    words = core(command)
    name = program(words[0]) if words else ""
    loads_settings = name == "eval" and len(words) == 2 and unquote(words[1]).startswith("$(")
    if not words or name in _SETTINGS or loads_settings or " ".join(words[:2]) in _ACTIVATORS:
        return "setting"
    in_place = name in ("sed", "perl") and any(word.startswith(("-i", "-pi", "--in-place")) for word in words)
    if in_place or name in _EDITORS or (name in _LOOKS and command.writes):
        return "edit"
    if name in _LOOKS or "--help" in words or words[-1] in ("--version", "-version", "-V", "-h"):
        return "look"
    verbs = goal(command).split()[1:]
    listing = bool(verbs) and verbs[0] in _LISTS_WHEN_BARE and all(word.startswith("-") for word in words[2:])
    return "look" if listing or _LOOKING_VERBS.intersection(verbs) else "work"


def is_query(command: Command) -> bool:
    """Whether a command is a tool's read-only subcommand, such as `docker ps`, which can fail as `ls` cannot."""
    return role(command) == "look" and program(core(command)[0]) not in _LOOKS and " " in goal(command)


def sets_up(command: Command) -> bool:
    """Whether a command changes the environment of later ones, as `export` and `source` do and `cd` does not."""
    return role(command) == "setting" and bool(command.words) and command.words[0] not in _MOVES


def file_edited_by(command: Command) -> str:
    """Return the file that a command with the role `edit` changes."""
    return command.writes[0] if command.writes else unquote(command.words[-1])


def program(word: str) -> str:
    """Return the name of the program in a word. A project's `bin/test` keeps its folder, to tell it from `test`."""
    name = program_name(unquote(word))
    if name in _LOOKS and "/" in word and not word.startswith("/"):
        return word.removeprefix("./") if word.count("/") > 1 else word
    return name[:_LONGEST_NAME]


@lru_cache(maxsize=256)
def core(command: Command) -> tuple[str, ...]:
    """Return a command's words without its launchers: `pytest -q` for `timeout 60 uv run python -m pytest -q`."""
    return command.words[program_index([unquote(word) for word in command.words]) :]


@lru_cache(maxsize=256)
def goal(command: Command) -> str:
    """Return the program and its subcommand or script, without options and operands: `git push`, `pytest`."""
    words = list(core(command))
    if not words:
        return ""
    named = [program(words.pop(0))]
    if script_of(command) and named[0] in _INTERPRETERS:
        named = [program(words.pop(0))]
    if _purpose_of(named[0]):
        # A tool with one job has few subcommands: what follows `pytest` is what it tests.
        return " ".join(named + [word for word in words[:1] if word in _OWN_VERBS])
    while words:
        word = words.pop(0)
        if word in _WITH_VALUE:
            words = words[1:]
        elif not word.startswith("-") and not (word.startswith("+") and named[0] != "chmod"):
            if not _is_verb(word):
                break
            if word not in ("run", "run-script") or named[0] not in _RUNNERS:
                named.append(word)
            if word not in _GROUPS:
                # A runner may start a tool that has verbs of its own, as in `pnpm biome check`.
                named += [verb for verb in words[:1] if verb in _OWN_VERBS and named[0] in _RUNNERS]
                break
    return " ".join(named)


def goals_served(command: Command) -> set[str]:
    """Return a command's goal and, if it runs a script, the interpreter, which has lessons of its own."""
    return {goal(command), *(program(word) for word in core(command)[:1] if is_interpreter(word))}


def script_of(command: Command) -> str:
    """Return the file that a command runs, such as `bin/test` or the `manage.py` of `python manage.py`; else ""."""
    words = [unquote(word) for word in core(command)[:2]]
    if len(words) == 2 and is_interpreter(words[0]):
        return words[1] if is_operand(words[1]) and words[1] != SLOT else ""
    return words[0] if words and "/" in words[0] else ""


def is_interpreter(word: str) -> bool:
    return program(word) in _INTERPRETERS


def is_inline(command: Command) -> bool:
    """Whether a command carries its own program text, which may do anything and is of use only once."""
    words = core(command)
    evaluates = bool(words) and is_interpreter(words[0]) and not {"-c", "-e", "-"}.isdisjoint(words[1:3])
    return command.fed or evaluates


def is_operand(word: str) -> bool:
    """Whether a word names a file, a test or the like, rather than an option or a subcommand."""
    return not word.startswith("-") and not is_assignment(word) and any(mark in word for mark in "/.\\'\"{")


@lru_cache(maxsize=256)
def purpose(command: Command) -> Purpose:
    """Return the kind of job that a command's name and options suggest, or "" if they suggest none."""
    name = goal(command)
    if {"--fix", "--write", "--autocorrect"}.intersection(command.words):
        return "format"
    found: Purpose = "" if name.partition(" ")[0] in HOUSEKEEPING | {"gh"} else _purpose_of(name)
    return "lint" if found == "format" and ("--check" in command.words or "check" in name_parts(name)) else found


def names_a_job(word: str) -> bool:
    """Whether a word is the name of a tool or task with a known purpose, such as `pytest` or `build`."""
    return any(program(word) in names for names in _PURPOSES.values())


def aim(command: Command) -> tuple[str, Purpose]:
    """Return the goal and the purpose, which together tell `cargo fmt` from `cargo fmt --check`."""
    return goal(command), purpose(command)


def _purpose_of(name: str) -> Purpose:
    parts = name_parts(name)
    if PREPARING.intersection(parts):
        return ""
    return next((kind for kind, known in _PURPOSES.items() if not known.isdisjoint(parts)), "")


def name_parts(text: str) -> list[str]:
    """Split a name such as `test:unit`, `testDebug` or `run_tests.sh` into lower-case words."""
    return re.findall(r"[a-z0-9+]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower())


def _is_verb(word: str) -> bool:
    plain = len(word) <= _LONGEST_NAME and all(char.isalnum() or char in ":-_" for char in word)
    return plain and (word[0] == ":" or word[0].islower())
