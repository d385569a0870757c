"""What `ask` answers, what it costs, and how often the past is told unasked.

python -m benchmarks.ask questions [--semantic]    the labelled questions about seven projects
python -m benchmarks.ask speed [--folder DIR]      against mem_recall, at 100,000 steps of one project
python -m benchmarks.ask commits                   reading a history of 50,000 commits
python -m benchmarks.ask unasked                   prints all that is added to the recorded prompts, for reading
"""

import argparse
import itertools
import json
import math
import os
import random
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import mean, median

from benchmarks import report
from benchmarks.common import DATA, data, read_lines, scratch_home
from benchmarks.homes import embed, serve
from hardwon.clients.recordings import Recording
from hardwon.delivery import history
from hardwon.events import commits, flow, recording, steps
from hardwon.model import clock
from hardwon.model.records import Place, Trace
from hardwon.operations import asking
from hardwon.operations.session import local_context
from hardwon.store.opening import load_settings
from hardwon.store.projects import for_read

STEPS = 100_000
COMMITS = 50_000
ROUNDS = 3


def projects():
    return sorted(data("conversations").glob("*.jsonl.gz"))


def labels():
    return [json.loads(line) for line in data("labels/questions.jsonl").read_text(encoding="utf-8").splitlines()]


def questions(semantic):
    """Each project is unpacked into a repository and Claude Code transcripts, which `hardwon learn` reads.

    It also prints what would be added unasked if the questions were typed as prompts, for reading.
    """
    sys.path.insert(0, str(DATA.parent / "replay"))
    from conversations import unpack

    found = defaultdict(list)
    for path in projects():
        conversations = read_lines(path)
        with scratch_home() as env:
            repository = unpack(conversations, Path(env["HOME"]))
            subprocess.run([sys.executable, "-m", "hardwon", "learn"], cwd=repository, env=env, capture_output=True)
            if semantic:
                embed(env)
            with local_context(load_settings(env), "user", str(repository)) as ctx:
                elsewhere = Trace("", "conversation", for_read(ctx), "", 0)
                for label in (label for label in labels() if label["project"] == conversations[0]["project"]):
                    reply = asking.answer(ctx, label["question"])["text"].lower()
                    is_right = any(key.lower() in reply for key in label["keys"]) if label["keys"] else not reply
                    for remark in history.for_prompt(ctx, elsewhere, label["question"]):
                        print(f"{label['question']}\n    {remark.text}")
                    for figure in ("answered", label["kind"], repository.name) if label["keys"] else ("silent",):
                        found[figure].append(is_right)
    report.table(["", "share", "of"], [(name, float(mean(flags)), len(flags)) for name, flags in found.items()])


def record(ctx, event):
    """Store an event's steps and passages, without the learners. Returns its trace and the new steps."""
    ctx, event = ctx._replace(place=event.place, remote=True), steps.trimmed(event)
    if not (trace := recording.trace_of(ctx, event)):
        return None, []
    new = list(filter(None, (recording.add(ctx, trace, event, step) for step in steps.of(event))))
    recording.keep_passages(ctx, trace, event, new)
    return trace, new


def fill(env):
    """The data has 29,000 steps, so the store holds each three or four times."""
    left = STEPS
    with local_context(load_settings(env), "agent", env["HOME"]) as ctx:
        for copy, path in ((copy, path) for copy in itertools.count() for path in projects()):
            with ctx.db.write():
                for event in Recording(str(path)).events():
                    place = Place("shop", event.place.folder, remote="example.com/shop", branch=event.place.branch)
                    event = event._replace(conversation=f"{copy} {event.conversation}", place=place, time=clock.now())
                    if (left := left - len(record(ctx, event)[1])) <= 0:
                        return


def speed(folder):
    asked = [label["question"] for label in labels()]
    with scratch_home() as env:
        home = Path(env["HOME"], ".hardwon")
        if folder and folder.exists():
            shutil.copytree(folder, home)
        else:
            fill(env)
            if folder:
                shutil.copytree(home, folder)
        with serve(env) as server:
            calls = {
                "mem_recall": lambda question: server.call("mem_recall", q=question),
                "ask": lambda question: server.text("ask", question=question),
            }
            # The tools take turns, so that a busy moment on the machine hits both.
            rounds = [[server.cost(call, asked) for call in calls.values()] for _ in range(1 + ROUNDS)][1:]
    recall, ask = ([median(one[tool][figure] for one in rounds) for figure in (0, 1)] for tool in (0, 1))
    ratios = [slower / faster for slower, faster in zip(ask, recall, strict=True)]
    report.table(["", "ms", "CPU"], [("mem_recall", *recall), ("ask", *ask), ("ratio", *ratios)])


def long_history():
    """The recorded projects' commits, over and over, in one repository."""
    real = [commit for path in projects() for talk in read_lines(path) for commit in talk["commits"]]
    random.Random(0).shuffle(real)
    stream = []
    for number, commit in zip(range(COMMITS), itertools.cycle(real)):
        message = commit["message"].encode()
        stream.append(b"commit refs/heads/main\ncommitter Dev <dev@example.com> %d +0000\n" % (10**9 + 600 * number))
        stream.append(b"data %d\n%s\n" % (len(message), message))
        names = (json.dumps(path, ensure_ascii=False).encode() for _, path in commit["files"])
        stream += [b"M 644 inline %s\ndata 8\n%08d\n" % (name, number) for name in names]
    with scratch_home() as env:
        repository = Path(env["HOME"], "shop")
        subprocess.run(["git", "init", "-q", "-b", "main", repository], check=True, env=env)
        subprocess.run(["git", "fast-import", "--quiet"], input=b"".join(stream), cwd=repository, check=True, env=env)
        with local_context(load_settings(env), "user", str(repository)) as ctx:
            first = timed(lambda: commits.catch_up(ctx, math.inf))
            unchanged = timed(lambda: commits.catch_up(ctx))
            subprocess.run(["git", "branch", "other"], cwd=repository, check=True, env=env)
            moved = timed(lambda: commits.catch_up(ctx))
    rows = [(f"{COMMITS:,} commits", *first), ("nothing has changed", *unchanged), ("a branch has moved", *moved)]
    report.table(["", "seconds", "CPU, with git's"], rows)


def timed(work):
    wall, cpu = time.perf_counter(), sum(os.times()[:4])
    work()
    return time.perf_counter() - wall, sum(os.times()[:4]) - cpu


def unasked():
    prompts = added = 0
    for path in projects():
        with scratch_home() as env, local_context(load_settings(env), "agent", env["HOME"]) as ctx, ctx.db.write():
            for event in flow.in_their_time(Recording(str(path)).events()):
                trace, new = record(ctx, event)
                if event.moment == "prompt" and new:
                    prompts += 1
                    for remark in history.for_prompt(ctx, trace, event.action):
                        added += 1
                        print(f"{path.name}: {event.action!r}\n    {remark.text}")
    report.table(["prompts", "with a passage", "share"], [(prompts, added, added / prompts)])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("job", choices=["questions", "speed", "commits", "unasked"])
    parser.add_argument("--semantic", action="store_true", help="with the models, and every passage embedded")
    parser.add_argument("--folder", type=Path, help="keep the filled store here, which saves minutes a run")
    options = parser.parse_args()
    jobs = {"questions": lambda: questions(options.semantic), "speed": lambda: speed(options.folder)}
    (jobs | {"commits": long_history, "unasked": unasked})[options.job]()
