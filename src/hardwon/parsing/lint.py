"""The rules of linters and compilers that an output says were broken."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hardwon.parsing import injection
from hardwon.parsing.outcomes import ends, plain

SUPPRESSION_NOTE = " (suppresses a lint rule)"
"""Ends the action of such an edit, whose text is not kept."""

_LINE_CHARS = 500
_MESSAGE_CHARS = 90
_RULE = r"(?P<rule>[\w@][\w@/.:=+-]{1,60})"
_CODE = r"(?P<rule>[A-Z]{1,4}\d{3,4})"

# Each layout, behind a text that such a line must hold: most lines then cost no pattern.
_LAYOUTS = (
    (".go:", r"\.go:\d+(?::\d+)?: (?P<message>.*) \((?P<rule>[\w-]{2,60})\)$"),  # golangci-lint, staticcheck
    (" lint/", r":\d+:\d+ lint/\w+/(?P<rule>\w+)(?P<message>)"),  # Biome
    (".py:", rf"\.py:\d+:\d+: [CRWEF]\d{{4}}: (?P<message>.*) \({_RULE}\)$"),  # Pylint
    (".py:", rf"\.py:\d+:\d+: {_CODE}:? (?:\[\*\] )?(?P<message>.*)"),  # Ruff, Flake8
    (".rb:", rf"\.rb:\d+:\d+: [CWE]: (?:\[\w+\] )?{_RULE}: (?P<message>.*)"),  # RuboCop
    (" - error: ", r" - error: (?P<message>.*) \((?P<rule>report\w+)\)$"),  # Pyright
    ("error[", rf"^error\[{_CODE}\]: (?P<message>.*)"),  # rustc
    (": error", rf": error: (?P<message>.*) \[(?:-Werror[=,])?{_RULE}\]$"),  # mypy, GCC, Clang
    (": warning: ", rf": warning: (?P<message>.*) \[{_RULE}\]$"),
    ("error ", rf"error {_CODE}(?::|/\S+) (?P<message>.*)"),  # TypeScript, C#, markdownlint
    (".java:", r"^\[(?:ERROR|WARN)\] \S+ (?P<message>.*) \[(?P<rule>[A-Z]\w+)\]$"),  # Checkstyle
    ("  error  ", rf"^\d+:\d+ +error +(?P<message>\S.*\S)  +{_RULE}$"),  # ESLint
    ("  warning  ", rf"^\d+:\d+ +warning +(?P<message>\S.*\S)  +{_RULE}$"),
    ("  ✖  ", rf"^\d+:\d+ +✖ +(?P<message>\S.*\S)  +{_RULE}$"),  # Stylelint
    ("  error  ", rf"^\d+:\d+ +error +(?P<message>\S.*\S)  +\({_RULE}\)$"),  # yamllint
    ("): ", r"^[×x⚠!] [\w-]+\((?P<rule>[\w/-]+)\): (?P<message>.*)"),  # Oxlint
    (".swift:", rf"\.swift:\d+:\d+: \w+: [\w ]+ Violation: (?P<message>.*) \({_RULE}\)$"),  # SwiftLint
    (".kt:", r"\.kt:\d+:\d+: (?P<message>.*) [(\[](?P<rule>standard:[\w-]+|[A-Z]\w+)[)\]]$"),  # ktlint, detekt
    (" DL", rf"^\S+:\d+ {_CODE} \w+: (?P<message>.*)"),  # Hadolint
    ("` implied by", r"`-D (?P<rule>[a-z-]+)` implied by(?P<message>)"),  # rustc's own lints
    ("- SC", rf"- {_CODE}(?: \(\w+\))?: (?P<message>.*)"),  # ShellCheck
    ("rust-clippy/", r"index\.html#(?P<rule>\w+)(?P<message>)"),  # Clippy
)
_NO_RULES = ("typecheck", "MSB", "NU1", "TS10", "TS11", "E999")
"""The beginnings of names that stand for a syntax error, or a build that could not start."""
_OF_COMPILERS = r"(?:TS|CS|BC|FS|C|LNK|NG)\d{4}|E0\d{3}|F821"
_FILE = r"(?<![\w@./\\-])([\w@./\\-]+\.[a-zA-Z]\w*)(?:[:(]\d| line \d)|^([\w@./\\:-]+\.[a-zA-Z]\w*)$"
_LINES_ABOVE = 40
_SUPPRESSIONS = (
    *("noqa", "nolint", "nosec", "type: ignore", "pylint: disable", "eslint-disable", "biome-ignore", "@ts-ignore"),
    *("@ts-expect-error", "@ts-nocheck", "#[allow(", "#![allow(", "@suppresswarnings", "rubocop:disable"),
    *("shellcheck disable", "lint:ignore", "pragma warning disable", "diagnostic ignored", "pyright: ignore"),
)
_SILENCING_OPTIONS = ("ignore", "disable", "suppress", "noqa", "exclude", "allow", " -wno-", " --no-", "nowarn")


class Broken(NamedTuple):
    rule: str
    message: str
    """Whole, or "" if it is too long or gives orders."""
    file: str
    is_style: bool
    """It is a linter's rule, which one can keep by knowing it, rather than a compiler's or type checker's error."""


