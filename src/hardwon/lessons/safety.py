"""Whether a lesson is safe to give to an agent before a person has reviewed it."""

from hardwon import kinds
from hardwon.model.lessons import Lesson
from hardwon.parsing.risk import RUNS_DOWNLOADS, risk

_ALSO_ENGLISH = frozenset(
    {"delete", "drop", "erase", "truncate", "purge", "prune", "destroy", "flush", "uninstall", "kill", "eval", "base64"}
)


def risk_of(lesson: Lesson) -> str:
    """Return what is risky about the commands in a lesson, marked as code or in its prose, or "" if nothing is."""
    found = [risk(kinds.FIX.detail(lesson).command)]
    for text in (lesson.text, lesson.reason, lesson.key if kinds.of(lesson).is_named_by_key else ""):
        pieces = text.split("`")
        found += map(risk, pieces[1::2])
        for sentence in ". ".join(pieces[::2]).replace("->", " ; ").split(". "):
            words = sentence.removeprefix("fix:").removeprefix("seq:").lower().split()
            found.append(risk(" ".join(word for word in words if word not in _ALSO_ENGLISH and word[:4] != "http")))
    # A warning against forcing or deleting has to name the command.
    warns = kinds.of(lesson).is_prohibition
    return next((reason for reason in found if reason and (not warns or reason == RUNS_DOWNLOADS)), "")
