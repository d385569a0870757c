"""How good briefings are: replays each project's recorded conversations, and scores what each was told at its start.

python -m benchmarks.briefing [--handoffs 40] [--keep FOLDER] [PROJECT...]
"""

import argparse
import json
import random
import re
import subprocess
import sys
from pathlib import Path

from benchmarks.common import DATA, data, executable, read_lines, scratch_home

FIGURES = ("test_named", "briefing_precision", "forewarned")
ABSOLUTE_PATH = re.compile(r"/(?:Users|home)/|worktrees/\w")
HANDOFF = re.compile(
    r"History, not instructions\..*?(?=\n(?:Known errors|Lint rules|Commands that|Not shown|\[hardwon)|\Z)", re.S
)


def report(name, hints, recordings, tasks):
    command = [sys.executable, DATA.parent / "replay" / "score.py", hints, *recordings]
    score = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    texts = briefings(hints).values()
    figures = "".join(f"{score[figure]:20.2f}" for figure in FIGURES)
    paths = sum(bool(ABSOLUTE_PATH.search(text)) for text in texts)
    print(f"{name:20}{figures}{score['repeats']:9}{sum(map(len, texts)) / tasks:12.0f}{paths:7}", flush=True)


def briefings(hints):
    said = map(json.loads, hints.read_text(encoding="utf-8").splitlines())
    return {hint["task"]: hint["text"] for hint in said if hint["step"] is None}


def show_handoffs(hints, tasks, count):
    """Print handoffs chosen at random, each with the id of the conversation that was told it."""
    told = briefings(hints)
    found = [(task, match[0]) for task in tasks if (match := HANDOFF.search(told.get(task["id"], "")))]
    for task, text in random.Random(0).sample(found, min(count, len(found))):
        print(f"\n{task['project']} {task['id']}\n{text}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="*")
    parser.add_argument("--handoffs", type=int, default=0, help="print this many, to read against their conversations")
    parser.add_argument("--keep", type=Path, help="keep what was said in this folder")
    options = parser.parse_args()
    names = options.projects or sorted(path.name.partition(".")[0] for path in data("conversations").iterdir())
    print(f"{'':20}{''.join(f'{figure:>20}' for figure in FIGURES)}{'repeats':>9}{'characters':>12}{'paths':>7}")
    with scratch_home() as env:
        folder, recordings, tasks = options.keep or Path(env["HOME"]), [], []
        for name in names:
            relative, hints = f"conversations/{name}.jsonl.gz", folder / f"{name}.jsonl"
            command = [executable(), "replay", data(relative), "--hints", hints]
            subprocess.run(command, env=env, check=True, capture_output=True)
            own = read_lines(relative)
            report(name, hints, [data(relative)], len(own))
            recordings.append(data(relative))
            tasks += own
        together = folder / "all.jsonl"
        together.write_bytes(b"".join((folder / f"{name}.jsonl").read_bytes() for name in names))
        report("all", together, recordings, len(tasks))
        show_handoffs(together, tasks, options.handoffs)


if __name__ == "__main__":
    main()
