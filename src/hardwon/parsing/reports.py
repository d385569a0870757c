"""What test runners, checkers and builds report: their verdict, what failed, and how long they took.

Each function takes output without terminal escapes. The patterns are compiled on first use, to spare other hooks.
"""

import re
from collections.abc import Iterator

from hardwon.model.records import Job, StepOutcome
from hardwon.parsing import lint

_LINE_CHARS = 300
_NAME_CHARS = 200
_TESTS_FAILED = (
    r"(?m)\b[1-9]\d* (?:tests? )?(?:failed|failing|failures?|fails?)\b|\b(?:Failures|Errors|Failed): +[1-9]"
    r"|^[#ℹ] fail [1-9]|^FAIL\t|^FAILED \(|\*\* TEST FAILED|\b[1-9]\d* errors? in \d|\d failures, [1-9]\d* errors"
)
_TESTS_PASSED = (
    r"(?m)\b[1-9]\d* (?:tests? )?(?:passed|passing|pass)\b|\b[1-9]\d* (?:test|example|run|spec)s?\b.{0,40}\b0 fail"
    r"|^ok +\t?\S+\s+(?:\d|\(cached)|^Ran \d+ tests? in .*\s+OK|\b(?:Tests run|Passed): +[1-9]|^OK \(\d+ test"
    r"|^[#ℹ] pass [1-9]|\*\* TEST SUCCEEDED|(?i:\b(?:all|100%) (?:\d+ )?tests passed)"
)
_BUILT = r"(?im)\bbuild (?:succe|complete)|\bbuilt (?:in|target) |\bcompiled successfully|^ *Finished .* target"
_FINISHED = r"(?m)\b(\d+) successful, \1 total|\.{5}Passed$|^Done in \d|packages? installed|^added \d+ packages"
_FAILING_TESTS = (
    r"^(?:FAILED|ERROR) (\S+\.py\S*)",  # pytest
    r"^--- FAIL: (\S+)",  # Go
    r"^test (\S+) \.\.\. FAILED",  # Rust
    r"^(?:FAIL|ERROR): (\w+ \(\S+\))",  # unittest
    r"^FAIL +(\S+ > .+)",  # Vitest
    r"^(?:● (?!Console|Test suite)|✕ |\(fail\) |not ok \d+ - )(.+?)(?: [(\[][\d.]+ ?m?s[)\]])?$",  # Jest, Bun, TAP
    r"^rspec \S+ # (.+)",
    r"^(\S+ > .+) FAILED$",  # Gradle
    r"^\[ERROR\] +(\w+\.\w+):\d+ ",  # Maven
    r"^Failed (\S+) \[",  # .NET
    r"^Test Case '(.+)' failed",  # XCTest
    r"^\[ +FAILED +\] (\w+\.\w+)",  # GoogleTest
    r"^\d+\) (test .+|\S+::\w+)",  # ExUnit, PHPUnit
    r"^(\w+#test_\S+?):?(?: \[|$)",  # Minitest
)
_FAILING_SIGNS = ("fail", "error", "●", "✕", "not ok", "rspec", ") ", "#test_")
"""Each line that names a failing test holds one of these."""
_LOCATED = r"^([\w@./\\-]+\.[a-zA-Z]\w*)(?::\d+(?::\d+)?:?|\(\d+,\d+\):) +(?:- )?(?!warning|note|in )(\S.+)"
_BELOW_FILE = r"^\d+:\d+ +error +(.+)"
_TOOK = (
    r"(?i)(?:\bin|\btime:?|\bduration:?|\btook|\btests? across .*\[|installed \[)\s*"
    r"(?:(\d{1,4}) ?m(?:in)? ?)?(\d{1,8}(?:\.\d+)?) ?(ms|s)"
)


def tests_verdict(output: str) -> StepOutcome:
    """Return what a tally of tests says, or `unknown` if the output has none."""
    if _mentions(output, "fail", "error") and re.search(_TESTS_FAILED, output):
        return "failed"
    may_pass = _mentions(output, "pass", "fail", "ok", "succeeded")
    return "passed" if may_pass and re.search(_TESTS_PASSED, output) else "unknown"


def shows_success(output: str) -> bool:
    """Whether a build, an installation or a runner of tasks says that it got to its end."""
    return bool(re.search(_BUILT, output) or re.search(_FINISHED, output))


def job_shown(output: str) -> Job | None:
    """Return the job that an output is typical of."""
    if tests_verdict(output) != "unknown":
        return "test"
    if lint.broken_rules(output):
        return "lint" if lint.style_rules(output) else "types"
    return "build" if re.search(_BUILT, output) or "BUILD FAILED" in output else None


def echoed_script(output: str) -> str:
    """Return the commands that a runner says it is running, as npm does with `> vitest run`."""
    opening = [line for line in output.split("\n", 6)[:6] if line.startswith(("> ", "$ "))]
    return "\n".join(line[2:] for line in opening if "@" not in line.split(" ")[1])


def failing_tests(output: str) -> list[str]:
    """Return the names of the tests that failed."""
    if not _mentions(output, *_FAILING_SIGNS):
        return []
    pattern = re.compile("|".join(_FAILING_TESTS))
    found = (match[match.lastindex or 0] for line in _lines(output) if (match := pattern.match(line)))
    return list(dict.fromkeys(name[:_NAME_CHARS] for name in found))


def reason_for(test: str, output: str) -> str:
    """Return the error that a summary gives beside a failed test's name, as pytest's does, or ""."""
    reasons = (line.partition(f" {test} - ")[2] for line in _lines(output))
    return next(filter(None, reasons), "").removesuffix("...")


def findings(output: str) -> list[tuple[str, str]]:
    """Return the file and message of each error that has a place. The line is left out, since edits move it."""
    return list(dict.fromkeys((file, " ".join(said.split())[:_NAME_CHARS]) for file, said in _located(_lines(output))))


def milliseconds(output: str) -> int:
    """Return the time that the end of an output reports, or 0."""
    found = re.findall(_TOOK, output[-400:])
    times = [60_000 * int(minutes or 0) + float(n) * (1 if unit == "ms" else 1000) for minutes, n, unit in found]
    return int(max(times, default=0))


def _mentions(output: str, *signs: str) -> bool:
    """Far quicker than compiling a pattern that cannot match without one of these lower-case texts."""
    return any(map(output.lower().__contains__, signs))


def _located(lines: list[str]) -> Iterator[tuple[str, str]]:
    file = before = ""
    for line in lines:
        if found := re.match(_LOCATED, line):
            yield found[1], found[2]
        elif line.startswith("--> ") and not before.startswith("warning"):
            yield line[4:].partition(":")[0], before
        elif file and (found := re.match(_BELOW_FILE, line)):
            yield file, found[1]
        elif " " not in line and "." in line:
            file = line
        before = line


def _lines(output: str) -> list[str]:
    """Return the lines without their indentation, or the `package:task: ` that a monorepo's runner puts first."""
    return [re.sub(r"^[@\w/-]+:[a-z:-]+: ", "", line[:_LINE_CHARS]).strip() for line in output.split("\n")]
