"""Lists fit the terminal, cover the project that they are run in, and name projects."""

import json
import re
import unicodedata

import pytest

LONG = "Keep the `make check-everything` target green " + "and tidy " * 12


@pytest.fixture
def shop(machine):
    """Two projects, each with its own records."""
    for name in ("blog", "shop"):
        folder = machine.repo(name)
        with machine.connect(cwd=folder) as tools:
            for _ in range(5):
                tools.call("observe", pattern=f"fix:{name}-lockfile", explain=LONG)
            for pattern in (f"fix:{name}-lockfiles", f"pref:{name}-pm=npm", f"pref:{name}-pm=pnpm"):
                tools.call("observe", pattern=pattern)
            tools.call("suggest")
            tools.text("init_loop", session_id=f"{name}-upload", objective=LONG)
            tools.call("mem_commit_wiki", sections=[{"sec": "err", "x": f"Ports of {name} collide"}])
    return folder


LISTS = "list,trending,effectiveness,search-instincts tidy,recall tidy,insights,review,loop list,wiki,find-duplicates"


def test_a_list_covers_this_project_and_json_covers_all(invoke, shop):
    for command in LISTS.split(","):
        here = invoke(command, cwd=shop).stdout
        assert "shop" in here and "blog" not in here, command
        for wider in (invoke(f"{command} --all", shop), invoke(f"{command} --json", shop), invoke(command)):
            assert "shop" in wider.stdout and "blog" in wider.stdout, command
        assert "shop" not in invoke(f"{command} --project blog", cwd=shop).stdout, command
    assert "4 more lessons. `--all`" in invoke("list", cwd=shop).stderr
    assert "The projects are blog, shop." in invoke("list --project shpo").stderr
    assert "4 habits" in invoke("status", cwd=shop).stdout
    assert json.loads(invoke("status --json", cwd=shop).stdout)["lessons"]["total"] == 8


def test_the_loser_of_a_contradiction_is_marked(invoke, shop):
    (marked,) = (line for line in invoke("list", cwd=shop).stdout.splitlines() if "overruled" in line)
    assert marked.endswith("=npm") and "overruled" in invoke(["show", marked.split()[0]], cwd=shop).stdout


def columns(line):
    return sum(2 if unicodedata.east_asian_width(char) == "W" else 1 for char in line)


def test_a_list_fits_the_width_and_keeps_its_ids_whole(invoke, shop):
    invoke(["observe", "fix:wide", "--explain", "解析" * 60], cwd=shop)
    ids = [one["id"] for one in json.loads(invoke("list --json").stdout)["instincts"]]
    for width in (60, 80):
        for command in (*LISTS.split(","), "suggest", "session-summary", "stats"):
            shown = invoke(f"{command} --all", cwd=shop, COLUMNS=str(width)).output
            assert max(map(columns, shown.splitlines())) <= width, shown
        listed = invoke("list --all", COLUMNS=str(width)).stdout
        assert all(one in listed for one in ids) and "`make check-everything`" in listed


def test_a_pipe_gets_each_row_whole_on_one_line(invoke, shop):
    assert any(re.fullmatch(rf"\w{{12}} .*{LONG.strip()}\)", line) for line in invoke("list").stdout.splitlines())


def test_a_terminal_is_measured(machine, shop):
    lines = machine.on_terminal("list", cwd=shop, env={"NO_COLOR": "1"}).splitlines()
    assert 70 < max(map(len, lines)) <= 80


def test_projects_of_one_name_are_told_apart_in_words(machine, invoke):
    for owner in ("alice", "bob"):
        folder = machine.repo(f"{owner}/shop", f"https://example.com/{owner}/shop.git")
        invoke(["remember", f"Ask {owner} first"], cwd=folder)
    ids = [one["project"] for one in json.loads(invoke("list --json").stdout)["instincts"]]
    for command in ("list", "rules", "recall first", "why 'Ask bob first'", "show 'Ask bob first'"):
        shown = invoke(command).stdout
        assert "bob/shop" in shown and not any(one in shown for one in ids), command
    assert "alice/shop (example.com/alice/shop)" in invoke("list --project shop").stderr
    assert re.findall(r"Ask \w+", invoke("list --project alice/shop").stdout) == ["Ask alice"]


def test_long_work_shows_progress_only_on_a_terminal(machine):
    machine.run("observe", "fix:x")
    assert "Records written" in machine.on_terminal("export", "memory.jsonl")
    assert machine.run("import", "memory.jsonl").stderr == ""
