import pytest
from support import web


@pytest.fixture
def scene(machine):
    return web.furnish(machine)


@pytest.fixture
def ui(machine, scene):
    """Started in the project of `scene`."""
    with web.reader(machine, scene.folder) as reader:
        yield reader
