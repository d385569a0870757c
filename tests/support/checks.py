"""A project with checks, and an agent in it that asks the pre-tool hook before each call."""

import subprocess

from hardwon import kinds
from hardwon.lessons.checks import validation
from hardwon.model.ids import new_id
from hardwon.model.lessons import Entry
from hardwon.model.records import GLOBAL
from hardwon.store import ledger, projects
from support.hooks import Claude


class CheckedProject:
    def __init__(self, machine, name="shop"):
        self.machine, self.folder = machine, machine.repo(name)
        self.write("README.md", "A shop.\n")
        self.sh("git add -A && git commit -qm start")

    def instruct(self, text="Do as I say.", quote="", everywhere=False, **check):
        content = {"text": text, "quote": quote, "audience": "me", "check": validation.parse(check).as_json()}
        with self.machine.context(self.folder) as ctx:
            project = GLOBAL if everywhere else projects.for_write(ctx)
            entry = Entry("observed", project, content=content, origin="user")
            return ledger.record(ctx, kinds.PREFERENCE.identity(text.lower(), project), entry).id

    def write(self, path, text="text\n"):
        file = self.folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")

    def sh(self, line):
        author = {f"GIT_{who}_{what}": "a@example.com" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}
        subprocess.run(
            line, shell=True, cwd=self.folder, env=self.machine.env | author, check=True, capture_output=True
        )

    def agent(self):
        agent = Agent(self.machine, self.folder)
        agent.prompt("Work on the cart.")
        return agent


class Agent(Claude):
    def ask(self, tool, arguments, **fields):
        """Why the call is declined, or ""."""
        self.send("PreToolUse", tool_name=tool, tool_input=arguments, **{"tool_use_id": new_id()} | fields)
        return self.reply.get("hookSpecificOutput", {}).get("permissionDecisionReason", "")

    def may_run(self, command, **fields):
        return not self.ask("Bash", {"command": command}, **fields)

    def may_edit(self, path, new="new", old="old"):
        return not self.ask("Edit", {"file_path": str(self.folder / path), "old_string": old, "new_string": new})

    def edit(self, path):
        """Change a file, and report that."""
        file = self.folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(new_id(), encoding="utf-8")
        return self.tool("Edit", {"file_path": str(file), "old_string": "old", "new_string": "new"}, {})

    def finish(self, **fields):
        """Why the turn is held back, or ""."""
        self.send("Stop", last_assistant_message="Done.", prompt_id=new_id(), **fields)
        return self.reply["reason"] if self.reply.get("decision") == "block" else ""
