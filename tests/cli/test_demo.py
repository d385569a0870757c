import re

import pytest

pytestmark = pytest.mark.sqlite


def test_the_demo_shows_the_three_promises_and_leaves_nothing_behind(machine):
    # Settings of the person's that would spoil the demo if it inherited them.
    (machine.home / ".gitconfig").write_text("[commit]\ngpgsign = true\n[gpg]\nprogram = false\n")
    told = machine.run("demo", env={"HARDWON_CAPTURE": "off", "GIT_DIR": str(machine.home / "mine")}).stdout
    scenes = re.split(r"^\d\. ", told, flags=re.M)[1:]
    instruction, question, fix = (" ".join(scene.partition("In a later one")[2].split()) for scene in scenes)
    assert re.search(r"hardwon Declined.*Never commit on main.*\[release \w+\] Release", instruction)
    assert "the payment provider rounds each line" in question
    assert "`PYTHONPATH=src python tests/test_tax.py`" in fix
    assert [path.name for path in machine.home.iterdir()] == [".gitconfig"]


def test_the_demo_says_that_it_needs_git(machine):
    assert "needs git" in machine.run("demo", env={"PATH": ""}, status=1).stderr


@pytest.mark.slow
def test_the_demo_advises_init_only_before_it_was_run(machine):
    assert "Next: `hardwon init`" in machine.run("demo").stdout
    machine.run("init", "--client", "claude-code", "--yes")
    assert "connected already" in machine.run("demo").stdout
