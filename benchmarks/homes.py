"""hardwon's own server and commands in a scratch home, for the benchmarks of search."""

import os
import subprocess

from benchmarks.common import executable
from benchmarks.process import Server


def serve(env):
    return Server([executable(), "serve"], env)


def embed(env):
    """Download the model, with this shell's network settings, and embed everything."""
    network = {name: value for name, value in os.environ.items() if not name.startswith(("HARDWON_", "SELF_LEARNING_"))}
    subprocess.run([executable(), "semantic", "download"], env=network | env, check=True, stdout=subprocess.DEVNULL)
