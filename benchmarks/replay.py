"""How right the hints of `hardwon replay` are on real steps, and whether learning grows in step with its input.

python -m benchmarks.replay [conversations] [trajectories] [growth]

Hints are scored by `../shared/replay/score.py`, against the model-labelled traps beside it.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

from benchmarks.common import DATA, data, executable, scratch_home

HELD_BACK = ("agent-swarm", "forge")
"""The projects of `conversations/` that nobody looked at while the miner was tuned."""
FIGURES = ("hints", "precision", "repeats", "recall", "recall_by_trap", "noise")


def cpu_seconds():
    used = os.times()
    return used.children_user + used.children_system


def run(env, *arguments):
    """Run hardwon, and return what it printed and the CPU time that it took."""
    before = cpu_seconds()
    printed = subprocess.run([executable(), *arguments, "--json"], env=env, check=True, stdout=subprocess.PIPE).stdout
    return json.loads(printed), cpu_seconds() - before


def scored(folder):
    files = sorted(data(folder).glob("*.jsonl.gz"))
    held_back = [file for file in files if file.name.partition(".")[0] in HELD_BACK]
    with scratch_home() as env:
        hints = os.path.join(env["HOME"], "hints.jsonl")
        report, seconds = run(env, "replay", *files, "--hints", hints)
        print(f"{folder}: {report['steps']:,} steps, {report['fixes']['fixes']} fixes, {seconds:.0f} s of CPU")
        for name, part in (("all", files), ("held back", held_back)):
            if part:
                scorer = [sys.executable, DATA.parent / "replay" / "score.py", hints, *part]
                figures = json.loads(subprocess.run(scorer, check=True, stdout=subprocess.PIPE).stdout)
                print(f"  {name}: " + ", ".join(f"{figure} {figures[figure]}" for figure in FIGURES))


def task(number):
    """One conversation in which `make test` fails with an error of its own, and gets a fix of its own."""
    name = "".join(chr(ord("a") + int(digit)) for digit in f"{number:05}")
    failure = {"action": "make test", "output": f"Error: the table {name} is stale", "exit_code": 2, "failed": True}
    cure = [f"MODE={name} make test"] if number % 2 else [f"make {name}", "make test"]
    steps = [failure, *({"action": action, "output": "", "exit_code": 0} for action in cure)]
    return {"id": name, "project": "shop", "task": "Test it", "steps": [step | {"tool": "Bash"} for step in steps]}


def growth():
    seconds = {}
    for count in (1, 150, 600):
        with scratch_home() as env:
            path = Path(env["HOME"], "tasks.jsonl")
            path.write_text("".join(json.dumps(task(number)) + "\n" for number in range(count)), encoding="utf-8")
            _, seconds[count] = run(env, "learn", path)
    ratio = (seconds[600] - seconds[1]) / (seconds[150] - seconds[1])
    print(f"growth: learning 600 fixes of one command takes {ratio:.1f} times the CPU of 150, start-up aside")


def main():
    parts = ("conversations", "trajectories", "growth")
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(parts)}; all by default")
    chosen = parser.parse_args().parts or parts
    if unknown := set(chosen) - set(parts):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    for part in chosen:
        growth() if part == "growth" else scored(part)


if __name__ == "__main__":
    main()
