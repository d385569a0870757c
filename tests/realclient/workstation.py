"""A scratch home and repository in which real clients, set up by `hardwon init`, talk to a scripted model."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import sysconfig
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from realclient import stage
from realclient.drivers import EVERY_DRIVER
from realclient.script import Say

ISOLATED = ["unshare", "--net", "--map-root-user"]
NODE = os.environ.get("HARDWON_TEST_NODE") or shutil.which("node")


class Conversation(NamedTuple):
    requests: list[str]
    """What the model was sent, as JSON: one request before each step of the script."""
    output: str


class Workstation:
    def __init__(self, folder: Path, programs: Path):
        self.home, self.programs = folder / "home", programs
        self.project = self.home / "shop"
        self.project.mkdir(parents=True)
        (folder / "tmp").mkdir()
        # Nothing is inherited, so neither hardwon nor a client can find the real home or an account.
        self.env = {
            "HOME": str(self.home),
            "TMPDIR": str(folder / "tmp"),
            "PATH": f"{Path(NODE).parent}:/usr/bin:/bin",
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
        }
        self._ready = set()
        self.git("init", "--initial-branch", "main")
        self.git("commit", "--allow-empty", "--message", "Start")

    def git(self, *arguments):
        return self._run("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *arguments)

    def hardwon(self, *arguments):
        """Run the installed command in the project, and return what it printed."""
        return self._run(Path(sysconfig.get_path("scripts"), "hardwon"), *arguments)

    def rows(self, sql):
        with closing(sqlite3.connect(self.home / ".hardwon/memory.db")) as store:
            return store.execute(sql).fetchall()

    def configure(self, client):
        """Point the client at the scripted model. Called before `converse`, it keeps `hardwon init` from being run."""
        self.env |= EVERY_DRIVER[client].configure(self.home, self.project)
        self._ready.add(client)

    def manage(self, client, *arguments):
        """Run one of the client's own commands, such as `plugin install`, with no network."""
        return self._run(*ISOLATED, self.programs / EVERY_DRIVER[client].program, *arguments)

    def converse(self, client, prompt, *script, resume=False):
        """One run of the client, in which the model plays `script`. The client's first run follows `hardwon init`."""
        driver = EVERY_DRIVER[client]
        if client not in self._ready:
            self.configure(client)
            self.hardwon("init", "--client", getattr(driver, "client", client), "--yes")
        job = {
            "argv": [str(self.programs / driver.program), *driver.arguments(prompt, resume)],
            "env": self.env | {"PWD": str(self.project)},
            "cwd": str(self.project),
            "replies": [reply for step in script for reply in driver.replies(step, self.project)],
            "idle": driver.replies(Say("Done."), self.project)[0],
        }
        result = json.loads(self._run(*ISOLATED, sys.executable, "-P", stage.__file__, stdin=json.dumps(job)))
        assert (result["code"], result["unplayed"]) == (0, 0), result["output"]
        return Conversation([json.dumps(sent, ensure_ascii=False) for sent in result["requests"]], result["output"])

    def _run(self, *command, stdin=""):
        done = subprocess.run(
            list(map(os.fspath, command)), env=self.env, cwd=self.project, input=stdin, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout
