"""The CPU time of each page of `hardwon ui` on a store of 100,000 steps and 10,000 lessons.

python -m benchmarks.ui [--folder DIR]

Real conversations are played through the hooks' path, then copied eight times over one project's last three months.
The latest are joined into one of 20,000 steps.
Lessons beyond those that this teaches are made of the words of the prompts. The times include the test client's.
"""

import argparse
import itertools
import random
import re
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import median

from starlette.testclient import TestClient

from benchmarks import report
from benchmarks.common import data, read_lines, scratch_home
from hardwon.clients.recordings import Recording
from hardwon.events import flow
from hardwon.learn.instructions import remembering
from hardwon.model import clock
from hardwon.model.checks import Check
from hardwon.model.lessons import Entry, Identity
from hardwon.model.records import Place
from hardwon.operations import upkeep
from hardwon.operations.tools import instinct_habits, loops, memory_graph, memory_wiki
from hardwon.store import ledger, lessons, projects, reindex
from hardwon.store.context import Context
from hardwon.store.opening import Store, load_settings
from hardwon.web import app, serving

STEPS, LESSONS = 100_000, 10_000
LONGEST = 20_000
"""The steps of the longest conversation."""
COPIES, ROUNDS = 8, 5
SESSIONS = "trajectories/developer-sessions.jsonl.gz"
PLACE = Place("shop", remote="example.com/shop", branch="main")


def events():
    start = clock.now() - 90 * clock.DAY
    for n, event in enumerate(Recording(str(data(SESSIONS))).events()):
        yield event._replace(time=start + n * clock.MINUTE, place=PLACE._replace(branch=event.conversation[:2]))


def play(ctx):
    stream = events()
    while ctx.db.value("SELECT count(*) FROM steps") < STEPS / COPIES:
        with ctx.db.write():
            for event in flow.in_their_time(itertools.islice(stream, 100)):
                flow.handle(flow.away_from_disk(ctx), event)


def multiply(ctx):
    """Each copy has its own ids, and is later than the last."""
    for table in ("traces", "steps", "failures", "evidence", "stints", "passages", "told"):
        columns = [row[1] for row in ctx.db.all(f"PRAGMA table_info({table})")]
        ids = ("id", "trace", "step", "whole", "turn")
        changed = {name: f"coalesce(nullif({name}, '') || :copy, '')" for name in ids}
        changed |= {name: f"{name} + :copy * {10 * clock.DAY}" for name in ("time", "started", "updated")}
        copied = ", ".join(changed.get(name, name) for name in columns)
        last = ctx.db.value(f"SELECT max(rowid) FROM {table}")
        for copy in range(1, COPIES):
            ctx.db.execute(
                f"INSERT INTO {table} SELECT {copied} FROM {table} WHERE rowid <= :last", copy=copy, last=last
            )


def join_conversations(ctx):
    """Make the latest conversations into one very long one."""
    joined, steps = [], 0
    for trace, count in ctx.db.all("SELECT id, step_count FROM traces ORDER BY started DESC"):
        if steps < LONGEST:
            joined.append((trace, steps := steps + count))
    longest = joined[0][0]
    for (_, before), (trace, _) in itertools.pairwise(joined):
        for table in ("steps", "failures", "evidence", "passages", "told"):
            renumbered = ", number = number + :before" * (table in ("steps", "failures"))
            sql = f"UPDATE {table} SET trace = :longest{renumbered} WHERE trace = :trace"
            ctx.db.execute(sql, longest=longest, before=before, trace=trace)
        ctx.db.execute("DELETE FROM traces WHERE id = :trace", trace=trace)
    ctx.db.execute("UPDATE traces SET step_count = :steps WHERE id = :longest", steps=steps, longest=longest)


def state_lessons(ctx, phrase, chance):
    """A third are habits. One in fifty is held, one in fifty a rule, and they were last seen up to 120 days ago."""
    project = projects.for_write(ctx)
    for n in range(LESSONS - ctx.db.value("SELECT count(*) FROM lessons")):
        text, seen = phrase(14), clock.now() - chance.randrange(120 * clock.DAY)
        identity = Identity("pattern", text, project) if n % 3 else Identity("habit", f"fix:{phrase(4, '-')}")
        entries = [
            Entry("observed", project, content={"text": text}, time=seen - k) for k in range(1 if n % 50 else 10)
        ]
        ledger.record(ctx, identity, *entries, *([Entry("held", project)] if n % 50 == 1 else []))


def give_instructions(ctx, phrase, chance):
    """Twenty, whose checks applied to 500 commands each."""
    project = projects.for_write(ctx)
    commands = ctx.db.all("SELECT trace, id, time FROM steps WHERE kind = 'command'")
    for _ in range(20):
        request = remembering.Request(phrase(8), project, Check(never_run=(phrase(2),)))
        lesson = remembering.for_person(ctx._replace(origin="user"), request).lesson
        for trace, step, moment in chance.sample(commands, 500):
            outcome = chance.choice(("kept", "kept", "stopped", "broken"))
            ledger.add_passive(ctx, [lesson.id], Entry("checked", project, 0, trace, step, outcome, time=moment))


def add_knowledge(ctx, phrase, chance):
    nodes = [memory_graph.mem_store_entity(ctx, "C", phrase(3), obs=[phrase(12)])["id"] for _ in range(1_000)]
    for node in nodes[1:]:
        memory_graph.mem_add_relationship(
            ctx, node, chance.choice(nodes[:1] if node in nodes[:50] else nodes[:50]), "DP"
        )
    for section in ("pat", "err", "pref") * 20:
        memory_wiki.mem_commit_wiki(ctx, [{"sec": section, "x": "\n".join(f"- {phrase(14)}" for _ in range(200))}])
    for name in map(str, range(20)):
        loops.init_loop(ctx, name, phrase(12))
        for _ in range(50 if name == "0" else 5):
            loops.log_step(ctx, name, phrase(10), phrase(40), False)


