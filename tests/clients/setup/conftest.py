import os
import subprocess

import pytest
from click.testing import CliRunner

from hardwon.cli.main import cli

POWERSHELL = os.environ.get("HARDWON_TEST_POWERSHELL")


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


@pytest.fixture
def powershell(machine, tmp_path):
    """Runs a line as clients on Windows do, where PowerShell is also on the PATH as `powershell`."""
    if not POWERSHELL:
        pytest.skip("needs PowerShell: .ci/setup.d/powershell.sh installs it and sets HARDWON_TEST_POWERSHELL")
    (tmp_path / "shells").mkdir()
    (tmp_path / "shells/powershell").write_text(f'#!/bin/sh\nexec "{POWERSHELL}" "$@"\n')
    (tmp_path / "shells/powershell").chmod(0o755)
    quiet = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}

    def run(line, stdin="", path=""):
        env = machine.env | quiet | {"PATH": f"{tmp_path / 'shells'}:/usr/bin:/bin:{path}".rstrip(":")}
        command = [POWERSHELL, "-NoProfile", "-NonInteractive", "-Command", line]
        return subprocess.run(command, env=env, input=stdin, capture_output=True, text=True)

    return run