def broken_rules(output: str) -> dict[str, str]:
    """Return the name of each rule that the output says was broken, with its first message."""
    found: dict[str, str] = {}
    for one in _breaches(output):
        found.setdefault(one.rule, one.message)
    return found


def _breaches(output: str) -> list[Broken]:
    """Return each breach of a rule that the output reports."""
    lines = [line.strip()[:_LINE_CHARS] for line in plain(ends(output)).split("\n")]
    return [
        Broken(rule, _whole(message), _file_near(lines, n), _is_style(rule, lines[n]))
        for n, rule, message in _findings(lines)
        if not rule.startswith(_NO_RULES)
        and not injection.addresses_a_model(f"{message} {re.sub('[-_/.]', ' ', rule)}")
    ]


def style_rules(output: str) -> list[Broken]:
    """Return each breach of a style rule, with its file."""
    return [one for one in _breaches(output) if one.is_style]


def suppresses(text: str) -> bool:
    """Whether an edit silences a rule rather than keeps it."""
    lowered = text.lower()
    return any(mark in lowered for mark in _SUPPRESSIONS)


def is_silenced_by(options: Iterable[str], output: str) -> bool:
    """Whether these options or variables switch off a rule that the output says was broken."""
    said = " ".join(f" {option}".replace("=", " ") for option in options)
    silences = " -A" in said or any(mark in said.lower() for mark in _SILENCING_OPTIONS)
    return silences and bool(broken_rules(output))


def _findings(lines: list[str]) -> Iterator[tuple[int, str, str]]:
    for n, line in enumerate(lines):
        # Ruff's long layout names the place on the next line.
        placed = n + 1 < len(lines) and lines[n + 1].startswith("--> ")
        if placed and (found := re.match(rf"{_CODE} (?:\[\*\] )?(?P<message>.*)", line)):
            yield n, found["rule"], found["message"]
        for mark, layout in _LAYOUTS:
            if mark in line and (found := re.search(layout, line)):
                yield n, found["rule"], found["message"] or _message_near(lines, n)
                break


def _message_near(lines: list[str], n: int) -> str:
    """Return the message for a rule named on line `n`: Biome prints it below, and Clippy above."""
    below = (line[2:] for line in lines[n + 1 : n + 3] if line.startswith(("× ", "! ", "i ")))
    above = (line.partition(": ")[2] for line in reversed(lines[:n]) if line.startswith(("error: ", "warning: ")))
    return next(below, "") or next(above, "")


def _file_near(lines: list[str], n: int) -> str:
    """Return the file for a finding on line `n`. Linters name it on that line, on the next, or above."""
    for line in (*lines[n : n + 2], *lines[max(n - _LINES_ABOVE, 0) : n][::-1]):
        if found := re.search(_FILE, line):
            return (found[1] or found[2]).replace("\\", "/").removeprefix("./")
    return ""


def _is_style(rule: str, line: str) -> bool:
    is_type_check = ".py" in line and (": error:" in line or " - error: " in line)
    return not is_type_check and not re.fullmatch(_OF_COMPILERS, rule)


def _whole(message: str) -> str:
    said = injection.quote(message, _LINE_CHARS, of_style=True)
    return said if len(said) <= _MESSAGE_CHARS else ""
