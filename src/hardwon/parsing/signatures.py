"""A signature for an error that holds across runs and machines, and differs wherever the cause may differ.

The place where an error was raised is masked, with numbers, ids, times and accounts. Any other name stays.
"""

import re
from collections.abc import Collection
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from hardwon.parsing import error_lines, injection
from hardwon.parsing.commands import SLOT

VERSION = 2
"""Raise this when signatures change: lessons of older versions are then matched by their kept line."""

_MOST = 6
_PATH = "<path>"

# One error, as different shells and versions word it, or with names in it that are no part of the cause.
# Each pattern stands behind a text that all its matches hold, so that most are never compiled.
_WORDINGS = (
    ("command", r"^(?:command not found|fish: Unknown command): (\S+).*", r"\1: command not found"),
    ("not ", r"^'?([^\s':]+)'?:? (?:not found$|.*is not recognized as .*)", r"\1: command not found"),
    ("directory: ", r"^(?:cd:\d+: )?(no such file or directory): (\S+)$", r"\2: \1"),
    ("denied: ", r"^(?:cd:\d+: )?(permission denied): (\S+)$", r"\2: \1"),
    ("No module named", r"^\S*python[\w.]*: (?=No module named)", ""),
    ("[rejected]", r".*\[rejected\].*\((?:fetch first|non-fast-forward)\)$", "[rejected] (non-fast-forward)"),
    ("has no upstream", r"(The current branch) \S+ (has no upstream)", r"\1 \2"),
    ("codec can't", r"(codec can't \w+code) .* in position", r"\1 in position"),
    ("execute goal", r"^Failed to execute goal.* on project \S+: (.*?)(?: -> \[Help.*)?$", r"\1"),
    # A list of the folders that were searched, and a place at the end of the line.
    ("", r" \([^()/]*/[^()]* /[^()]*\)?| (?:at|in) \S+ (?:on )?line \d+\.?$", ""),
    ("", r" for project \S+| \(imported by .*| *━━.*", ""),
)
# `user@host`, as against `package@1.2` or `package@latest`.
_ACCOUNT = r"\b[\w.+-]+@(?!v?\d+\b|latest|next)\w[\w.()-]*"
_VARYING = r"(?<![A-Za-z\d])(?:0x[\da-f]+|(?=[a-f-]*\d)[\da-f-]{7,}|v?\d[\d.:,-]*[a-zA-Z]{0,3})(?![A-Za-z\d])"
_DATE = r"\b(?:[MTWFS][a-z]{2},? +)?(?:\d\d? )?[JFMASOND][a-z]{2}(?= +\d[\d ,]* \d+:\d)"
_NAMING_NUMBER = r"(?i)(?:http|status|error:|port|localhost:|(?:\d+\.){3}\d+:|::1\]?:) ?(?=[12]?\d{2,4}\b)"
"""What stands before a number that names something: an HTTP status, or the port of a service."""
_PUNCTUATION = "'\"`.,:;()[]{}<>!*=?"


class Problem(NamedTuple):
    line: str
    """Short, free of this machine's paths, and safe to quote."""
    signature: str
    rank: int
    message: str = ""
    """The whole statement, free of this machine's paths. It may hold advice, so it is never quoted."""
    printed: str = ""
    is_located: bool = False

    @property
    def specific(self) -> bool:
        """Whether it tells one mistake from another, as a failed test or a wrapper's summary does not."""
        return self.rank >= error_lines.COMPLAINT

    @property
    def is_absence(self) -> bool:
        """Whether it says that something is not there, or is not understood."""
        return bool(error_lines.ABSENT.search(self.message))

    @property
    def words(self) -> set[str]:
        """The words of the message, without the name with which a program signs it."""
        signer, _, rest = self.message.partition(": ")
        is_signed = rest and " " not in signer and not error_lines.SYSTEM_ERROR.search(rest)
        return {word.strip(_PUNCTUATION) for word in (rest if is_signed else self.message).replace("=", " ").split()}

    def with_slots(self, names: Collection[str]) -> "Problem":
        """Return the problem with a slot wherever one of these names stands as a name, and not as a plain word."""
        message = _slotted(self.message, names)
        return self._replace(line=_slotted(self.line, names), signature=signature_of_line(message), message=message)


NO_PROBLEM = Problem("", "", error_lines.SUMMARY)


