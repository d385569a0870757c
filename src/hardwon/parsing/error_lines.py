"""Which lines of a failed command's output state a cause, read by their form rather than by any tool's wording.

Tools agree on a few forms: a severity label, a place in a file, `program: message`, a heading with its message below,
and a chain of causes. A line that says only that something failed is a summary.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from hardwon.parsing.outcomes import ends, plain

SUMMARY, TEST_FAILURE, COMPLAINT, ERROR, ROOT_CAUSE = range(5)

ABSENT = re.compile(
    r"(?i)\b(?:no (?:such|\w+ (?:\w+ )?(?:named|to|match\w*|found|in))|missing|un(?:known|recogni[sz]ed|defined"
    r"|resolved|supported|expected)|invalid|illegal|ambiguous|(?:(?:can)?not|\w+n't|unable to|failed(?: to)?) (?:be )?"
    r"(?:a |f(?:ou|i)nd|locate|resolve|open|load|spawn|import|exist|contain"
    r"|match|install|defined|support|recogni|available))"
)
"""Says that something which was asked for is not there, or is not understood."""
SYSTEM_ERROR = re.compile(r"(?i)(?:no such file or directory|permission denied|command not found)(?: \(os error.*)?$")
"""The system's own complaint about whatever is named before it."""

_LINE_CHARS = 400
_SHORT_OUTPUT_LINES = 3
_WRAPPED_CHARS, _WRAPPED_WORDS = 65, 6
_CONTINUATION = re.compile(r"[a-z]+ [^=(]")

_COMPLAINT = re.compile(
    r"(?i)\b(?:(?:can)?not|\w+n't|unable|errors?|fail\w*|denied|refused|must|required|already|out of|timed out"
    r"|conflicts?|please|to (?:fix|resolve))\b"
)
_LABEL = re.compile(
    r"(?:\w+ ){0,2}(?i:error|fatal|panic)\b[^:]{0,20}:|[\w.$:\\]*(?:Error|Exception|Warning)\b[^:]{0,30}:"
    r"|\W*(?:ERR|FATAL|CONFLICT)|(?:\w+ )?[Ee]rror |[×✖✗] |! \[|E: "
)
_ASIDE = re.compile(
    r"(?i:(?:\w+ )?\W?warn(?:ing)?\b|\W?(?:hint|note|help|info|debug|usage|traceback|pass(?:ed)?|ok)\b)"
    r"|(?:at|raise|throw|except|if|return|def|from|import|with) |[$>+=|#i0❯-] |[+✓✔\"]|//|File \"|[\d >]*[|│]"
    r"|.*(?:\.{3,}|\s)(?:\(.*\))?(?:Passed|PASSED|Skipped|ok)(?: +\[.*\])?$"
)
"""Lesser severities, passes, echoed commands, stack frames and quoted source."""
_TEST_FAILURE = re.compile(
    r"(?:--- )?FAIL(?:ED)?[:\s]|\(fail\)|● |not ok|ERROR: test|Error Trace|[×✕] .*\dms\)?$"
    r"|(?i:.*(?:assert|expect\(|\bexpected\b.*\b(?:got|received|but)\b|not equal|(?:syntax|indentation)error"
    r"(?!.*module)))"
)
"""A test's verdict, or a slip in the code just written. Neither says anything that holds for the next time."""
_SUMMARY = re.compile(
    r"(?i)\bexit(?:ed)?\W+(?:with\W+)?(?:\S+ )?(?:code|status|\d)|\b\d+ (?:\w+ )?(?:error|fail|problem|issue|passed)"
    r"|\.{4,}\w+$|\b(?:see|log|details|information)\b.*\b(?:above|below|found in|output|try|run)\b"
    r"|^(\W)\1\1|\] error \d"
)
"""An exit status, a count, a line of a checklist, a pointer to other output, or a banner."""
_VERDICT_WORDS = (
    r"err(?:or)?s?|fatal|fail\w*|exception|command|script|task|tests?|checks?|build|run\w*|\w*process|execution"
    r"|compil\w+|emitted|exit\w*|code|finished|occurred|unhandled|found|were|during|while"
    r"|between|with|the|some|for|not|\w\w?|\d+"
)

