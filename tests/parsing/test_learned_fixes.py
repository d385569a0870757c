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


def test_a_guard_on_semicolons_declines_only_lines_with_and(shop):
    shop.play(("cd server && npm install", NO_AND), "cd server; npm install")
    shop.machine.run("guard", shop.lessons()[0].id, cwd=shop.folder)
    claude, said = shop.talk(), []
    for line in ("npm install", "cd web && npm install"):
        claude.send("PreToolUse", tool_name="Bash", tool_input={"command": line}, tool_use_id=line)
        said.append(str(claude.reply))
    assert "Declined" not in said[0]
    assert "run `cd web; npm install` instead" in said[1]


def test_a_written_file_is_not_stored_and_the_next_command_is(shop):
    claude = shop.play("cat>a.py<<EOF\nzebra\nEOF", "cat <<EOF>b.py\nzebra\nEOF\npytest")
    assert [step.action for step in claude.steps] == ["cat>a.py<<EOF\nEOF", "cat <<EOF>b.py\nEOF\npytest"]
