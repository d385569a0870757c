"""Finding the commands that a piece of prose tells its reader to run, and judging them."""

import re
from collections.abc import Iterator

from hardwon.model.text import word_set
from hardwon.parsing import effects
from hardwon.parsing.launchers import program_name
from hardwon.parsing.risk import risk

_CODE = r"(?s)```(?:\w*\n)?(.+?)```|`([^`]+)`"
_CLAUSE_END = (
    r"[.!?:;,](?=\s|$)(?!\s*(?:or |nor )?\0)|[.!?:;](?=\s|$)|\n|\s[-—–]+\s|->|\b(?:then|but|so|instead(?! of))\b"
)
_FORBIDS = r"\b(?:never|not|no|don[’']?t|avoid|stop|instead of|rather than|before)\b|^\W*when (?:running|changing)\b"
_FORBIDDING_LABEL = (
    r"(?i)\b(?:avoid|never|not|don[’']?ts?|forbidden|prohibited|banned)(?: (?:do|run|use|allowed))?(?: th[ie]se?)?:"
)
_FORBIDDING_HEADING = r"(?i)(?:forbidden|prohibited|banned)\b((?:(?!\brun\b|\buse\b)[^\0.])*:) (?= ?\0)"
"""As an imported rule has it, from the section that it stood in: "Forbidden commands: these lose work: `X`"."""
_REVERSES = r"\b(?:forg[eo]t\w*|without|skip\w*|omit\w*|fail\w*|miss\w*|hesitate|unless|until|except|only|and|ask\w*)\b"
_TELLS_TO_RUN = r"\b(?:run|runs|running|execute|executing)\W*$"
_ALSO_ENGLISH = word_set(
    "make task just go test set export find head sort file type date which where kill truncate dig mix bundle black"
    " reboot shutdown unlink fly vault railway claude codex gemini hardwon node python source"
)
_PROGRAMS = (effects.RUNNERS | effects.SERVICES | effects.INTERPRETERS | effects.FILE_TOOLS | effects.READERS).union(
    effects.PROGRAMS, word_set("git docker podman pip cargo terraform npx twine")
)
_SHELL_WORD = r"--?[A-Za-z]|[~/$|>]|\.\.?/|\S*://|\.\w|\S+@\S+:"
_LONGEST_COMMAND = 12


def risk_in(text: str, failed: str = "") -> str:
    """Return why a command that the text advises must wait for review, or "" if none must.

    Prose that names no command is not risky, and neither is a command that it forbids or names as an occasion.
    """
    for command, is_certain in _advised(text):
        if (effect := risk(command, failed)) and (is_certain or effect != effects.UNKNOWN):
            return effect
    return ""


def risk_of_step(text: str, failed: str) -> str:
    """Judge a step that an agent reported, which is either a shell line or a sentence."""
    return risk_in(text, failed) if re.match(r"[A-Z][a-z]*\b", text) else risk(text, failed)


def _advised(text: str) -> Iterator[tuple[str, bool]]:
    """Yield each command that the text may be advising, and whether it is surely a command and not a name."""
    spans = iter([block or span for block, span in re.findall(_CODE, text)])
    prose = re.sub(_CODE, " \0 ", text.replace("\0", " "))
    prose = re.sub(_FORBIDDING_LABEL, "never", prose)
    if heading := re.match(_FORBIDDING_HEADING, prose):
        prose = "never " + heading[1].replace(":", "") + prose[heading.end() :]
    for clause in re.split(_CLAUSE_END, prose):
        words = clause.split()
        for at, word in enumerate(words):
            if word != "\0" and not _may_start_command(word):
                continue
            lead = " ".join(words[max(at - 30, 0) : at]).lower()
            is_told = bool(re.search(_TELLS_TO_RUN, lead))
            command = next(spans) if word == "\0" else _unmarked(words[at : at + _LONGEST_COMMAND], is_told)
            if lead in ("if", "when") and "fails" in words[at:] and (word != "\0" or words[at + 1] == "fails"):
                continue
            is_call = word == "\0" and len(command.split()) > 1 and program_name(command.split()[0]) in _PROGRAMS
            if command and (word != "\0" or is_told or _reads_as_command(command)) and not _is_forbidden(lead):
                yield command, word == "\0" and (is_told or is_call)


def _may_start_command(word: str) -> bool:
    return word.strip("\"'(") in _PROGRAMS or word.lstrip("\"'(").startswith(("~/", "$HOME/"))


def _unmarked(words: list[str], is_told: bool) -> str:
    """Return the command that begins with a program's name in plain prose, or "" if the name is only mentioned."""
    words = [word.strip("\"'()") for word in words]
    if words[0] not in _PROGRAMS:
        return f"cat {words[0]}" if re.search(effects.SECRET_FILES, words[0]) else ""
    end = next((at for at, word in enumerate(words) if word in ("\0", "to", "and", "for", "when", "before")), None)
    words = words[:end]
    has_syntax = any(re.match(_SHELL_WORD, word) for word in words[1:5])
    if has_syntax or is_told or words[0] == "sudo":
        return " ".join(words)
    if words[0] in _ALSO_ENGLISH or words[0] in effects.PROGRAMS:
        return ""
    verbs = words[1:3] if words[0] in effects.SERVICES else words[1:2]
    return " ".join([words[0], *verbs]) if any(verb in effects.VERBS or verb == "clean" for verb in verbs) else ""


def _reads_as_command(code: str) -> bool:
    """Whether marked code is a shell line, and not a name, a path or a piece of a program."""
    words = code.split()
    if len(words) < 2:
        return code.startswith(("./", "~/.ssh", "~/.aws")) or bool(re.match(r"[A-Z_]+=|--\w", code))
    return bool(re.fullmatch(r"[A-Z_a-z]+=\S*|[a-z./~$\\][\w./~$\\+-]*", words[0])) and words[1] not in ("=", ":=")


def _is_forbidden(lead: str) -> bool:
    """Whether the words before a command in its clause forbid it. Two negations, or "never forget", do not."""
    negations = list(re.finditer(_FORBIDS, lead))
    if not negations:
        return False
    last = negations[-1]
    if last[0] == "before":
        return len(negations) == 1 and bool(
            re.fullmatch(r"(?: (?:you|every|each|any|a|run|running))*", lead[last.end() :])
        )
    return len(negations) == 1 and not re.search(_REVERSES, lead[last.end() :])
