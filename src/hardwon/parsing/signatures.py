"""The line of an output that says what went wrong, and a signature of it that holds across runs and machines."""

import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from hardwon.parsing import injection
from hardwon.parsing.outcomes import ends, plain

VERSION = 1
"""Raise this when `signature_of_line` changes: lessons of older versions are then matched by their kept line."""

SUMMARY, TEST_FAILURE, COMPLAINT, ERROR, ROOT_CAUSE = range(5)

_LINE_CHARS = 400
_MOST = 6
_SHORT_OUTPUT_LINES = 3

_ASIDES = (
    *("warning", "warn ", "npm warn", "hint:", "note:", "help:", "= ", "at ", 'file "', "raise ", "throw ", "except "),
    *("$ ", "> ", "+", "- ", "| ", "i ", "ok ", "pass", "--- pass", "=== run", "✓", "✔", "(pass)", "info", "debug"),
    *("0 ", "❯ ", "if ", "return ", "def ", "# ", "//", '"', "traceback (", "during handling", "usage:"),
    "for more information",
)
_SUMMARIES = (
    *("task failed", "exited with", "exit code", "exit status", "command failed", "elifecycle", "script failed"),
    *("build failed", "build failure", "could not compile", "aborting due to", "were emitted", "compilation error"),
    *("failed to push some refs", "could not read from remote", "complete log", "compilation failed", "failure: build"),
    *("execution failed for task", "did not complete successfully", "tests failed", "test failed", "failed tests"),
    *("failed suites", "test failures", "ld returned", "subprocess-exited", "[help ", "re-run maven", "stack trace"),
    *("lifecycle script", "failed to execute goal", "a problem occurred", "compilation failure", "_first_fail"),
    *("collecting ", "during collection", "while importing", "problems (", "problem ("),
)
_TEST_OPENINGS = (
    *("--- FAIL", "FAIL:", "FAIL ", "FAILED ", "(fail)", "● "),
    *("not ok", "assert ", "Error Trace", "ERROR: test"),
)
_BARE = (
    *("assertion", "expect(", "syntaxerror", "indentationerror", "not equal", "parse error", "syntax error"),
    *("error: should ", "error: expected ", "error context:", "command timed out", "timed out and"),
)
_COMPLAINTS = (
    *("error", "fail", "fatal", "cannot", "can't", "could not", "couldn't", "unable to", "not found", "no such"),
    *("denied", "refused", "invalid", "unknown", "unrecognized", "missing", "illegal", "unsupported", "timed out"),
    *("not set", "is required", "not installed", "not running", "out of date", "outdated", "does not", "conflict"),
    *("undefined", "unexpected", "not allowed", "not permitted", "already ", "no matches", "would reformat", "stale"),
    *("segmentation fault", "not a ", "must be", "no configuration", "unbound", "changed significantly"),
    *("are pending", "pending migration", "out of sync", "not up to date", "incompatible"),
)
_ROOT_CAUSES = (
    *("command not found", "no module named", "missing script", "no rule to make", "[rejected]", "conflict ("),
    *("permission denied (", "could not resolve host", "undefined reference", "caused by:", "outside a module"),
)
_MISSING = ("no such file", "not found", "cannot find", "can't open", "does not exist", "could not find", "missing")

# What stands before the message: a task's tag, a build step's clock, a time, a logger's level, a shell's name.
_PREFIX = (
    r"(?:\[(?!rejected)[^\]]{1,40}\]:? +|#\d+ [\d.]+ |\d[\d:/TZ.,-]{7,} +|E {2,}|npm (?:ERR!|error) |remote: +"
    r'|│ (?=Error: )|Exception in thread "[^"]{1,60}" '
    r"|(?:\S*/)?(?:bash|zsh|sh|dash|\(eval\)):(?: line)? ?(?:\d+:)? ?|\S+: line \d+: |make(?:\[\d+\])?: (?:\*\*\* )?)+"
)
_PLACE = (
    r"\S+\.\w+(?::\d+:in \S+:|:\d+(?::\d+)?:?|\(\d+,\d+\):|:\[\d+,\d+\]|:\(\.\S+\):) +(?:- )?"
    r"|\d+:\d+ +(?=error)|package \S+/\S+: +"
)
_MARKED = r"(?i:error|fatal|panic)\b[^:]{0,20}:|[\w.$]*(?:Error|Exception|Warning)\b[^:]{0,30}:|ERR_|ERROR |[×✖✗] "
# `user@host`, as against `package@1.2` or `package@latest`.
_ACCOUNT = r"\b[\w.+-]+@(?!v?\d+\b|latest|next)\w[\w.()-]*"
_VARYING = r"(?<![A-Za-z\d])(?:0x[\da-f]+|(?=[a-f-]*\d)[\da-f-]{7,}|v?\d[\d.:,-]*[a-zA-Z]{0,3})(?![A-Za-z\d])"
_DATE = r"\b(?:[MTWFS][a-z]{2},? +)?(?:\d\d? )?(?:Jan|Feb|Mar|Apr|May|Ju[nl]|Aug|Sep|Oct|Nov|Dec)(?= +\d)"


