"""Handling an event in the hook's own process, under its deadline."""

import _thread
import os
import sys
import time

from hardwon.hook.main import Call
from hardwon.hook.run import Run

_LEAST_SECONDS = 0.1
"""On a machine so busy that the imports took all the time, the event is still read, to be spooled."""


def run(call: Call, already_read: bytes, deadline: float) -> None:
    """Handle the payload, of which stdin holds the rest, and write the reply. Ends the process when time runs out."""
    deadline = max(deadline, time.monotonic() + _LEAST_SECONDS)
    hook = Run(*call, deadline)

    def watch() -> None:
        time.sleep(max(deadline - time.monotonic(), 0))
        try:
            hook.finish(sys.stdout.buffer, "The hook ran out of time.")
        finally:
            os._exit(0)

    # A thread rather than a signal: it works on Windows, and while SQLite or stdin blocks.
    _thread.start_new_thread(watch, ())
    hook.finish(sys.stdout.buffer, hook.attempt(sys.stdin.buffer, already_read))
