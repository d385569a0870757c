import pytest
from support.machine import Machine


@pytest.fixture
def other(tmp_path):
    return Machine(tmp_path / "other")


@pytest.fixture
def repo(machine):
    return machine.repo("shop")


@pytest.fixture
def agent(machine, repo):
    with machine.connect(repo) as session:
        yield session
