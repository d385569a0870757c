"""What storing and searching cost at 100,000 memories against 10,000: real steps, real prompts as queries. Linux.

python -m benchmarks.scale [--folder DIR] [--semantic]

The data has 30,000 steps, so the larger store holds each about three times.
"""

import argparse
import itertools
import random
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path
from statistics import median

from benchmarks import report
from benchmarks.common import scratch_home
from benchmarks.homes import embed, serve
from benchmarks.injection import tasks
from hardwon.model import clock
from hardwon.model.ids import new_id
from hardwon.model.records import Step, Trace
from hardwon.operations.session import local_context
from hardwon.store import documents, projects, traces
from hardwon.store.opening import load_settings
from hardwon.store.search import index

SIZES = (10_000, 100_000)
ROUNDS, CALLS = 3, 60
WARM_UP = "checkpoint"


def fill(env, every, size):
    """Straight into the tables and the index: the tools would take five times as long to the same end."""
    with local_context(load_settings(env), "agent", env["HOME"]) as ctx:
        for task in itertools.cycle(every):
            with ctx.db.write():
                project, steps = projects.for_write(ctx, task["project"]), task["steps"][:size]
                trace = traces.save(ctx, Trace(new_id(), "task", project, task["task"], clock.now()))
                for number, given in enumerate(steps, 1):
                    step = Step(trace.id, given["action"], output=given["output"], id=new_id(), number=number)
                    ctx.db.insert("steps", step._replace(time=trace.started)._asdict())
                    index.put(ctx, documents.of_step(trace, step))
            if not (size := size - len(steps)):
                return


def arguments(step):
    return {"action": step["action"] or "-", "result": step["output"], "ok": not step["failed"]}


def measure(env, steps, prompts):
    with serve(env) as server:
        server.call("mem_recall", q=WARM_UP)
        search = server.cost(lambda prompt: server.call("mem_recall", q=prompt), prompts)
        trace = server.call("mem_start_task", d="More steps")["tid"]
        store = server.cost(lambda step: server.call("mem_record_step", tid=trace, **arguments(step)), steps)
        return *store, *search, server.resident_mb()


def embed_by_copying(env):
    """Embedding 100,000 steps takes half an hour, and speed and memory do not depend on what the vectors are."""
    with scratch_home() as small:
        fill(small, tasks(), 500)
        embed(small)
        shutil.copytree(Path(small["HOME"], ".hardwon/models"), Path(env["HOME"], ".hardwon/models"))
        with closing(sqlite3.connect(Path(small["HOME"], ".hardwon/memory.db"))) as source:
            made = source.execute("SELECT model, vector FROM search_vectors").fetchall()
    with closing(sqlite3.connect(Path(env["HOME"], ".hardwon/memory.db"))) as db, db:
        numbers = [number for (number,) in db.execute("SELECT number FROM search_documents")]
        rows = [(serial, number, *made[serial % len(made)]) for serial, number in enumerate(numbers, 1)]
        db.executemany("INSERT INTO search_vectors VALUES (?, ?, ?, ?)", rows)
        db.execute("INSERT INTO counters VALUES ('vector', ?)", [len(rows)])


def run(folder, semantic):
    every, chance = tasks(), random.Random(0)
    chance.shuffle(every)
    steps = [step for task in every for step in task["steps"]]
    with scratch_home() as small, scratch_home() as large:
        homes = dict(zip(SIZES, (small, large), strict=True))
        for size, env in homes.items():
            home, kept = Path(env["HOME"], ".hardwon"), folder / str(size)
            if kept.exists():
                shutil.copytree(kept, home)
            else:
                fill(env, every, size)
                shutil.copytree(home, kept)
            if semantic:
                embed_by_copying(env)
        # The sizes take turns, so that a busy moment on the machine hits both.
        rounds = {size: [] for size in SIZES}
        for _ in range(ROUNDS):
            work = chance.sample(steps, CALLS), [task["task"] for task in chance.sample(every, CALLS)]
            for size, env in homes.items():
                rounds[size].append(measure(env, *work))
    few, many = ([median(column) for column in zip(*rounds[size], strict=True)] for size in SIZES)
    ratios = [large / small for small, large in zip(few, many, strict=True)]
    rows = [(SIZES[0], *few), (SIZES[1], *many), ("ratio", *ratios)]
    report.table(["steps", "store, ms", "CPU", "search, ms", "CPU", "resident MB"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, help="keep the filled stores here, which saves a minute a run")
    parser.add_argument("--semantic", action="store_true", help="with the model loaded and a vector for each record")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        run(options.folder or Path(scratch), options.semantic)