# What stands before the message: a task's tag, a clock, a logger's level, a shell's name.
_PREFIX = re.compile(
    r"(?:\[(?!rejected)[^\]]{1,40}\]:? +|#\d+ [\d.]+ |\d[\d:/TZ.,-]{7,} +|E {2,}|npm (?:ERR!|error) |remote: +"
    r'|Exception in thread "[^"]{1,60}" |= note: (?=\S+: )|[@\w/.-]+:[a-z][a-z:-]*:(?: +|$)'
    r"|(?:\S*/)?(?:(?:ba|z|da)?sh|\(eval\)):(?: line)? ?(?:\d+:)? ?|\S+: (?:line )?\d+: "
    r"|make(?:\[\d+\])?: (?:\*\*\* )?)+"
)
_TAG = re.compile(r"(?:\S+ [a-z][\w:-]*:|[\w.-]+ +\|)(?: +|$)")
_PLACE = re.compile(
    r"\S+\.\w+(?::\d+:in \S+:|:\d+(?::\d+)?:?|\(\d+,\d+\):|:\[\d+,\d+\]|:\(\.\S+\):) +(?:- )?"
    r"|\d+:\d+ +(?=error)|package \S+/\S+: +"
)
_START_UP_FILE = r"\S*/\.(?:\w*(?:rc|profile|env)|\S*snapshot\S*):(?: line |\w+:)?\d+: "
_QUOTED_FILE = re.compile(r""" ['"]\S+\.\w+['"]""")
_CAUSE = re.compile(r"(?i)\W*(?:caused by|because):? *(?:\d+: )?")
_HEADING = r"thread '.*panicked at .*:$|CMake Error.*:$|\* What went wrong:"


class Line(NamedTuple):
    rank: int
    message: str
    """Without its prefix and place, and with what other lines add to it."""
    printed: str
    is_located: bool = False
    """It came with a place in a source file, as the findings of compilers and linters do."""


def read(output: str) -> list[Line]:
    """Return the lines that report an error, the likeliest cause first."""
    # Python reports a broken start-up file with a traceback, and goes on.
    text = plain(ends(output)).rpartition("Remainder of file ignored")[2]
    printed = (raw.strip()[:_LINE_CHARS].rstrip() for raw in text.split("\n"))
    # Some tools draw a box around each error.
    printed = (line.lstrip("╷│╵ ") for line in printed) if "╷" in text else printed
    kept = [
        line for line in printed if line not in ("", "[...]") and not ("/." in line and re.match(_START_UP_FILE, line))
    ]
    lines = _unwrapped(_untagged(kept))
    found = list(_reports(lines))
    if any(line.rank == TEST_FAILURE for _, line in found):
        # Whatever else failing tests print is their log.
        found = [(n, line._replace(rank=SUMMARY) if line.rank == COMPLAINT else line) for n, line in found]
    elif not any(line.rank >= COMPLAINT for _, line in found):
        found += _last_words(lines, {line.printed for _, line in found})
    return [line for _, line in sorted(found, key=lambda item: (-item[1].rank, item[0]))]


def _untagged(lines: list[str]) -> list[str]:
    """Drop the tag that a task runner or a container puts before each of a child's lines."""
    tags = {line: found[0] for line in lines if (found := _TAG.match(line)) and not _LABEL.match(line)}
    counts = Counter(tag.strip() for tag in tags.values())
    shared = {line: tag for line, tag in tags.items() if counts[tag.strip()] > 1 and not _COMPLAINT.search(tag)}
    return [rest for line in lines if (rest := line.removeprefix(shared.get(line, "")))]


def _unwrapped(lines: list[str]) -> list[str]:
    """Join the lines of a sentence that was broken to fit a terminal."""
    joined: list[str] = []
    for line in lines:
        last = joined[-1] if joined else ""
        is_open = _WRAPPED_CHARS < len(last) < _LINE_CHARS and last.count(" ") > _WRAPPED_WORDS and last[-1].isalpha()
        if (
            is_open
            and (_CONTINUATION.match(line) or last.count("`") == 1)
            and not _ASIDE.match(line)
            and not _LABEL.match(line)
        ):
            joined[-1] = f"{last} {line}"
        else:
            joined.append(line)
    return joined


def _reports(lines: list[str]) -> Iterator[tuple[int, Line]]:
    """Yield each line that reports an error, behind its order among those of its rank."""
    effect, used = "", ""
    for n, printed in enumerate(lines):
        text = _without_prefix(printed)
        below = [_without_prefix(line) for line in lines[n + 1 : n + 12]] if _is_unfinished(text) else []
        if cause := _CAUSE.match(text):
            message = _CAUSE.sub("", text, 1) or "".join(below[:1])
            # `No such file or directory` does not say which.
            message = f"{effect}: {message}" if effect and SYSTEM_ERROR.match(message) else message
            if cause[0].strip().endswith(":"):
                used = "".join(below[:1])
                yield -n, Line(_rank(message, ROOT_CAUSE), message, printed)
                continue
        if below and re.match(_HEADING, text):
            used = _innermost(below)
            message = _paragraph(below) if text.startswith("CMake") else used.removeprefix("> ")
            yield n, Line(_rank(message, ERROR), message, used)
        elif text != used and (line := _report(printed, text, below, _is_raised(text, lines[max(n - 4, 0) : n]))):
            effect = line.message
            # Of a chain of Python exceptions the last is the one that ended the program.
            yield -n if _is_raised(text, lines[max(n - 4, 0) : n]) else n, line


