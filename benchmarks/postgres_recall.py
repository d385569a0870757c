"""Search quality on PostgreSQL beside SQLite's, through the public tools. Exits with 1 if they differ by over 0.03.

python -m benchmarks.postgres_recall [--conversations 10] [--semantic]

Needs PostgreSQL's programs on PATH or in HARDWON_TEST_POSTGRES.
"""

import argparse
import sys
from contextlib import nullcontext
from statistics import mean

from benchmarks import locomo, recall, report
from benchmarks.common import read_lines, scratch_home
from benchmarks.homes import embed, serve
from tests.support.postgres import Postgres, programs

TOLERANCE = 0.03


def run(postgres, semantic, store, stored, ask, asked):
    with scratch_home() as env, postgres.database() if postgres else nullcontext("") as url:
        env["HARDWON_DB"] = url
        with serve(env) as server:
            source_of = store(server, stored)
        if semantic:
            embed(env)
        with serve(env) as server:
            return ask(server, source_of, asked)


def scores(postgres, options):
    answers = []
    for talk in list(locomo.conversations())[: options.conversations]:
        steps = recall.store_conversation, talk, recall.ask_questions, talk.questions
        answers += run(postgres, options.semantic, *steps)
    yield "LoCoMo recall@10", len(answers), locomo.recall(answers)
    for tracker in options.trackers:
        reports, queries = (read_lines(f"duplicates/{tracker}/{name}.jsonl.gz") for name in ("corpus", "queries"))
        found = run(postgres, options.semantic, recall.store_reports, reports, recall.find_duplicates, queries)
        yield f"Duplicates recall@10, {tracker}", len(found), float(mean(found))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--conversations", type=int, default=10)
    parser.add_argument("--trackers", nargs="*", default=["firefox", "hadoop"])
    parser.add_argument("--semantic", action="store_true", help="search by meaning too, through pgvector")
    options = parser.parse_args()
    if not programs():
        sys.exit("This benchmark needs initdb on PATH, or its folder in HARDWON_TEST_POSTGRES.")
    with Postgres(fsync="off") as postgres:
        rows = [(*a, b[-1]) for a, b in zip(scores(None, options), scores(postgres, options), strict=True)]
    report.table(["", "queries", "SQLite", "PostgreSQL"], rows)
    sys.exit(any(abs(row[-1] - row[-2]) > TOLERANCE for row in rows))


if __name__ == "__main__":
    main()