class Problem(NamedTuple):
    line: str
    """Short, free of this machine's paths, and safe to quote."""
    signature: str
    rank: int

    @property
    def specific(self) -> bool:
        """Whether it tells one mistake from another, as a failed test or a bare SyntaxError does not."""
        return self.rank >= COMPLAINT


def signature(output: str) -> str:
    """Return a text that is equal for two outputs that show the same error, and "" for an empty output."""
    found = problems(output)
    return found[0].signature if found else ""


def error_line(output: str) -> str:
    found = problems(output)
    return found[0].line if found else ""


@lru_cache(maxsize=64)
def problems(output: str) -> tuple[Problem, ...]:
    """Return the errors in the output of a failed command, the most specific first."""
    # Python reports a broken start-up file with a traceback, and goes on.
    text = plain(ends(output)).rpartition("Remainder of file ignored")[2]
    lines = [line for raw in text.split("\n") if (line := raw[:_LINE_CHARS].strip()) not in ("", "[...]")]
    ranked = [found for n, line in enumerate(lines) if (found := _ranked(line, n, lines))]
    if len(lines) <= _SHORT_OUTPUT_LINES or not ranked:
        # A script may say what is wrong in any words, and the less it prints the more they count.
        rank = COMPLAINT if len(lines) <= _SHORT_OUTPUT_LINES else SUMMARY
        known = {abs(order) for _, order, _ in ranked}
        unread = [line for n, line in enumerate(lines) if n not in known and not line.lower().startswith(_ASIDES)]
        ranked += [(rank, len(lines), _message(line)) for line in unread[-1:]]
    found_by_signature: dict[str, Problem] = {}
    for rank, _, message in sorted(ranked, key=lambda item: (-item[0], item[1])):
        line = injection.quote(_without_paths(message))
        if mark := signature_of_line(line):
            found_by_signature.setdefault(mark, Problem(line, mark, rank if " " in mark else min(rank, TEST_FAILURE)))
        if len(found_by_signature) == _MOST:
            break
    return tuple(sorted(found_by_signature.values(), key=lambda problem: -problem.rank))


def signature_of_line(line: str) -> str:
    """Return the words of an error line without numbers, hashes, times and accounts. An HTTP status stays."""
    line = re.sub(_ACCOUNT, " ", line) if "@" in line else line
    line = re.sub(_DATE, " ", line) if line.count(":") > 1 else line
    line = re.sub(r"[A-Za-z\d]{8,}", lambda found: " " if _is_random(found[0]) else found[0], line)
    line = re.sub(_VARYING, lambda found: found[0] if _is_status(found[0], line) else " ", line)
    words = [word.strip("'.,:;()[]{}<>!*=-") for word in line.lower().replace("<path>", " ").replace("…", " ").split()]
    # `1 error` and `2 errors` are one complaint, and an escaped character is a value.
    return " ".join(word.removesuffix("s") if word.isalpha() else word for word in words if word and word[0] != "\\")


def _is_random(word: str) -> bool:
    """Whether a word is a generated id, with digits all over, rather than a name such as `sha256sum`."""
    return sum(one.isdigit() and other.isalpha() for one, other in pairwise(word)) > 1


def _is_status(number: str, line: str) -> bool:
    return len(number) == 3 and any(f"{name} {number}" in line.lower() for name in ("http", "status", "error:"))


def _ranked(line: str, n: int, lines: list[str]) -> tuple[int, int, str] | None:
    """Return a line's rank, its order among lines of that rank, and its message; None if it reports no error."""
    explains = n > 0 and _announces(lines[n - 1])
    message = _message(line.removeprefix("> ") if explains else line)
    lowered = message.lower()
    if lowered.startswith(_ASIDES) or "│" in _without_prefix(line) or line.partition("|")[0].strip("> ").isdigit():
        return None
    raised = n > 0 and (line.startswith("E  ") or _ends_traceback(message, n, lines))
    if "warning:" in lowered and not raised:
        return None
    marked = (
        raised or explains or re.match(_MARKED, message) or "[ERROR]" in line or _is_diagnostic(_without_prefix(line))
    )
    if any(phrase in lowered for phrase in _ROOT_CAUSES):
        return ROOT_CAUSE, -n if lowered.startswith("caused by") else n, message
    if not marked and (_is_code(message) or not any(phrase in lowered for phrase in _COMPLAINTS)):
        return None
    if not raised and _is_summary(lowered):
        return SUMMARY, n, message
    timed = message.startswith(("× ", "✕ ")) and message.rstrip(")").endswith("ms")
    if timed or message.startswith(_TEST_OPENINGS) or any(phrase in lowered for phrase in _BARE):
        return TEST_FAILURE, n, message
    # Of a chain of Python exceptions the last is the one that ended the program.
    return ERROR if marked else COMPLAINT, -n if raised and not line.startswith("E  ") else n, message