def _report(printed: str, text: str, below: list[str], is_raised: bool) -> Line | None:
    place = _PLACE.match(text)
    message = text[place.end() :] if place else text
    is_raised = is_raised or printed.startswith("E  ")
    if not message or (_ASIDE.match(message) and not _TEST_FAILURE.match(message[:12])):
        return None
    if "warning:" in message.lower() and not is_raised:
        return None
    # Without a column, a place is as often that of a test's log.
    has_column = place is not None and len(re.findall(r"[:,(\[]\d+", place[0])) > 1
    is_absent = bool(ABSENT.search(message) or SYSTEM_ERROR.search(message))
    complains = is_absent or bool(_COMPLAINT.search(message))
    first = message.partition(" ")[0]
    is_signed = complains and first.endswith(":") and (first.islower() or "/" in first)
    is_marked = is_raised or has_column or is_signed or _LABEL.match(message) or (is_absent and text != printed)
    if not (is_marked or "[ERROR]" in printed):
        if _TEST_FAILURE.match(message[:12]):
            return Line(TEST_FAILURE, message, printed)
        if not complains or "(" in first[1:] or " = " in message:
            return None
    if below and not any(form.match(below[0]) for form in (_ASIDE, _LABEL, _PLACE, _TEST_FAILURE)):
        if ABSENT.search(below[0]) or _COMPLAINT.search(below[0]):
            # The reason is below, so a file that is named here is only where it came up.
            message = f"{_QUOTED_FILE.sub('', message).rstrip(': ')}: {below[0]}"
        elif message.endswith(":"):
            message = f"{message} {below[0]}"
    rank = _rank(message, ERROR if is_marked or "[ERROR]" in printed else COMPLAINT)
    return Line(rank, message, printed, place is not None)


def _rank(message: str, rank: int) -> int:
    """Lower a line's rank if it is a test's verdict, or says little more than that something failed."""
    if _TEST_FAILURE.match(message):
        return TEST_FAILURE
    statement = re.sub(r"""(?<!\w)(['"`])[^'"`]*\1|\S*/\S*""", " ", message)
    words = re.findall(r"[^\W_]+", statement.lower())
    telling = [word for word in words if not re.fullmatch(_VERDICT_WORDS, word)]
    is_plain = re.match(r"[\w.]+(?:Error|Exception): \S|(?i:syntax error: \S)", message) or ABSENT.search(message)
    if (len(telling) < 2 and not is_plain) or _SUMMARY.search(message):
        return SUMMARY
    return min(rank, COMPLAINT) if _names_a_step(message) else rank


def _names_a_step(message: str) -> bool:
    """Whether a message says what failed and not why, as `failed to push some refs` does."""
    return bool(re.search(r"(?i)\b(?:failed|failure)\b(?!.*: )", message)) and not ABSENT.search(message)


def _is_unfinished(text: str) -> bool:
    """Whether the rest of what a line has to say may be below it."""
    return text.endswith(":") or (bool(_LABEL.match(text)) and _names_a_step(text) and _rank(text, ERROR) > SUMMARY)


def _innermost(below: list[str]) -> str:
    """Return the message under a heading. Gradle nests each cause under its effect, behind `> `."""
    return [below[0], *takewhile(lambda line: line.startswith("> "), below[1:])][-1]


def _paragraph(below: list[str]) -> str:
    """Return the first sentence under one of CMake's headings, which gives each path in it a line of its own."""
    lines = list(takewhile(lambda line: not line.startswith(("Call Stack", "-- ", "CMake ")), below[:4]))
    return " ".join(lines).partition(". ")[0]


def _last_words(lines: list[str], ranked: set[str]) -> list[tuple[int, Line]]:
    """A script may say what is wrong in any words, and the less it prints the more they count."""
    unread = [line for line in lines if line not in ranked and not _ASIDE.match(_without_prefix(line))]
    rank = COMPLAINT if len(set(lines)) <= _SHORT_OUTPUT_LINES else SUMMARY
    messages = {_PLACE.sub("", _without_prefix(line), 1): line for line in unread[-1:]}
    return [(len(lines), Line(_rank(text, rank), text, line)) for text, line in messages.items()]


def _is_raised(text: str, above: list[str]) -> bool:
    """Whether a line ends a Python traceback."""
    name = text.partition(":")[0].rpartition(".")[2]
    is_class = name.isidentifier() and name[0].isupper() and not name.isupper()
    return is_class and any(line.startswith('File "') for line in above)


def _without_prefix(line: str) -> str:
    lead = _PREFIX.match(line)
    return line[lead.end() :] if lead else line
