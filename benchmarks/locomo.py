"""LoCoMo's conversations and questions, and how a list of hits is scored against them."""

import json
import re
from statistics import mean
from typing import NamedTuple

from benchmarks.common import data

TUNED_ON = 3
_ADVERSARIAL = 5


class Conversation(NamedTuple):
    sessions: list[dict[str, str]]
    """In each, the text of a turn by its id, such as `D3:14` for the 14th of session 3."""
    questions: list[tuple[str, set[str]]]
    """Each with the ids of its evidence."""


def conversations():
    return [_conversation(sample) for sample in json.loads(data("locomo/locomo10.json").read_text("utf-8"))]


def recall(answers):
    """`answers` pairs a question's evidence with the ids of the turns found, best first."""
    return mean(len(evidence.intersection(found[:10])) / len(evidence) for evidence, found in answers)


def session_hit(answers):
    """How often the first hit is from a session that holds evidence."""
    return mean(bool(found) and _session(found[0]) in map(_session, evidence) for evidence, found in answers)


def _session(turn):
    return turn.partition(":")[0]


def _conversation(sample):
    sessions = [
        {turn["dia_id"]: f"{turn['speaker']}: {turn['text']}" for turn in turns}
        for name, turns in sample["conversation"].items()
        if re.fullmatch(r"session_\d+", name)
    ]
    asked = [item for item in sample["qa"] if item["category"] != _ADVERSARIAL]
    questions = [(item["question"], set(re.findall(r"D\d+:\d+", " ".join(item["evidence"])))) for item in asked]
    return Conversation(sessions, [(question, evidence) for question, evidence in questions if evidence])
