import pytest
from hypothesis import HealthCheck, settings
from support.machine import Machine

from hardwon.model import clock as the_clock

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _never_the_real_home(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    for name in (
        "HARDWON_HOME",
        "HARDWON_DB",
        "SELF_LEARNING_MCP_DB",
        "CLAUDE_CONFIG_DIR",
        "CODEX_HOME",
        "COPILOT_HOME",
    ):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path / "home")


@pytest.fixture
def tools(machine):
    """All tools, called from outside any project."""
    with machine.connect() as session:
        yield session


class Clock:
    def advance(self, **amounts):
        """By `days`, `hours`, `minutes` or `seconds`; negative goes back."""
        elapsed = sum(getattr(the_clock, unit.upper().removesuffix("S")) * n for unit, n in amounts.items())
        the_clock.fix(the_clock.now() + round(elapsed))


@pytest.fixture
def clock():
    """Holds this process's clock, which then moves only by `advance`."""
    the_clock.fix(the_clock.now())
    yield Clock()
    the_clock.fix(None)
