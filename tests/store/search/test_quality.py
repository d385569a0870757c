"""Seeded samples of the benchmarks' sets. Each floor is a little below what the sample gives."""

import random
from statistics import mean

import pytest
from support.machine import shared_data

from benchmarks import injection, locomo, recall
from benchmarks.common import read_lines
from hardwon.store.search import query

pytestmark = pytest.mark.slow


def test_evidence_turns_are_found(tools):
    shared_data("locomo/locomo10.json")
    conversation = locomo.conversations()[0]
    answers = recall.ask_questions(tools, recall.store_conversation(tools, conversation), conversation.questions)
    assert locomo.recall(answers) >= 0.72


def test_duplicate_reports_are_found(tools):
    shared_data("duplicates/firefox")
    reports = recall.store_reports(tools, read_lines("duplicates/firefox/corpus.jsonl.gz"))
    queries = random.Random(0).sample(read_lines("duplicates/firefox/queries.jsonl.gz"), recall.BASELINE_SAMPLE)
    assert mean(recall.find_duplicates(tools, reports, queries)) >= 0.76


def test_another_projects_prompts_seldom_get_a_lesson(machine, tools):
    shared_data("trajectories")
    tasks = injection.tasks()
    injection.store_lessons(tools, [injection.gist(task) for task in tasks if task["project"] == "entireio/cli"])
    with machine.context() as ctx:

        def gets_one(task):
            hits = query.search(ctx, task["task"], None, kinds=["pattern"])
            return any(hit.relevance >= query.CLEARLY_RELATED for hit in hits)

        assert mean(gets_one(task) for task in tasks if task["project"] != "entireio/cli") <= 0.02
        assert mean(gets_one(task) for task in tasks if task["project"] == "entireio/cli") >= 0.8
