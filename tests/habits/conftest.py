import pytest


@pytest.fixture
def observe(tools):
    """Observes a habit a number of times, and returns the last result."""

    def observe(pattern, times=1, **arguments):
        return [tools.call("observe", pattern=pattern, **arguments) for _ in range(times)][-1]

    return observe


@pytest.fixture
def suggested(tools):
    return lambda **arguments: [record["pattern"] for record in tools.call("suggest", **arguments)["suggestions"]]


@pytest.fixture
def commit(tools):
    """States a pattern or an anti-pattern at the end of a task."""

    def commit(project, **lessons):
        task = tools.call("mem_start_task", d="Some work", j=project)
        return tools.call("mem_commit_synthesis", tid=task["tid"], **lessons)

    return commit
