"""Records this version for all later ones to be tested against. Run it for a release, from `tests`:

    python -m compatibility.freeze

It adds to `surface.txt`, and makes the folder of the current store format unless that exists.
"""

import gzip
import json
import shutil
import tempfile
from pathlib import Path

from compatibility.surface import facts
from support.filled import fill
from support.hooks import Claude
from support.machine import Machine

from hardwon.store.database import SCHEMA_VERSION

HERE = Path(__file__).parent


def freeze_store(folder, machine):
    with machine.connect() as tools:
        ids = fill(tools)
    # No such folder exists, so nothing of the machine that froze it gets in.
    agent = Claude(machine, Path("/home/dev/shop"), "first")
    agent.prompt("remember: never push to main")
    agent.run("pytest tests/test_cart.py", "bash: pytest: command not found", exit_code=127)
    agent.run("python -m pytest tests/test_cart.py", "3 passed in 0.1s")
    agent.tool("TodoWrite", {"todos": [{"content": "Test the checkout", "status": "pending"}]})
    agent.stop("The cart's tests pass.")

    folder.mkdir()
    machine.run("export", machine.home / "archive.jsonl")
    shutil.copyfile(machine.home / "archive.jsonl", folder / "archive.jsonl")
    shutil.copytree(machine.data / "loops", folder / "loops", ignore=shutil.ignore_patterns("*.lock", ".*"))
    (folder / "memory.db.gz").write_bytes(gzip.compress((machine.data / "memory.db").read_bytes(), mtime=0))
    (folder / "ids.json").write_text(json.dumps(ids) + "\n")


def main():
    surface = HERE / "surface.txt"
    promised = surface.read_text().splitlines() if surface.exists() else []
    surface.write_text("".join(f"{fact}\n" for fact in sorted({*promised, *facts()})))
    if not (folder := HERE / f"format-{SCHEMA_VERSION}").exists():
        with tempfile.TemporaryDirectory() as home:
            freeze_store(folder, Machine(Path(home)))


if __name__ == "__main__":
    main()
