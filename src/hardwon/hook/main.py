"""`hardwon-hook CLIENT [EVENT]`: one payload in, at most one JSON object out, and always exit 0, within a second.

Nothing else of hardwon is imported up here, so that not even a broken installation can fail the client.
"""

import _thread
import gc
import os
import sys
import time

DEADLINE_SECONDS = 0.75
"""Leaves time to start Python before it, and to spool the event after."""
_USAGE = """\
Usage: hardwon-hook CLIENT [EVENT] < payload.json

A coding client runs this at each event of a conversation. `hardwon init` registers it; `hardwon doctor` checks it."""
_LEAST_SECONDS = 0.1
"""On a machine so busy that the imports took all the time, the event is still read, to be spooled."""


def main() -> None:
    if sys.argv[1:] in (["--help"], ["-h"]):
        print(_USAGE)
        return
    give_up_at = time.monotonic() + DEADLINE_SECONDS
    # The process is too short-lived to need the collector, or to tidy up before it ends.
    gc.disable()
    # Some installers compile nothing. With PYTHONDONTWRITEBYTECODE inherited, every call would then compile it all.
    sys.dont_write_bytecode = False
    try:
        if sys.getfilesystemencoding() != "utf-8" and not sys.flags.utf8_mode:
            # Payloads, settings and git name files in UTF-8, which under this locale Python could not open.
            os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.argv])
        from hardwon.hook import finder

        finder.install()
        from hardwon.hook.run import Run

        run = Run(sys.argv[1:], os.environ)

        def watch() -> None:
            time.sleep(max(give_up_at - time.monotonic(), _LEAST_SECONDS))
            try:
                run.finish(sys.stdout.buffer, "The hook ran out of time.")
            finally:
                os._exit(0)

        # A thread rather than a signal: it works on Windows, and while SQLite or stdin blocks.
        _thread.start_new_thread(watch, ())
        run.finish(sys.stdout.buffer, run.attempt(sys.stdin.buffer))
    except Exception as error:
        print(f"hardwon-hook: {error!r}", file=sys.stderr, flush=True)
    finally:
        os._exit(0)
