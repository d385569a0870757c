import re
from pathlib import Path

from skills_ref import validate

from hardwon import skill
from hardwon.operations import catalog


def test_the_skill_is_valid_and_short():
    assert validate(Path(skill.FOLDER)) == []
    assert len(skill.text().splitlines()) < 120


def test_the_skill_teaches_every_core_tool_and_no_other():
    named = set(re.findall(r"`(\w+)`", skill.text()))
    assert named & set(catalog.load("all").tools) == set(catalog.load("core").tools)
