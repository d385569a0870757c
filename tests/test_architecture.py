"""Rules of the layout that import-linter cannot see."""

import re
from pathlib import Path

import hardwon
from hardwon import kinds

SOURCE = Path(hardwon.__file__).parent


def files_holding(pattern, *, outside):
    paths = (path for path in SOURCE.rglob("*.py") if path.relative_to(SOURCE).parts[0] != outside)
    return [path.relative_to(SOURCE).as_posix() for path in paths if re.search(pattern, path.read_text("utf-8"))]


def test_only_the_store_runs_sql_on_it():
    assert (
        files_holding(r"ctx\.db\.(all|one|value|column|insert|execute|execute_many|run|define)\(", outside="store")
        == []
    )


def test_only_delivery_records_what_was_shown():
    assert files_holding(r'(Entry|entry)\(\s*"shown"', outside="delivery") == []


def test_only_the_declarations_name_a_kind_of_lesson():
    names = "|".join(kinds.names())
    assert (
        files_holding(rf'(\.kind [=!]= |\.kind (not )?in \(|kinds=[\[(]|Identity\()"({names})"', outside="kinds") == []
    )


def test_the_architecture_page_names_files_that_exist():
    page = (Path(__file__).parents[1] / "docs" / "architecture.md").read_text("utf-8")
    named = set(re.findall(r"`((?!tests/)\w+/[\w/]+\.py)`", page))
    assert named and {name for name in named if not (SOURCE / name).exists()} == set()
