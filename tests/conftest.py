import pytest
from hypothesis import HealthCheck, settings
from support.conversation import Conversation
from support.hooks import Claude
from support.machine import Machine
from support.postgres import Postgres, programs

from hardwon.model import clock as the_clock

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--postgres", action="store_true", help="run the tests that use a store on PostgreSQL instead")


def pytest_configure(config):
    # Otherwise every test would be skipped, and the run would pass.
    if config.getoption("--postgres") and not programs():
        raise pytest.UsageError("--postgres needs initdb on PATH, or its folder in HARDWON_TEST_POSTGRES")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--postgres"):
        items[:] = [item for item in items if "machine" in item.fixturenames and not item.get_closest_marker("sqlite")]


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


@pytest.fixture(scope="session")
def postgres():
    """A PostgreSQL server of the tests' own."""
    pytest.importorskip("psycopg", reason="needs the postgres extra")
    if not programs():
        pytest.skip("needs PostgreSQL: put initdb on PATH, or its folder in HARDWON_TEST_POSTGRES")
    with Postgres(fsync="off") as server:
        yield server


@pytest.fixture
def postgres_url(postgres):
    """An empty database."""
    with postgres.database() as url:
        yield url


@pytest.fixture
def machine(tmp_path, request, monkeypatch):
    machine = Machine(tmp_path / "home")
    if request.config.getoption("--postgres"):
        machine.env["HARDWON_DB"] = request.getfixturevalue("postgres_url")
        monkeypatch.setattr("hardwon.hook.run.Run.__init__", lambda *_: pytest.skip("hooks never use PostgreSQL"))
    return machine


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


@pytest.fixture
def shop(machine):
    return machine.repo("shop")


@pytest.fixture
def ctx(machine, shop):
    with machine.context(shop) as context:
        yield context


@pytest.fixture
def converse(ctx, shop, clock):
    return lambda folder=shop: Conversation(ctx, folder, clock)


@pytest.fixture
def claude(machine, shop):
    return Claude(machine, shop)


@pytest.fixture
def person(tmp_path):
    """Makes a teammate's laptop. Its store is SQLite even where `machine`, the server, is on PostgreSQL."""

    def make(name):
        laptop = Machine(tmp_path / name)
        laptop.env["USER"] = name
        return laptop

    return make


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
