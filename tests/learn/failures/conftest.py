import pytest
from support.learning import Project


@pytest.fixture
def shop(machine):
    return Project(machine)