def signature(output: str) -> str:
    """Return a text that is equal for two outputs that show the same error, and "" for an empty output."""
    return (problems(output) or (NO_PROBLEM,))[0].signature


def error_line(output: str) -> str:
    return (problems(output) or (NO_PROBLEM,))[0].line


@lru_cache(maxsize=64)
def problems(output: str) -> tuple[Problem, ...]:
    """Return the errors in the output of a failed command, the likeliest cause first."""
    found: dict[str, Problem] = {}
    for rank, message, printed, is_located in error_lines.read(output):
        message = message.replace("‘", "'").replace("’", "'")
        for sign, wording, usual in _WORDINGS:
            message = re.sub(wording, usual, message) if sign in message else message
        message = _without_places(message)
        if (line := injection.quote(message)) and (mark := signature_of_line(message)):
            found.setdefault(mark, Problem(line, mark, rank, message, printed, is_located))
        if len(found) == _MOST:
            break
    return tuple(found.values())


def signature_of_line(line: str) -> str:
    """Return the words of an error line without numbers, hashes, times and accounts. A status or a port stays."""
    line = re.sub(_ACCOUNT, " ", line) if "@" in line else line
    line = re.sub(_DATE, " ", line) if line.count(":") > 1 else line
    line = re.sub(r"[A-Za-z\d]{8,}", lambda found: " " if _is_random(found[0]) else found[0], line)
    if any(map(str.isdigit, line)):
        line = re.sub(r"(?<=\d )([a-z]+)s\b", r"\1", re.sub(_NAMING_NUMBER, r"\g<0> no", line))
        line = re.sub(_VARYING, " ", line)
    line = line.lower().replace(_PATH, " ").replace("…", " ")
    # An escaped character is a value.
    words = (SLOT if SLOT in word else word.strip(f"{_PUNCTUATION}-") for word in line.split())
    return " ".join(word for word in words if word and word[0] != "\\")


def reads_as(kept_line: str, problem: Problem) -> bool:
    """Whether a problem is the error of which a lesson kept this line, under another version's masks."""
    pieces = [re.escape(signature_of_line(piece)) for piece in re.split(f"{_PATH}|{re.escape(SLOT)}", kept_line)]
    return bool(any(pieces) and re.fullmatch(r" ?\S* ?".join(pieces), signature_of_line(problem.line)))


def _slotted(text: str, names: Collection[str]) -> str:
    words = text.split()
    for n, word in enumerate(words):
        name = word.strip(_PUNCTUATION)
        is_plain = word.isalpha() and word.islower() and n + 1 < len(words)
        if name and name in names and not is_plain:
            words[n] = word.replace(name, SLOT)
    return " ".join(words)


def _is_random(word: str) -> bool:
    """Whether a word is a generated id, with digits all over, rather than a name such as `sha256sum`."""
    return sum(one.isdigit() and other.isalpha() for one, other in pairwise(word)) > 1


def _without_places(message: str) -> str:
    """Mask each path that says where the error happened. Of any other, keep the part that names the thing."""
    # The spaces in a quoted path do not end it.
    pieces = message.split("'")
    pieces[1::2] = [piece.replace(" ", "_") if _is_rooted(piece) else piece for piece in pieces[1::2]]
    words = "'".join(pieces).split()
    for n, word in enumerate(words):
        path = word.partition("::")[0].strip("'\"`()[],:;").rstrip(".")
        # A relative import is known by all of its path: many files are called `index.js`.
        if not _is_path(path) or (path.startswith(("./", "../")) and word[0] in "'\""):
            continue
        is_place = words[n - 1].strip("(") in ("from", "in", "at") or "://" in path or re.search(r":\d+$", path)
        name = path.replace("\\", "/").rstrip("/").rpartition("/")[2]
        words[n] = word.replace(path, _PATH if is_place else name)
    return " ".join(words)


def _is_path(word: str) -> bool:
    """Whether a word is a path or an address, and not a module such as `@scope/name` or `example.com/pkg`."""
    if _is_rooted(word) or word.startswith(".") or "://" in word:
        return len(word) > 1 and ("/" in word or "\\" in word)
    folder, _, name = word.replace("\\", "/").rpartition("/")
    return bool(folder) and "." in name and not word.startswith("@") and "." not in folder.partition("/")[0]


def _is_rooted(text: str) -> bool:
    return text.startswith(("/", "~/")) or text[1:3] == ":\\"
