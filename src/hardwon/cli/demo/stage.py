"""The scratch home and repository in which the stories play."""

import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from hardwon import clients
from hardwon.cli import output
from hardwon.model.errors import HardwonError, InvalidInput

_OWN_SETTINGS = ("HARDWON_", "SELF_LEARNING_MCP_")
_FILES = {
    ".git/HEAD": "ref: refs/heads/main\n",
    "src/shop/__init__.py": "def total(prices, tax=0):\n    return sum(prices) * (100 + tax) // 100\n",
    "tests/test_cart.py": "from shop import total\n\nassert total([200, 300]) == 500\nprint('1 passed')\n",
    "tests/test_tax.py": "from shop import total\n\nassert total([500], tax=20) == 600\nprint('1 passed')\n",
}


class Stage(NamedTuple):
    project: Path
    env: dict[str, str]

    def python(self, *arguments: str, stdin: str = "", **variables: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [sys.executable, *arguments],
            cwd=self.project,
            env=self.env | variables,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )


def build(folder: Path) -> Stage:
    """The person's own store and settings are not read."""
    if folder.exists() and any(folder.iterdir()):
        raise InvalidInput(f"{folder} is not empty. Name a new folder for the demo.")
    project = folder / "shop"
    for name, text in _FILES.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text, encoding="utf-8")
    moving = {client.user_rules.moved_by for client in clients.every() if client.user_rules}
    inherited = {
        key: value for key, value in os.environ.items() if not (key.startswith(_OWN_SETTINGS) or key in moving)
    }
    own = {"HARDWON_HOME": str(folder / "memory"), "SELF_LEARNING_MCP_LOG": "error", "PYTHONUTF8": "1"}
    return Stage(project, inherited | own)


def show(speaker: str, text: str) -> None:
    for n, line in enumerate(text.strip().split("\n")):
        output.say(f"  {speaker if n == 0 else '':<9}{line}")


def expect(wanted: str, reply: str) -> None:
    """A story that did not happen must not be told as if it had."""
    if wanted not in reply:
        raise HardwonError(f"The demo expected {wanted!r} in this reply: {reply!r}. Try `hardwon doctor`.")
