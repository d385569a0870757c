"""A scratch machine: its own HOME, repositories, and the installed executables."""

import json
import os
import shutil
import subprocess
import sysconfig
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from mcp import StdioServerParameters

from hardwon.operations import catalog
from hardwon.operations.session import current_place, local_context
from hardwon.server import app
from hardwon.store.opening import Store, load_settings
from support.client import connect

SHARED = Path(__file__).parents[3] / "shared"
_KEPT_VARIABLES = ("PATH", "SYSTEMROOT", "COMSPEC", "PATHEXT", "TEMP", "TMP", "TMPDIR")


def executable(name):
    return shutil.which(name, path=sysconfig.get_path("scripts"))


def shared_data(relative):
    path = SHARED / "data" / relative
    if not path.exists():
        pytest.skip(f"needs ../shared/data/{relative}")
    return path


class Machine:
    def __init__(self, home):
        self.home = home.resolve()
        self.home.mkdir(parents=True, exist_ok=True)
        self.data = self.home / ".hardwon"
        self.env = {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ} | {
            "HOME": str(self.home),
            "USERPROFILE": str(self.home),
            "USER": "dev",
            "LANG": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
        }

    @property
    def settings(self):
        return load_settings(self.env)

    def configure(self, toml):
        self.data.mkdir(exist_ok=True)
        (self.data / "config.toml").write_text(toml, encoding="utf-8")

    def git(self, folder, *arguments):
        identity = ["-c", "user.name=dev", "-c", "user.email=dev@example.com"]
        command = ["git", *identity, *map(str, arguments)]
        return subprocess.run(command, cwd=folder, env=self.env, check=True, capture_output=True, text=True).stdout

    def repo(self, name, remote=None):
        """A new repository on branch main, with one commit."""
        folder = self.home / name
        folder.mkdir(parents=True)
        self.git(folder, "init", "-q", "-b", "main")
        self.git(folder, "commit", "-q", "--allow-empty", "-m", f"Start {name}")
        if remote:
            self.git(folder, "remote", "add", "origin", remote)
        return folder

    def run(self, *arguments, cwd=None, env=None, input="", status=0, program="hardwon"):
        """Run an installed executable, and expect `status` (None for any) and no traceback."""
        if program == "hardwon-hook" and self.env.get("HARDWON_DB", "").startswith("postgresql:"):
            pytest.skip("hooks never use PostgreSQL")
        done = subprocess.run(
            [executable(program), *map(str, arguments)],
            cwd=cwd or self.home,
            env=self.env | (env or {}),
            input=input,
            capture_output=True,
            encoding="utf-8",
            timeout=300,
        )
        assert "Traceback (most recent call last)" not in done.stderr, done.stderr
        assert status in (None, done.returncode), f"exit {done.returncode}: {done.stderr}"
        return done

    def on_terminal(self, *arguments, typed="", cwd=None, env=None, status=0):
        """Run `hardwon` on a terminal of 24 lines by 80 columns, and return all that it was sent."""
        pty, termios = pytest.importorskip("pty"), pytest.importorskip("termios")
        ours, theirs = pty.openpty()
        termios.tcsetwinsize(theirs, (24, 80))
        streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
        command, env = [executable("hardwon"), *map(str, arguments)], self.env | {"TERM": "xterm"} | (env or {})
        with subprocess.Popen(command, cwd=cwd or self.home, env=env, **streams) as process:
            os.close(theirs)
            os.write(ours, typed.encode())
            shown = b""
            with suppress(OSError):  # how Linux says that the other end has closed
                while chunk := os.read(ours, 4096):
                    shown += chunk
        os.close(ours)
        assert process.returncode == status, shown
        return shown.decode()

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def context(self, cwd=None, origin="agent"):
        """For arranging or inspecting the store directly."""
        return local_context(self.settings, origin, str(cwd or self.home))

    @contextmanager
    def connect(self, cwd=None, tools="all", env=None):
        """The SDK's client on a server in this process, which sees the clock that a test sets. No chores run."""
        settings = load_settings(self.env | (env or {}))
        store = Store(settings)

        def identify(ctx, *_):
            return ctx._replace(place=current_place(settings, str(cwd or self.home)))

        try:
            with connect(app.build(store, catalog.load(tools), identify)) as client:
                yield client
        finally:
            store.close()

    def serve(self, *arguments, cwd=None, env=None, **options):
        """The SDK's client on a real `hardwon serve`, which takes a second to start."""
        command = StdioServerParameters(
            command=executable("hardwon"), args=["serve", *arguments], cwd=cwd or self.home, env=self.env | (env or {})
        )
        return connect(command, **options)
