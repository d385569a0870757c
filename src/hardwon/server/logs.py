"""The HTTP server's log: one JSON object a line on stderr, with a line for each request."""

import json
import logging
import os
import queue
import threading
import time
from contextlib import suppress

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hardwon.model import clock, limits
from hardwon.server.access import PROBES
from hardwon.store import gate

_BACKLOG = 10_000

logger = logging.getLogger("hardwon")


class JsonLines(logging.Handler):
    """Writes from a thread of its own, and drops lines rather than let a stalled reader stall the server."""

    def __init__(self) -> None:
        super().__init__()
        self._lines: queue.Queue[bytes] = queue.Queue(_BACKLOG)
        threading.Thread(target=self._write, name="log", daemon=True).start()

    def emit(self, record: logging.LogRecord) -> None:
        entry = {"time": clock.iso(clock.now()), "level": record.levelname.lower(), "message": self.format(record)}
        line = json.dumps(gate.clean_json(entry | getattr(record, "fields", {}), limits.OUTPUT))
        with suppress(queue.Full):
            self._lines.put_nowait(line.encode() + b"\n")

    def flush(self) -> None:
        with self._lines.all_tasks_done:
            self._lines.all_tasks_done.wait_for(lambda: not self._lines.unfinished_tasks, timeout=1)

    def _write(self) -> None:
        while line := self._lines.get():
            with suppress(OSError):
                os.write(2, line)
            self._lines.task_done()


class RequestLog:
    """Logs who called what, and how it went. Arguments and results are never logged."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, state = time.monotonic(), scope.setdefault("state", {})

        async def noting(message: Message) -> None:
            if message["type"] == "http.response.start":
                fields = {
                    "method": scope["method"],
                    "path": scope["path"][:200],
                    "operation": state.get("operation"),
                    "author": token.name if (token := state.get("token")) else None,
                    "status": message["status"],
                    "ms": round(1000 * (time.monotonic() - started), 1),
                }
                routine = logging.DEBUG if scope["path"] in PROBES else logging.INFO
                logger.log(
                    logging.WARNING if message["status"] >= 500 else routine, "request", extra={"fields": fields}
                )
            await send(message)

        return await self._app(scope, receive, noting)
