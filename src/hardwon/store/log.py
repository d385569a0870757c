"""The log of trouble that could not be shown to anyone when it happened. Writing to it never fails."""

import json
import os
from contextlib import suppress

from hardwon.model import clock, limits
from hardwon.model.errors import HardwonError
from hardwon.model.files import make_private_folder
from hardwon.model.records import Json
from hardwon.store import gate

LARGEST_BYTES = 1024 * 1024


def path(home: str) -> str:
    return os.path.join(home, "hardwon.log")


def trouble(home: str, source: str, problem: BaseException | str) -> None:
    """Append one JSON line. An error that we did not raise on purpose keeps its traceback."""
    entry = {"time": clock.iso(clock.now()), "source": source, "message": str(problem)}
    if isinstance(problem, BaseException) and not isinstance(problem, HardwonError):
        import traceback

        entry |= {
            "message": f"{type(problem).__name__}: {problem}",
            "traceback": "".join(traceback.format_exception(problem)),
        }
    with suppress(OSError):
        make_private_folder(home)
        if os.path.exists(path(home)) and os.path.getsize(path(home)) > LARGEST_BYTES:
            os.replace(path(home), path(home) + ".1")
        with open(path(home), "a", encoding="utf-8") as file:
            file.write(json.dumps(gate.clean_json(entry, limits.OUTPUT)) + "\n")


def recent(home: str, since: int) -> list[Json]:
    """Entries from `since` on, oldest first."""
    entries = []
    with suppress(OSError), open(path(home), encoding="utf-8", errors="replace") as file:
        for line in file:
            with suppress(ValueError, KeyError, TypeError):
                if (entry := json.loads(line))["time"] >= clock.iso(since):
                    entries.append(entry)
    return entries
