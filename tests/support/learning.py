"""Conversations in one project, for the tests of what is learned from failures."""

from hardwon.store import ledger, lessons
from support.hooks import Claude

NO_PYTEST = "bash: line 1: pytest: command not found"
EVERY_STATE = ("active", "held", "retired")


class Project:
    def __init__(self, machine, name="shop"):
        self.machine = machine
        self.folder = machine.repo(name)

    def talk(self):
        """A new conversation, with its briefing in `.briefing`."""
        claude = Claude(self.machine, self.folder)
        claude.briefing = claude.start()
        return claude

    def play(self, *steps):
        """A conversation of commands that pass, `(command, output[, exit code])` and `edit PATH [TEXT]`.

        What was said after each step is in `.said`.
        """
        claude = self.talk()
        claude.said = [self.step(claude, step) for step in steps]
        return claude

    def step(self, claude, step):
        if isinstance(step, tuple):
            return claude.run(*(*step, 1)[:3])
        if step.startswith("edit "):
            _, path, *text = step.split(" ", 2)
            change = {"file_path": str(self.folder / path), "old_string": "old", "new_string": "".join(text) or "new"}
            return claude.tool("Edit", change, {})
        return claude.run(step)

    def meet_trap(self, times=1):
        for _ in range(times):
            claude = self.play(("pytest tests/test_cart.py", NO_PYTEST, 127), "bin/test tests/test_cart.py")
        return claude

    def write(self, path, text=""):
        file = self.folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
        return file

    def lessons(self, kind="fix"):
        with self.machine.context(self.folder) as ctx:
            return lessons.select(ctx, None, kinds=(kind,), states=EVERY_STATE)

    def ledger(self, lesson):
        with self.machine.context(self.folder) as ctx:
            return [entry.kind for entry in ledger.entries(ctx, lesson.id)]
