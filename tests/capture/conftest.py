import pytest
from support.hooks import Claude


@pytest.fixture
def shop(machine):
    return machine.repo("shop")


@pytest.fixture
def claude(machine, shop):
    return Claude(machine, shop)
