"""Finding the program behind those that only launch it, such as `sudo`, `timeout 60`, `uv run` and `python -m`."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple


class _Launcher(NamedTuple):
    letters: str = ""
    """The short options that take a value."""
    names: str = ""
    """The long options that take a value."""
    verb: str = ""
    """The word that makes it launch, where it has other jobs too."""
    operands: int = 0
    """How many words of its own follow the options."""


_UV = _Launcher(
    "pwifCPcb",
    "group only-group no-group extra no-extra with with-editable with-requirements from package python project"
    " directory env-file index default-index index-url extra-index-url find-links index-strategy keyring-provider"
    " resolution prerelease fork-strategy exclude-newer link-mode config-setting config-file cache-dir color"
    " upgrade-package reinstall-package refresh-package no-build-package no-binary-package python-platform"
    " python-preference constraints overrides build-constraints allow-insecure-host",
)
_NPM = _Launcher("pw", "package workspace prefix registry cache loglevel node-options")
_TIMEOUT = _Launcher("sk", "signal kill-after", operands=1)
_PYTHON = _Launcher("WX", verb="-m")
_LAUNCHERS = {
    "sudo": _Launcher("ugpCDRTUrt", "user group prompt close-from chdir chroot command-timeout other-user role type"),
    "doas": _Launcher("uC"),
    "env": _Launcher("uCPa", "unset chdir argv0"),
    "time": _Launcher("fo", "format output"),
    "nice": _Launcher("n", "adjustment"),
    "nohup": _Launcher(),
    "stdbuf": _Launcher("ioe", "input output error"),
    "exec": _Launcher("a"),
    "command": _Launcher(),
    "xargs": _Launcher("adEIJLnPRsS", "arg-file delimiter max-args max-procs max-chars process-slot-var"),
    "timeout": _TIMEOUT,
    "gtimeout": _TIMEOUT,
    "npx": _NPM,
    "bunx": _Launcher("p", "package"),
    "uvx": _UV,
    "uv": _UV._replace(verb="run"),
    "poetry": _Launcher("CP", "directory project", "run"),
    "pipenv": _Launcher("", "python", "run"),
    "pdm": _Launcher("pc", "project config venv skip", "run"),
    "hatch": _Launcher("ep", "env project", "run"),
    "bundle": _Launcher("", "gemfile", "exec"),
    "npm": _NPM._replace(verb="exec"),
    "pnpm": _Launcher("CF", "dir filter resume-from workspace-concurrency", "exec"),
    "yarn": _Launcher("", "cwd", "exec"),
    "python": _PYTHON,
    "py": _PYTHON,
}


@lru_cache(maxsize=1024)
def program_name(path: str) -> str:
    """Return a program's name without folder, ending and version: `python` for `/usr/bin/python3.12`."""
    name = path.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe").removesuffix(".cmd")
    return name.rstrip("0123456789.") if name.startswith(("python", "pip")) else name


def program_index(words: Sequence[str]) -> int:
    """Return where the program stands among a command's unquoted words, behind all its launchers."""
    at = 0
    while (launched := launched_by(words, at)) > at:
        at = launched
    return at


def launched_by(words: Sequence[str], start: int = 0) -> int:
    """Return where the command begins that `words[start]` launches, or `start` if it launches none."""
    name = program_name(words[start]) if start < len(words) else ""
    if not (launcher := _LAUNCHERS.get(name)):
        return start
    at, verb, operands = start + 1, launcher.verb, launcher.operands
    while at < len(words):
        word = words[at]
        if verb and word == verb:
            verb = ""
        elif name == "command" and word in ("-v", "-V"):
            break  # It only looks the program up.
        elif word.startswith("-"):
            if launcher is _PYTHON and word in ("-c", "-"):
                break
            at += _takes_value(launcher, word)
        elif verb:
            break
        elif operands:
            operands -= 1
        elif not is_assignment(word):
            return at
        at += 1
    return start


def is_assignment(word: str) -> bool:
    name, equals, _ = word.partition("=")
    return bool(equals) and name.removesuffix("+").isidentifier()


def _takes_value(launcher: _Launcher, option: str) -> bool:
    """Whether the next word is this option's value, as after `-u` and `-Eu` but not after `-uroot`."""
    if option.startswith("--"):
        return option[2:] in launcher.names.split()
    return next((n for n, letter in enumerate(option) if letter in launcher.letters), -1) == len(option) - 1
