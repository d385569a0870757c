"""Search quality through the public tools, on LoCoMo and on bug reports that people marked as duplicates. Linux.

python -m benchmarks.recall [--semantic]
"""

import argparse
import random
from statistics import mean

from benchmarks import locomo, report
from benchmarks.common import read_lines, scratch_home
from benchmarks.homes import embed, serve

BASELINE_SAMPLE = 500


def store_conversation(server, conversation):
    """A task a session and a step a turn. Returns the turn of each id. No date or summary is stored."""
    turn_of = {}
    for number, session in enumerate(conversation.sessions, 1):
        task = server.call("mem_start_task", d=f"Session {number}")["tid"]
        for turn, text in session.items():
            turn_of[server.call("mem_record_step", tid=task, action=text)["id"]] = turn
    return turn_of


def ask_questions(server, turn_of, questions):
    return [(evidence, _found(server, question, turn_of)) for question, evidence in questions]


def store_reports(server, reports):
    """An entity a report. Returns the report of each id."""
    report_of = {}
    for item in reports:
        # Reports with one title would merge into one entity.
        name = f"{item['title']} #{item['id']}"
        report_of[server.call("mem_store_entity", t="C", nm=name, d=item["text"])["id"]] = item["id"]
    return report_of


def find_duplicates(server, report_of, queries):
    """For each query, whether a report that it duplicates is among the ten hits."""
    return [
        not set(query["relevant"]).isdisjoint(_found(server, f"{query['title']}\n{query['text']}", report_of))
        for query in queries
    ]


def _found(server, query, source_of):
    return [source_of.get(hit["id"], "") for hit in server.call("mem_recall", q=query, n=10)["r"]]


def _run(semantic, store, stored, ask, asked):
    with scratch_home() as env:
        with serve(env) as server:
            source_of = store(server, stored)
        if semantic:
            embed(env)
        with serve(env) as server:
            return ask(server, source_of, asked)


def _rows(semantic):
    talks = [_run(semantic, store_conversation, talk, ask_questions, talk.questions) for talk in locomo.conversations()]
    parts = {
        "all ten": talks,
        "first three (tuned on)": talks[: locomo.TUNED_ON],
        "other seven": talks[locomo.TUNED_ON :],
    }
    for name, part in parts.items():
        answers = [answer for talk in part for answer in talk]
        yield f"LoCoMo recall@10, {name}", len(answers), locomo.recall(answers)
        yield f"LoCoMo session hit@1, {name}", len(answers), locomo.session_hit(answers)
    for tracker in ("firefox", "hadoop"):
        reports, queries = (read_lines(f"duplicates/{tracker}/{name}.jsonl.gz") for name in ("corpus", "queries"))
        found = _run(semantic, store_reports, reports, find_duplicates, queries)
        yield f"Duplicates recall@10, {tracker}", len(found), float(mean(found))
        if len(found) > BASELINE_SAMPLE:
            sample = random.Random(0).sample(found, BASELINE_SAMPLE)
            yield f"Duplicates recall@10, {tracker}, seeded sample", len(sample), float(mean(sample))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--semantic", action="store_true", help="download the model and search by meaning too")
    report.table(["", "queries", "result"], _rows(parser.parse_args().semantic))
