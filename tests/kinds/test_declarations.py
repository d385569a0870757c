"""A kind of lesson is one declaration: the store, the briefing and the tools take all else from it."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import hardwon
from hardwon import kinds
from hardwon.model.lessons import Entry
from hardwon.store import ledger
from hardwon.store.search import layout

DECLARATION = """
TIP = Kind("tip", (), wording.as_stored, "Tip", "instructions", table="habits", entity_type="P", result_key="habits")
ALL: tuple[Kind[Any], ...] = ("""
USE = """
import json, hardwon
from hardwon import kinds
from hardwon.model.lessons import Entry
from hardwon.store import ledger
with hardwon.Memory() as memory, memory._context() as ctx:
    ledger.record(ctx, kinds.TIP.identity("oil"), Entry("observed", content={"text": "Oil the gears"}))
    print(memory.recall("gears")["r"][0]["tbl"], memory.briefing("anything")["habits"][0]["d"])
"""


@pytest.mark.sqlite
def test_a_new_kind_is_stored_found_and_briefed_with_no_other_edit(machine, tmp_path):
    package = shutil.copytree(Path(hardwon.__file__).parent, tmp_path / "copy" / "hardwon")
    source = (package / "kinds" / "__init__.py").read_text()
    source = source.replace("\nALL: tuple[Kind[Any], ...] = (", DECLARATION)
    source = source.replace("\nBY_NAME = ", "\nALL += (TIP,)\nBY_NAME = ")
    (package / "kinds" / "__init__.py").write_text(source)
    env = machine.env | {"PYTHONPATH": str(package.parent)}
    done = subprocess.run([sys.executable, "-c", USE], cwd=machine.home, env=env, capture_output=True, text=True)
    assert done.stdout == "habits Oil the gears.\n", done.stderr


def test_a_detail_of_the_wrong_type_reads_as_its_default(ctx):
    content = {"text": "Run it", "command": ["not", "text"], "files": ["a.py"], "needs": [1], "located": True}
    lesson = ledger.record(ctx, kinds.FIX.identity("key"), Entry("observed", content=content))
    assert kinds.FIX.detail(lesson) == kinds.FixDetail(files=("a.py",), located=True)


def test_the_released_kinds_keep_their_places_in_the_search_index():
    assert " ".join(layout.SHELVES[:15]) == (
        "step trace insight wiki observation entity lint dead_end fix veto preference habit correction anti pattern"
    )