def _announces(line: str) -> bool:
    """Whether the error's message is on the next line, as after a Rust panic or one of Gradle's headings."""
    panics = line.startswith("thread '") and " panicked at " in line and line.endswith(":")
    return panics or line.startswith(("* What went wrong", "Execution failed for", "A problem occurred"))


def _is_diagnostic(line: str) -> bool:
    """Whether a line opens with a file, line and column. Without a column it is as often a test's log."""
    place = re.match(_PLACE, line)
    return place is not None and sum(part.isdigit() for part in re.split(r"[:,()\[\] ]", place[0])) > 1


def _is_code(message: str) -> bool:
    first = message.partition(" ")[0]
    return "(" in first[1:] or " = " in message or first in ("from", "import", "else:") or first.startswith("___")


def _ends_traceback(message: str, n: int, lines: list[str]) -> bool:
    name = message.partition(":")[0].rpartition(".")[2]
    is_class = name.isidentifier() and name[0].isupper() and not name.isupper()
    return is_class and any(line.startswith('File "') for line in lines[max(n - 3, 0) : n])


def _is_summary(lowered: str) -> bool:
    words = lowered.strip("=_⎯✖× ").split()
    counted = any(
        count.strip("(").isdigit() and name.startswith(("fail", "error", "issue", "passed"))
        for count, name in pairwise(words[:7])
    )
    made = len(words) == 2 and words[0] == "error" and words[1].isdigit()
    return (
        len(words) == 1
        or counted
        or made
        or lowered.startswith(("fail\t", "failed ("))
        or any(part in lowered for part in _SUMMARIES)
    )


def _without_prefix(line: str) -> str:
    lead = re.match(_PREFIX, line)
    return line[lead.end() :] if lead else line


def _message(line: str) -> str:
    """Return a line without its prefix and place, in one wording where shells or versions have several."""
    line = _without_prefix(line).replace("‘", "'").replace("’", "'")
    if place := re.match(_PLACE, line):
        line = line[place.end() :]
    first, _, rest = line.partition(" ")
    if line.startswith(("command not found: ", "fish: Unknown command: ")):
        return f"{line.split()[3]}: command not found"
    if rest in ("not found", "command not found") or "is not recognized as" in rest:
        return f"""{first.strip("':")}: command not found"""
    if "[rejected]" in line and line.endswith(("(fetch first)", "(non-fast-forward)")):
        return "[rejected] (non-fast-forward)"
    if "The current branch " in line and "has no upstream" in line:
        return "fatal: The current branch has no upstream branch"
    if line.startswith("Failed to execute goal"):
        cause = line.partition(" on project ")[2].partition(": ")[2].partition(" -> [Help")[0]
        return re.sub(r" for project \S+", ":", cause) or line
    if " (imported by " in line:
        return line.partition(" (imported by ")[0]
    if "━━" in line:
        return line.partition("━")[0]
    return rest if rest.startswith("No module named") and first.endswith(":") and "Error" not in first else line


def _without_paths(message: str) -> str:
    """Replace each path with `<path>`. A file that is missing or forbidden keeps its name."""
    # The spaces in a quoted path do not end it.
    pieces = message.split("'")
    pieces[1::2] = [piece.replace(" ", "_") if _is_rooted(piece) else piece for piece in pieces[1::2]]
    words = "'".join(pieces).split()
    lowered = message.lower()
    keep_name = any(phrase in lowered for phrase in (*_MISSING, ": permission denied"))
    for n, word in enumerate(words):
        path = word.partition("::")[0].strip("'\"`()[],:;").rstrip(".")
        if _is_path(path):
            name = path.replace("\\", "/").rstrip("/").rpartition("/")[2]
            named = keep_name and "://" not in path and words[n - 1] not in ("from", "in")
            words[n] = word.replace(path, name if named else "<path>")
    return " ".join(words)


def _is_path(word: str) -> bool:
    """Whether a word is a path or an address, and not a module such as `@scope/name` or `example.com/pkg`."""
    if _is_rooted(word) or word.startswith(("./", "../")) or "://" in word:
        return len(word) > 1
    folder, _, name = word.replace("\\", "/").rpartition("/")
    return bool(folder) and "." in name and not word.startswith("@") and "." not in folder.partition("/")[0][1:]


def _is_rooted(text: str) -> bool:
    return text.startswith(("/", "~/")) or text[1:3] == ":\\"
