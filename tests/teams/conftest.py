import pytest
from support.machine import Machine


@pytest.fixture
def person(tmp_path):
    """Makes a teammate's laptop. Its store is SQLite even where `machine`, the server, is on PostgreSQL."""

    def make(name):
        laptop = Machine(tmp_path / name)
        laptop.env["USER"] = name
        return laptop

    return make
