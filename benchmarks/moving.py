"""Move the recorded developer sessions through every way in and out, and check that they arrive whole.

python -m benchmarks.moving [TASKS]
"""

import os
import subprocess
import sys
from contextlib import closing
from itertools import cycle, islice
from pathlib import Path

from benchmarks.common import executable, read_lines, scratch_home
from tests.support.originals import Database


def build_original(path, count):
    """A Self-Learning MCP database of `count` tasks. Returns its number of steps."""
    steps = 0
    with closing(Database(path)) as db:
        db.connection.execute("BEGIN")
        for number, task in enumerate(islice(cycle(read_lines("trajectories/developer-sessions.jsonl.gz")), count)):
            db.add("traces", id=f"task-{number}", description=task["task"], project=task["project"])
            for step in task["steps"]:
                steps += 1
                said = {"action": step["action"], "tool": step["tool"], "result": step["output"]}
                db.add("trace_steps", id=f"step-{steps}", trace_id=f"task-{number}", success=not step["failed"], **said)
        db.connection.execute("COMMIT")
    return steps


def timed(label, env, *arguments):
    before = os.times()
    subprocess.run([executable(), *map(str, arguments)], env=env, cwd=env["HOME"], check=True, capture_output=True)
    after = os.times()
    seconds = after.children_user + after.children_system - before.children_user - before.children_system
    print(f"{label:<48}{seconds:6.1f} s of CPU", flush=True)


def records(archive):
    return archive.read_bytes().partition(b"\n")[2]


def main(count):
    with scratch_home() as first, scratch_home() as second:
        folder = Path(first["HOME"])
        original, archive, again = folder / "original.db", folder / "first.jsonl", folder / "second.jsonl"
        print(f"{count:,} tasks, {build_original(original, count):,} steps")
        timed("import from Self-Learning MCP", first, "import", original)
        timed("the same import again", first, "import", original)
        timed("stats", first, "stats")
        timed("stats, with SELF_LEARNING_MCP_DB unchanged", first | {"SELF_LEARNING_MCP_DB": str(original)}, "stats")
        timed("export", first, "export", archive)
        timed("import of the archive", second, "import", archive)
        timed("backup", second, "backup", folder / "backup.db")
        timed("restore", second, "restore", folder / "backup.db")
        timed("export after both", second, "export", again)
        print(f"archive: {archive.stat().st_size / 1e6:.1f} MB")
        if records(archive) != records(again):
            sys.exit("The second archive differs from the first.")
        print("The second archive's records equal the first's, byte for byte.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 300)
