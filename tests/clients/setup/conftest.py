import os

import pytest
from click.testing import CliRunner

from hardwon.cli.main import cli


@pytest.fixture
def hardwon(machine, monkeypatch):
    """Runs the command in this process, with the scratch machine's environment alone and no client on the PATH."""
    for name in list(os.environ):
        monkeypatch.delenv(name)

    def run(*arguments, cwd=None, env=None, status=0):
        monkeypatch.chdir(cwd or machine.home)
        result = CliRunner().invoke(
            cli, arguments, env=machine.env | {"PATH": ""} | (env or {}), catch_exceptions=False
        )
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def write(machine):
    def write(name, content):
        path = machine.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write
