"""Which calls have been declined once, a file each: an agent must be able to insist even while the store is locked."""

import os
import time
from contextlib import suppress

from hardwon.model.files import make_private_folder

_KEPT_SECONDS = 7 * 24 * 3600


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
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.stat().st_mtime < time.time() - _KEPT_SECONDS:
                os.unlink(entry.path)
    return True
