"""Serving one client over stdin and stdout."""

import json
import os
import re
import sys
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any, BinaryIO, cast

import anyio
import anyio.to_thread
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from hardwon.model import limits
from hardwon.model.settings import Settings
from hardwon.model.text import well_formed
from hardwon.operations.catalog import Catalog
from hardwon.server import app, instructions, lifetime
from hardwon.server.project import ProjectFinder

_LAST_ANSWERS_SECONDS = 5


def serve(settings: Settings, catalog: Catalog, folder: str = "") -> None:
    """Serve until stdin ends. `folder` is the project that the registration names, if it names one."""
    finder = ProjectFinder(settings, folder)
    # The protocol gets stdout to itself: whatever else is printed lands on stderr.
    wire = _Wire(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    with lifetime.running(settings, "stdio", finder.place()) as store, suppress(KeyboardInterrupt):
        server = app.build(store, catalog, finder.identify, instructions.hooked_clients(settings.home))
        if not catalog.tools:
            server.instructions = None
        server.middleware.append(finder)
        anyio.run(_run, server, wire)


async def _run(server: Server[Any], wire: "_Wire") -> None:
    stream = cast("anyio.AsyncFile[str]", wire)
    async with stdio_server(stream, stream) as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


class _Wire:
    """Lines in and out for the SDK. It bounds their size, mends broken text, and lets the last answers leave."""

    def __init__(self, source: BinaryIO, sink: BinaryIO) -> None:
        self._source = source
        self._sink = sink
        self._unanswered: set[str] = set()

    async def __aiter__(self) -> AsyncIterator[str]:
        while raw := await anyio.to_thread.run_sync(self._read_line, abandon_on_cancel=True):
            if len(raw) > limits.REQUEST_BYTES:
                await self._refuse(raw)
            elif raw.strip():
                yield self._track(raw.decode("utf-8-sig", "replace"))
        with anyio.move_on_after(_LAST_ANSWERS_SECONDS):
            while self._unanswered:
                await anyio.sleep(0.01)

    async def write(self, line: str) -> None:
        # A client that has stopped reading has closed our stdin too, which ends the server.
        with suppress(OSError):
            self._sink.write(line.encode())
            self._sink.flush()
        if "method" not in (message := json.loads(line)):
            self._unanswered.discard(str(message.get("id")))

    async def flush(self) -> None:
        """Do nothing, since `write` flushes."""

    def _read_line(self) -> bytes:
        """Read one line. Of a line that is too long, only the two ends are kept."""
        line = tail = self._source.readline(limits.REQUEST_BYTES + 1)
        if len(line) <= limits.REQUEST_BYTES:
            return line
        while not tail.endswith(b"\n") and (more := self._source.readline(limits.REQUEST_BYTES)):
            tail = tail[-200:] + more
        return line + tail[-200:]

    def _track(self, line: str) -> str:
        """Note which requests await an answer, and return the line with any broken characters mended."""
        with suppress(ValueError, RecursionError, LookupError, TypeError):
            message = json.loads(line)
            if message["method"] == "notifications/cancelled":
                self._unanswered.discard(str(message["params"]["requestId"]))
            elif message["id"] is not None:
                self._unanswered.add(str(message["id"]))
            # JavaScript cuts strings in the middle of an emoji, and the SDK would refuse the whole request.
            if "\\ud" in line or "\\uD" in line:
                return well_formed(json.dumps(message, ensure_ascii=False))
        return line

    async def _refuse(self, raw: bytes) -> None:
        request_id = rb'"id"\s*:\s*(\d+|"[\w-]*")'
        found = re.search(request_id + rb"\s*}\s*$", raw[-200:]) or re.search(request_id, raw[:200])
        error = {"code": types.INVALID_REQUEST, "message": f"A request may be at most {limits.REQUEST_BYTES:,} bytes."}
        reply = {"jsonrpc": "2.0", "id": json.loads(found[1]) if found else None, "error": error}
        await self.write(json.dumps(reply) + "\n")
