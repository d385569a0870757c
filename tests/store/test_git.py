"""Asking git: the caller's PATH finds it, and whatever goes wrong gives no answer."""

import sys

import pytest

from hardwon.model import environment
from hardwon.store import git

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="The stand-in for git is a shell script.")


@pytest.fixture
def install(tmp_path):
    def write(script):
        (tmp_path / "git").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "git").chmod(0o755)

    before = environment.of_caller.set({"PATH": str(tmp_path)})
    yield write
    environment.of_caller.reset(before)


def test_more_output_than_a_pipe_holds_arrives_whole_and_without_complaints(install):
    install('echo complaint >&2; printf "%200000s" "$1"')
    assert git.output(["two words"], 60) == b"two words".rjust(200_000)


def test_a_missing_or_failing_git_gives_no_answer(install):
    assert git.output(["--version"], 60) is None
    install("echo half; exit 1")
    assert git.output([], 60) is None


def test_a_git_that_does_not_end_gives_no_answer(install):
    install("while :; do :; done")
    assert git.output([], 0.05) is None
