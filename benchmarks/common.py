"""What the benchmarks share: the public data, a scratch home, and the installed executables."""

import gzip
import json
import os
import shutil
import sys
import sysconfig
import tempfile
from contextlib import contextmanager
from pathlib import Path

from mcp import Client, StdioServerParameters

DATA = Path(__file__).parents[2] / "shared" / "data"


def data(relative):
    path = DATA / relative
    if not path.exists():
        print(f"Skipped: this benchmark needs ../shared/data/{relative}", file=sys.stderr)
        sys.exit(0)
    return path


def read_lines(relative):
    with gzip.open(data(relative), "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines if line.strip()]


def executable(name="hardwon"):
    return shutil.which(name, path=sysconfig.get_path("scripts"))


@contextmanager
def scratch_home():
    """The environment of a new user, whose home is deleted afterwards."""
    with tempfile.TemporaryDirectory(prefix="hardwon-benchmark-") as home:
        kept = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
        yield kept | {"HOME": home, "USERPROFILE": home, "LANG": "C.UTF-8", "SELF_LEARNING_MCP_LOG": "warn"}


def server(env, *arguments):
    """The SDK's client on `hardwon serve`, for `async with`."""
    return Client(StdioServerParameters(command=executable(), args=["serve", *arguments], env=env, cwd=env["HOME"]))


async def call_text(client, tool, /, **arguments):
    result = await client.call_tool(tool, arguments)
    if result.is_error:
        raise RuntimeError(f"{tool}: {result.content[0].text}")
    return result.content[0].text


async def call(client, tool, /, **arguments):
    return json.loads(await call_text(client, tool, **arguments))
