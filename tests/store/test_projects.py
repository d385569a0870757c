import json
import shutil

import pytest


def learn(machine, folder, text, **more):
    with machine.connect(cwd=folder) as tools:
        tid = tools.call("mem_start_task", d="Work", **more)["tid"]
        tools.call("mem_commit_synthesis", tid=tid, patterns=[f"Upload {text}"])


def known(machine, folder, **more):
    with machine.connect(cwd=folder) as tools:
        return {pattern["d"].split()[1] for pattern in tools.call("mem_get_briefing", d="upload", **more)["pat"]}


def test_subfolders_worktrees_and_clones_are_one_project(machine):
    shop = machine.repo("shop")
    learn(machine, shop, "early")
    (shop / "src").mkdir()
    machine.git(shop, "worktree", "add", "-q", machine.home / "tree")
    machine.git(machine.home, "clone", "-q", shop, "copy")
    for folder in (shop / "src", machine.home / "tree", machine.home / "copy"):
        assert known(machine, folder) == {"early"}


def test_gaining_a_remote_keeps_the_memory_and_joins_other_clones(machine):
    shop = machine.repo("shop")
    learn(machine, shop, "early")
    machine.git(shop, "remote", "add", "origin", "git@example.com:Acme/shop.git")
    learn(machine, shop, "late")
    assert known(machine, machine.repo("other", "https://user:pw@example.com/acme/shop")) == {"early", "late"}


def test_a_moved_repository_keeps_its_memory(machine):
    shop = machine.repo("shop")
    learn(machine, shop, "early")
    assert known(machine, shop.rename(machine.home / "renamed")) == {"early"}


def test_a_folder_that_now_holds_another_repository_starts_empty(machine):
    learn(machine, machine.repo("work", "git@example.com:acme/shop"), "early")
    shutil.move(machine.home / "work", machine.home / "gone")
    assert known(machine, machine.repo("work", "git@example.com:acme/blog")) == set()


def test_two_repositories_of_one_name_are_two(machine, tools):
    one, two = machine.repo("a/shop"), machine.repo("b/shop")
    learn(machine, one, "one")
    learn(machine, two, "two", j="shop")
    assert (known(machine, one), known(machine, two, j="shop")) == ({"one"}, {"two"})
    error = tools.error("mem_get_briefing", d="upload", j="shop")
    assert str(one) in error and str(two) in error
    assert known(machine, machine.home, j=str(one)) == {"one"}
    assert known(machine, one, j="*") == {"one", "two"}


def test_a_project_that_was_only_named_is_adopted_by_its_repository(machine):
    learn(machine, machine.home, "named", j="shop")
    assert known(machine, machine.repo("shop")) == {"named"}


@pytest.mark.parametrize("is_repository", [False, True])
def test_the_home_folder_is_no_project(machine, tools, is_repository):
    if is_repository:
        machine.git(machine.home, "init", "-q")
    learn(machine, machine.home, "anywhere")
    assert json.loads(tools.read("memory://stats"))["patterns"]["byProject"] == {"(none)": 1}
    assert known(machine, machine.repo("shop")) == {"anywhere"}
