"""Run the demo or the tests from a fresh clone, with nothing but Python 3.11 or later.

    python dev.py demo
    python dev.py test [pytest arguments]
    python dev.py run COMMAND...          any command of the environment, such as `ruff check`

The first use makes `.venv` beside this file and installs into it what the command needs, at the locked versions.
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
SCRIPTS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = SCRIPTS / ("python.exe" if os.name == "nt" else "python")
LOCK = ROOT / "requirements-dev.txt"
TEST_TOOLS = ["pytest", "pytest-xdist", "hypothesis", "pathspec", "skills-ref"]


def install(purpose, requirements):
    """Once, and again when the dependencies change or the clone moves."""
    state = hashlib.sha256(LOCK.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    stamp = ENVIRONMENT / f"installed-for-{purpose}"
    if stamp.exists() and stamp.read_text() == state:
        return
    print("Setting up .venv, which takes a minute the first time...", file=sys.stderr, flush=True)
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, symlinks=os.name != "nt")
    if not any(SCRIPTS.glob("pip*")) and subprocess.call([PYTHON, "-m", "ensurepip"], stdout=subprocess.DEVNULL):
        sys.exit("This Python cannot set up pip. On Debian and Ubuntu, install the package python3-venv.")
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.call([*pip, "--constraint", LOCK.name, "--editable", ".", *requirements], cwd=ROOT):
        sys.exit("The installation failed; pip's reason is above.")
    stamp.write_text(state)


def main(purpose="", *arguments):
    if sys.version_info < (3, 11):  # noqa: UP036 (this script meets whatever Python the user has)
        sys.exit("hardwon needs Python 3.11 or later.")
    if purpose == "demo":
        install(purpose, [])
        command = [PYTHON, "-m", "hardwon", "demo", *arguments]
    elif purpose == "test":
        install(purpose, TEST_TOOLS)
        command = [PYTHON, "-m", "pytest", "-q", "--numprocesses=auto", "--maxprocesses=8", *arguments]
    elif purpose == "run" and arguments:
        install(purpose, ["--requirement", LOCK.name])
        command = [SCRIPTS / arguments[0], *arguments[1:]]
    else:
        sys.exit(__doc__)
    return subprocess.call(command, cwd=ROOT)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
