import pytest


class Loop:
    """One loop, driven through the tools."""

    def __init__(self, tools, folder, session_id="task", objective="Make the upload handle large files."):
        self.tools, self.id = tools, session_id
        self.file = folder / f"{session_id}.md"
        tools.text("init_loop", session_id=session_id, objective=objective)

    def do(self, tool, **arguments):
        return self.tools.text(tool, session_id=self.id, **arguments)

    def refused(self, tool, **arguments):
        """The message of a call that must fail and leave the notes as they were."""
        before = self.read()
        message = self.tools.error(tool, session_id=self.id, **arguments)
        assert self.read() == before
        return message

    def log(self, action="make build", result="ok"):
        return self.do("log_step", action=action, result=result, failed=False)

    def fail(self, action, result, strategy):
        return self.do("log_step", action=action, result=result, failed=True, self_heal_strategy=strategy)

    def compact(self, summary="So far so good."):
        return self.do("compact_memory", context_summary=summary)

    def ask(self, question, answer):
        self.do("report_blocker", reason=question)
        self.do("resume_loop", user_input=answer)

    def read(self):
        return self.do("read_loop")

    def edit(self, old, new):
        text = self.file.read_bytes().decode()
        assert old in text
        self.file.write_bytes(text.replace(old, new, 1).encode())


@pytest.fixture
def start(machine, tools):
    return lambda *names, on=tools: Loop(on, machine.data / "loops", *names)


@pytest.fixture
def loop(start):
    return start()
