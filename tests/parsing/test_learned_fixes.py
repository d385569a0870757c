"""Fixes that depend on reading a line well reach the next conversation as commands that run."""

import pytest
from support.learning import Project

pytestmark = pytest.mark.sqlite

NO_AND = """At line:1 char:11
+ cd server && npm install
+           ~~
The token '&&' is not a valid statement separator in this version.
    + CategoryInfo          : ParserError: (:) [], ParentContainsErrorRecordException
    + FullyQualifiedErrorId : InvalidEndOfLine
"""


@pytest.fixture
def shop(machine):
    return Project(machine)


def test_a_shell_that_refuses_and_is_given_semicolons_for_any_line(shop):
    shop.play(("cd server && npm install", NO_AND), "cd server; npm install")
    assert "run `cd server; npm install` instead" in shop.play(("cd server && npm install", NO_AND)).said[0]
    assert "run `cd api; cargo build > log` instead" in shop.play(("cd api && cargo build > log", NO_AND)).said[0]


def test_semicolons_are_not_proposed_where_a_failed_cd_would_do_harm(shop):
    shop.play(("cd server && npm install", NO_AND), "cd server; npm install")
    assert shop.play(("cd build && git clean -fd", NO_AND)).said == [""]


def test_semicolons_that_only_hide_a_failure_are_no_fix(shop):
    shop.play(("make lint && make test", "make: *** No rule to make target 'lint'.  Stop."), "make lint; make test")
    assert not shop.lessons()


def test_a_volume_stays_in_the_fix(shop):
    failure = ("npm test", "bash: npm: command not found", 127)
    command = 'docker run -v "$PWD":/app -w /app node:22 npm test'
    shop.play(failure, command)
    assert f"`{command}`" in shop.play(failure).said[0]
