import pytest
from click.testing import CliRunner

from hardwon.cli.main import cli


@pytest.fixture
def invoke(machine, monkeypatch):
    """Runs a command line in this process, which is quicker than starting one."""

    def invoke(line, cwd=None, **env):
        monkeypatch.chdir(cwd or machine.home)
        runner = CliRunner(env=machine.env | {"COLUMNS": None} | env, catch_exceptions=False)
        return runner.invoke(cli, line, prog_name="hardwon")

    return invoke
