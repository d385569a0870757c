import pytest

pytestmark = pytest.mark.sqlite


def test_the_demo_tells_both_stories_and_leaves_nothing_behind(machine):
    told = machine.run("demo", env={"HARDWON_CAPTURE": "off"}).stdout
    assert "Take a discount off before adding tax" in told.partition("mem_get_briefing")[2]
    second, _, third = told.partition("Conversation 2")[2].partition("Conversation 3")
    assert "run `PYTHONPATH=src python tests/test_tax.py` instead" in second
    assert "Traps in this project" in third
    assert list(machine.home.iterdir()) == []
