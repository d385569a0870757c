"""Records this version for all later ones to be tested against. Run it for a release, from `tests`:

    python -m compatibility.freeze

It adds to `surface.txt` and `hook-lines.txt`, and makes the folder of the current store format unless that exists.
"""

import gzip
import json
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from compatibility import depot
from compatibility.surface import facts, hook_line
from support.filled import fill
from support.hooks import Claude
from support.machine import Machine

from hardwon.model import clock
from hardwon.model.events import trace_id
from hardwon.store.database import SCHEMA_VERSION

HERE = Path(__file__).parent


def freeze_store(folder, machine):
    with machine.connect() as tools:
        ids = fill(tools)
    # No such folder exists, so the project is found again on any machine. The depot is found by its remote.
    agent = Claude(machine, Path("/home/dev/shop"), "first")
    agent.prompt("remember: never push to main")
    agent.run("pytest tests/test_cart.py", "bash: pytest: command not found", exit_code=127)
    agent.run("python -m pytest tests/test_cart.py", "3 passed in 0.1s")
    agent.tool("TodoWrite", {"todos": [{"content": "Test the checkout", "status": "pending"}]})
    agent.stop("The cart's tests pass.")

    repository = depot.fill(machine)

    shutil.copytree(repository / ".hardwon", folder / "sync")
    machine.run("export", machine.home / "archive.jsonl")
    shutil.copyfile(machine.home / "archive.jsonl", folder / "archive.jsonl")
    shutil.copytree(machine.data / "loops", folder / "loops", ignore=shutil.ignore_patterns("*.lock", ".*"))
    with closing(sqlite3.connect(machine.data / "memory.db")) as db, db:
        # As in a store that was upgraded a moment ago.
        for backlog in ("passage_backlog", "unread_commands"):
            db.execute(f"INSERT OR IGNORE INTO {backlog} VALUES (?)", (trace_id(agent.id),))
    (folder / "memory.db.gz").write_bytes(gzip.compress((machine.data / "memory.db").read_bytes(), mtime=0))
    (folder / "ids.json").write_text(json.dumps(ids | {"time": clock.now()}) + "\n")


def add_lines(path, lines):
    promised = path.read_text().splitlines() if path.exists() else []
    path.write_text("".join(f"{line}\n" for line in sorted({*promised, *lines})))


def main():
    add_lines(HERE / "surface.txt", facts())
    add_lines(HERE / "hook-lines.txt", [hook_line()])
    if not (folder := HERE / f"format-{SCHEMA_VERSION}").exists():
        with tempfile.TemporaryDirectory() as home:
            freeze_store(folder, Machine(Path(home)))


if __name__ == "__main__":
    main()
