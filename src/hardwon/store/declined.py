"""Which calls have been declined once, a file each: an agent must be able to insist even while the store is locked."""

import os
import time
from contextlib import suppress

from hardwon.model.files import make_private_folder

_DAY_SECONDS = 24 * 3600
_KEPT_SECONDS = 7 * _DAY_SECONDS


def is_first(home: str, name: str, attempt: str = "") -> bool:
    """Note that the call `name` is declined, and return whether that is the first time.

    A second delivery of one `attempt` is still the first. Returns False if it cannot be noted, since the agent could
    then never get through.
    """
    folder = os.path.join(home, "declined")
    path = os.path.join(folder, name)
    try:
        if os.path.exists(path):
            with open(path, encoding="utf-8") as file:
                return bool(attempt) and file.read() == attempt
        make_private_folder(folder)
        with open(path, "w", encoding="utf-8") as file:
            file.write(attempt)
    except OSError:
        return False
    _expire(folder)
    return True


def _expire(folder: str) -> None:
    """Delete the old files, once a day: a file named for the day shows that it has been done."""
    now = time.time()
    with suppress(OSError):
        os.close(os.open(os.path.join(folder, f"swept-{now // _DAY_SECONDS:.0f}"), os.O_CREAT | os.O_EXCL, 0o600))
        with os.scandir(folder) as entries:
            for entry in entries:
                if entry.stat().st_mtime < now - _KEPT_SECONDS:
                    os.unlink(entry.path)
