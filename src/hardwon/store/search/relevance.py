"""Whether a document is about a query at all. A score only says which of two documents is the better."""

import math

from hardwon.store.search.area import Area
from hardwon.store.search.asking import Question
from hardwon.store.search.index import Indexed
from hardwon.store.search.lookup import Holders


def judge(question: Question, area: Area, found: dict[str, Holders], row: Indexed) -> float:
    held = set(row.terms)
    shared = len(held & found.keys())
    return math.sqrt(shared / max(min(len(question.terms), len(held)), 1)) * (1 - 0.4**shared)