def fill(ctx):
    chance = random.Random(0)
    words = sorted({word for task in read_lines(SESSIONS) for word in re.findall("[a-z]{4,12}", task["task"] or "")})

    def phrase(length, joint=" "):
        return joint.join(chance.sample(words, length))

    play(ctx)
    with ctx.db.write():
        multiply(ctx)
        give_instructions(ctx, phrase, chance)
        join_conversations(ctx)
        reindex.rebuild(ctx)
        state_lessons(ctx, phrase, chance)
    add_knowledge(ctx, phrase, chance)


def addresses(ctx):
    """Of each kind of page the heaviest."""
    lesson = ctx.db.value("SELECT lesson FROM evidence WHERE kind <> 'checked' GROUP BY lesson ORDER BY count(*) DESC")
    trace = ctx.db.value("SELECT id FROM traces ORDER BY step_count DESC")
    by_text = "SELECT trace FROM passages WHERE trace <> :longest GROUP BY trace ORDER BY sum(length(text)) DESC"
    wordy = ctx.db.value(by_text, longest=trace)
    node = ctx.db.value("SELECT target FROM edges GROUP BY target ORDER BY count(*) DESC")
    page = ctx.db.value("SELECT id FROM wiki_pages ORDER BY version DESC")
    instruction = ctx.db.value("SELECT lesson FROM evidence WHERE kind = 'checked'")
    old, kept = lessons.select(ctx, None, kinds=["pattern"], limit=2)
    return {
        "Overview": "",
        "Errors": "errors",
        "Failed commands": "errors/failures?page=50",
        "Fixes given": "errors/hints",
        "Instructions": "instructions",
        "An instruction": f"instructions/{instruction}",
        "Its form": f"instructions/{instruction}/change",
        "Their record": "instructions/record?page=100",
        "Trying a forbidden command": "instructions/trial?never_run=git+commit&on_branch=main",
        "Trying a forbidden file": "instructions/trial?never_edit=*.md",
        "Trying a condition": "instructions/trial?before=git+push&run_first=mise+run+test",
        "Trying a file kept out of commits": "instructions/trial?never_commit=*.md",
        "Trying a forbidden file on older conversations": "instructions/trial?never_edit=*.md&whole=1",
        "Lessons": "lessons",
        "Lessons, the last page": "lessons?page=400",
        "Lessons, searched": "lessons?q=test+fail",
        "The lesson with most evidence": f"lessons/{lesson}",
        "Its oldest evidence": f"lessons/{lesson}?page=1000",
        "Merging": f"lessons/{old.id}/merge",
        "The effect of a merge": f"lessons/{old.id}/merge?target={kept.id}",
        "Forgetting": f"lessons/{lesson}/forget",
        "Review": "review",
        "Review, stale": "review?queue=stale",
        "Rule file": "review/rules?personal=1",
        "Search, a question": "search?q=why+did+the+tests+fail+after+the+merge",
        "Search, how to run something": "search?q=how+do+I+run+the+tests",
        "Search, a common word": "search?q=test",
        "Search, a phrase": "search?q=%22no+such+file%22",
        "Search, only small words": "search?q=%22do+we+have%22",
        "Conversations, with failures": "traces?failed=1",
        "Conversations, filtered": "traces?q=test+fail",
        "The longest conversation": f"traces/{trace}",
        "One of its last steps": f"traces/{trace}?step={LONGEST}",
        "The conversation with most text": f"traces/{wordy}",
        "Work": "work",
        "A loop": "work/loop?session_id=0",
        "Knowledge": "knowledge",
        "A wiki page": f"knowledge/wiki/{page}",
        "Its changes": f"knowledge/wiki/{page}?changes=1",
        "Graph": f"knowledge/graph/{node}",
    }


def cpu_ms(work, *arguments):
    start = time.process_time()
    work(*arguments)
    return 1000 * (time.process_time() - start)


def timed(client, address):
    times = [cpu_ms(lambda: client.get(address).raise_for_status()) for _ in range(1 + ROUNDS)]
    return round(times[0]), round(median(times[1:]))


def run(folder):
    with scratch_home() as env, closing(Store(load_settings(env | {"HARDWON_HOME": str(folder)}))) as store:
        with store.connection() as db:
            ctx = Context(db, store.settings, PLACE)
            if not db.value("SELECT count(*) FROM steps"):
                fill(ctx)
            pages = addresses(ctx)
            chores = cpu_ms(upkeep.run, ctx, serving.AT_START)
            print(*(f"{db.value(f'SELECT count(*) FROM {name}'):,} {name}" for name in ("steps", "lessons")), sep=", ")
        with closing(TestClient(app.build(store, "key", lambda: PLACE), "http://127.0.0.1/key/")) as client:
            rows = [(name, *timed(client, address)) for name, address in pages.items()]
            with store.connection() as db:
                instinct_habits.observe(Context(db, store.settings, PLACE), f"fix:new-habit-{time.time_ns()}")
            rows.append(("Review, after a new habit", *timed(client, "review")))
        report.table(["Page", "first, ms", "later, ms"], rows)
        print(f"\nThe chores at the start: {chores:,.0f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, help="keep the filled store here, which saves minutes a run")
    with tempfile.TemporaryDirectory() as scratch:
        run(parser.parse_args().folder or Path(scratch))
