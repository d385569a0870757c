"""How long `hardwon replay` takes on 30,000 real steps. The hints that it writes can be scored.

python -m benchmarks.replay [--hints FILE]
"""

import argparse
import json
import os
import subprocess
import time

from benchmarks.common import data, executable, scratch_home

FILES = ("trajectories/swebench-verified.jsonl.gz", "trajectories/developer-sessions.jsonl.gz")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hints", help="keep what was said in this file")
    options = parser.parse_args()
    command = [executable(), "replay", *map(data, FILES), "--json"]
    if options.hints:
        command += ["--hints", os.path.abspath(options.hints)]
    with scratch_home() as env:
        started = time.monotonic()
        report = json.loads(subprocess.run(command, env=env, check=True, stdout=subprocess.PIPE).stdout)
        elapsed, used = time.monotonic() - started, os.times()
    print(f"{report['steps']:,} steps in {report['conversations']} tasks, {report['failures']:,} of them failures")
    print(f"{report['fixes']['fixes']} fixes mined, {report['hints']} hints and {report['briefings']} briefings given")
    print(f"{elapsed:.1f} s, of which {used.children_user + used.children_system:.1f} s of CPU (limit: 60 s)")


if __name__ == "__main__":
    main()
