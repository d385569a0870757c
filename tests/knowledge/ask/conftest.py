import re

import pytest


@pytest.fixture
def ask(machine, shop):
    """The tool's reply, in the project `shop`."""
    with machine.connect(cwd=shop) as tools:
        yield lambda question="", **arguments: tools.text("ask", question=question, **arguments)


@pytest.fixture
def ids():
    return lambda reply: re.findall(r"^\[([a-z2-7]{12})\]", reply, re.MULTILINE)


@pytest.fixture
def discuss(converse):
    """A conversation of one turn."""

    def discuss(prompt, answer, *edited, **where):
        talk = converse(**where)
        talk.ask(prompt)
        for path in edited:
            talk.touch(path)
        talk.answer(answer)
        return talk

    return discuss


@pytest.fixture
def make_commit(machine, shop):
    def make_commit(message, *paths, folder=shop):
        for path in paths:
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(message)
        machine.git(folder, "add", "--all")
        machine.git(folder, "commit", "-q", "--allow-empty", "-m", message)
        return machine.git(folder, "rev-parse", "HEAD").strip()

    return make_commit
