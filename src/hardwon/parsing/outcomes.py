"""Whether a command passed. The exit status alone misleads: a pipe hides it, and a search exits 1 on no match."""

from itertools import pairwise

from hardwon.model.records import StepOutcome
from hardwon.parsing import commands
from hardwon.parsing.shell import Command, split
from hardwon.parsing.terminal import strip_escapes

_INTERRUPTED = (130, 141, 143, -2, -13, -15)
_ANSWERS_WITH_1 = ("grep", "egrep", "fgrep", "rg", "ag", "diff", "cmp", "test", "[", "[[", "which", "command", "pgrep")
_READ_CHARS = 4_000

_FAILURE_OPENINGS = (
    *("error ", "ERR", "FATAL", "(fail)", "Traceback (most recent", "Exception in thread", "npm ERR!", "npm error"),
    *("ELIFECYCLE", "CMake Error", "CONFLICT (", "! [rejected]", "× ", "✖ ", "Segmentation fault"),
)
_FAILURE_PHRASES = ("command not found", ": No module named", ": error", " - error TS", ": *** ", ": undefined ref")
_SEVERITIES = ("error", "fatal", "panic")
_SHELLS = ("bash", "sh", "zsh", "dash", "(eval)")
_SHELL_REFUSALS = ("not found", "no such file or directory", "permission denied")
_SUCCESS_OPENINGS = (
    *("ok ", "ok\t", "PASS", "BUILD SUCCESS", "Success", "All checks passed", "Finished ", "test result: ok"),
    *("0 issues", "Found 0 errors", "no issues", "Compiled successfully", "✓ built", "Build succeeded", "OK ("),
)
_BAD = ("failed", "fail", "failing", "failure", "failures", "error", "errors", "exceptions", "issues:")
_GOOD = ("passed", "pass", "passing")


def judge(command: str, output: str, exit_code: int | None) -> StepOutcome:
    """Return a line's outcome. Where the exit status is missing or is another command's, the output decides."""
    if exit_code in _INTERRUPTED:
        return "unknown"
    if exit_code == 0 and not any(mark in command for mark in "|;&\n"):
        return "passed"
    parts = split(command)
    works = bool(commands.work_in(command))
    if exit_code == 1 and parts and _answers_no(parts[-1]):
        if not works or len(parts) == 1:
            return _searched(parts, output)
        return "failed" if _outcome_in(output) == "failed" else "unknown"
    if exit_code:
        return "failed"
    if exit_code == 0 and not hides_status(parts):
        return "passed"
    return _outcome_in(output) if works else "unknown"


def hides_status(parts: tuple[Command, ...]) -> bool:
    """Whether some work in the line could fail and the line still exit 0."""
    working = [n for n, part in enumerate(parts) if commands.role(part) == "work"]
    return bool(working) and any(part.joint not in ("&&", "") for part in parts[working[0] :])


def counts_passes(output: str) -> bool:
    """Whether the output ends with a tally of tests that passed."""
    return any(_tally(line.strip()).get(word) for line in plain(output[-500:]).split("\n") for word in _GOOD)


def plain(output: str) -> str:
    """Return the output without terminal escapes, and with each redrawn line on its own."""
    return strip_escapes(output).replace("\r\n", "\n").replace("\r", "\n")


def ends(output: str) -> str:
    """Return a long output's beginning and end, where its verdict is."""
    return output if len(output) <= 2 * _READ_CHARS else f"{output[:_READ_CHARS]}\n{output[-_READ_CHARS:]}"


def _answers_no(last: Command) -> bool:
    goal = commands.goal(last)
    return goal.partition(" ")[0] in _ANSWERS_WITH_1 or goal in ("git grep", "git diff")


def _searched(parts: tuple[Command, ...], output: str) -> StepOutcome:
    complained = len(parts) > 1 and "no such file or directory" in output[:300].lower()
    return "failed" if complained else "passed"


def _outcome_in(output: str) -> StepOutcome:
    """Return the outcome that the output shows. A tally outweighs single lines, as passing tests may log errors."""
    complained = succeeded = tallied = False
    for line in plain(ends(output)).split("\n"):
        line = line.strip().removeprefix("│ ")
        if line.startswith("[") and not line.startswith("[ERROR]"):
            line = line.partition("] ")[2]
        counts = _tally(line)
        if any(counts.get(word) for word in _BAD) or line.startswith(
            ("FAIL", "--- FAIL", "BUILD FAIL", "Build FAILED")
        ):
            return "failed"
        if any(counts.get(word) for word in _GOOD):
            tallied, complained = True, False
        # A tally of no errors may be marked like one of many, for its warnings.
        complained = complained or (_complains(line) and counts.get("errors") != 0)
        succeeded = succeeded or line == "OK" or line.startswith(_SUCCESS_OPENINGS)
    if complained:
        return "failed"
    return "passed" if succeeded or tallied else "unknown"


def _complains(line: str) -> bool:
    if line.lstrip("[").startswith(_FAILURE_OPENINGS) or any(phrase in line for phrase in _FAILURE_PHRASES):
        return True
    head, *rest = line.split(":", 3)
    if head.rpartition("/")[2] in _SHELLS and any(refusal in line.lower() for refusal in _SHELL_REFUSALS):
        return True
    # `PHP Fatal error:`, `error[E0425]:` and `a.c: fatal error:` are all labelled with a severity.
    labels = [label.partition("[")[0].lower().split() for label in (head, *rest[:-1])] if rest else []
    if any(len(words) <= 3 and words[-1] in _SEVERITIES for words in labels if words):
        return True
    raised = head.endswith(("Error", "Exception")) and " " not in head
    located = len(rest) == 3 and "." in head and rest[0].isdigit() and rest[1].isdigit()
    return bool(rest) and (raised or (located and not rest[2].lstrip().startswith(("warning", "note"))))


def _tally(line: str) -> dict[str, int]:
    """Return the counts of a summary line such as `2 failed, 10 passed`, `Tests run: 4, Failures: 1` or `# fail 1`."""
    words = line.replace(",", " ").replace("(", " ").split() if len(line) < 120 else []
    if not any(word.isdecimal() for word in words[:4]) or "expected" in words[:4]:
        return {}
    if len(words) == 3 and words[0] in ("#", "ℹ") and words[2].isdecimal():
        return {words[1]: int(words[2])}
    counts = {name.rstrip(".;)"): int(count) for count, name in pairwise(words) if count.isdecimal()}
    labelled = ((name[:-1].lower(), count) for name, count in pairwise(words) if name.endswith(":") and name.istitle())
    return counts | {name: int(count) for name, count in labelled if count.isdecimal() and name != "error"}
