"""Starting a registered server as its client would."""

import tempfile
from collections.abc import Mapping, Sequence
from typing import TextIO

import anyio
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

from hardwon.model.errors import Refused
from hardwon.model.text import one_line

PATIENCE_SECONDS = 30


def count_tools(command: Sequence[str], variables: Mapping[str, str]) -> int:
    """How many tools the server offers. Raises Refused, with the server's last words if it had any."""
    server = StdioServerParameters(command=command[0], args=list(command[1:]), env=dict(variables))
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as complaints:
        try:
            return anyio.run(_count_tools, server, complaints)
        except Exception as error:  # whatever the program does, it is a finding
            complaints.seek(0)
            last_words = complaints.read().strip().rpartition("\n")[2]
            raise Refused(one_line(last_words or _cause(error), 300)) from error


async def _count_tools(server: StdioServerParameters, complaints: TextIO) -> int:
    with anyio.fail_after(PATIENCE_SECONDS):
        async with Client(stdio_client(server, complaints)) as client:
            return len((await client.list_tools()).tools)


def _cause(error: BaseException) -> str:
    if isinstance(error, BaseExceptionGroup):
        return _cause(error.exceptions[0])
    return f"no answer in {PATIENCE_SECONDS} s" if isinstance(error, TimeoutError) else str(error)
