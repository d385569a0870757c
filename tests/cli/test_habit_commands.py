import json

import pytest

from hardwon.model import clock as the_clock
from hardwon.model.lessons import Entry, Identity
from hardwon.store import ledger, lessons

HOSTILE = "[bold]red[/] \x1b[31mred\x1b]0;title\x07"


def seed(machine, *items):
    machine.run("import-patterns", "-", input=json.dumps(items))


def hold(machine, text):
    with machine.context() as ctx:
        entries = Entry("observed", content={"text": text}), Entry("held", note="it forces")
        return ledger.record(ctx, Identity("fix", text), *entries).id


def test_a_habit_from_two_repositories_reaches_a_third_and_leaves_it_again(machine):
    shop, blog, docs = map(machine.repo, ("shop", "blog", "docs"))
    original = b"\xef\xbb\xbf# Notes\r\n\r\nBe brief."
    (docs / "AGENTS.md").write_bytes(original)
    for repository in (shop, blog) * 5:
        said = machine.run("observe", "pref:pm=pnpm", "--explain", "One lock file", cwd=repository).stdout
    assert said.startswith("pref:pm=pnpm has been seen 10 times. It is a rule in every project.")
    with machine.serve(cwd=docs) as tools:
        assert [record["pattern"] for record in tools.call("suggest")["suggestions"]] == ["pref:pm=pnpm"]
    machine.run("export-platform", "codex", "--write", cwd=docs)
    assert b"`pref:pm=pnpm`" in (docs / "AGENTS.md").read_bytes()
    machine.run("forget", "pref:pm=pnpm")
    machine.run("export-platform", "codex", "--write", cwd=docs)
    assert (docs / "AGENTS.md").read_bytes() == original


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("suggest", "fix:stale-lockfile"),
        ("list --cat fix", "fix:stale-lockfiles"),
        ("get-instinct fix:stale-lockfile", "Stale lockfile: Reinstall."),
        ("search-instincts reinstall", "fix:stale-lockfile"),
        ("history fix:stale-lockfile", "+10"),
        ("stats", "Rules        1,"),
        ("trending", "fix:stale-lockfile"),
        ("effectiveness", "fix:stale-lockfile"),
        ("session-summary", "1 lesson came up"),
        ("consolidate", "0 to rule"),
        ("find-duplicates", "fix:stale-lockfiles"),
        ("gc --dry-run", "into fix:stale-lockfile"),
        ("alias-pattern fix:old fix:stale-lockfile", "seen 11 times"),
        ("recall stale reinstall", "  fix:stale-lockfile Reinstall"),
        ("brief", "Stale lockfile: Reinstall."),
        ("wiki err", "Ports collide"),
        ("why fix:stale-lockfile", "Imported with a count of 10"),
        ("feedback fix:stale-lockfile --helpful", "76 in 100"),
        ("status", "2 habits"),
    ],
)
def test_a_command_prints_for_people_and_for_scripts(invoke, tools, command, shown):
    items = [{"pattern": "fix:stale-lockfile", "confidence": 10, "explain": "Reinstall"}, "fix:stale-lockfiles"]
    tools.call("import_patterns", patterns=items)
    tools.call("observe", pattern="fix:stale-lockfile")
    tools.call("suggest")
    tools.call("mem_commit_wiki", sections=[{"sec": "err", "x": "Ports collide"}])
    assert shown in invoke(command).stdout
    assert json.loads(invoke(f"{command} --json").stdout)


def test_an_empty_result_leaves_stdout_empty(machine):
    done = machine.run("suggest")
    assert (done.stdout, "5 times" in done.stderr) == ("", True)


@pytest.mark.parametrize(
    ("command", "status", "named"),
    [
        ("why fix:unknown", 1, "fix:unknown"),
        ("forget --project nowhere --yes", 1, "nowhere"),
        ("import-patterns -", 1, "not valid JSON"),
        ("forget", 2, "--project"),
        ("feedback fix:x", 2, "--helpful"),
        ("list --limit many", 2, "--limit"),
    ],
)
def test_a_mistake_is_named_on_stderr(invoke, command, status, named):
    done = invoke(command)
    assert (done.exit_code, done.stdout, named in done.stderr) == (status, "", True)


def test_a_bad_setting_is_named_with_its_file_and_key(machine):
    machine.configure('rule_at = "ten"')
    assert f"{machine.data / 'config.toml'}: rule_at" in machine.run("list", status=1).stderr


def test_stored_text_is_never_obeyed_by_the_terminal(machine):
    machine.run("observe", "fix:x", "--explain", HOSTILE)
    for shown in (machine.run("list").stdout, machine.on_terminal("list", env={"NO_COLOR": "1"})):
        assert "[bold]red[/]" in shown and "\x1b" not in shown and "\x07" not in shown
    assert "\x1b[1m" in machine.on_terminal("list")


def test_a_piped_suggestion_loads_nothing_heavy(machine):
    seed(machine, {"pattern": "fix:x", "confidence": 5})
    imports = machine.run("suggest", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "click" in loaded and not {"rich", "mcp", "pydantic", "rapidfuzz", "numpy"} & loaded


def test_a_project_is_forgotten_only_with_confirmation(machine, tools):
    for pattern, project in (("fix:own", "shop"), ("fix:shared", "shop"), ("fix:shared", "blog")):
        tools.call("observe", pattern=pattern, project=project)
    assert "--yes" in machine.run("forget", "--project", "shop", status=2).stderr
    assert tools.call("stats")["total"] == 2
    machine.run("forget", "--project", "shop", "--yes")
    (left,) = tools.call("list_instincts")["instincts"]
    assert (left["pattern"], left["confidence"], left["projects"]) == ("fix:shared", 1, ["blog"])


def test_a_task_can_be_forgotten(machine, tools):
    task = tools.call("mem_start_task", d="Rotate the walrus keys")["tid"]
    assert machine.run("forget", task).stdout == f"Forgot the task {task}.\n"
    assert tools.call("mem_recall", q="walrus")["n"] == 0


def test_review_lists_what_waits_and_settles_it_by_id(machine, tools):
    long_ago = the_clock.iso(the_clock.now() - 45 * the_clock.DAY)
    seed(machine, {"pattern": "fix:old", "confidence": 6, "last_seen": long_ago}, "pref:pm=npm", "pref:pm=pnpm")
    held = hold(machine, "Push with --force")
    assert "Push" not in tools.text("get_instinct", pattern=held)
    listed = machine.run("review").stdout
    assert all(words in listed for words in ("it forces", "not confirmed for 45 days", "agents are not told this one"))
    assert "contradicts" in machine.run("insights").stdout
    machine.run("review", "--approve", "fix:old", "--retire", "fix:unknown", status=1)
    assert machine.json("status")["review"] == {"held": 1, "clashing": 1, "stale": 1}
    machine.run("review", "--approve", held, "--approve", "fix:old", "--retire", "pref:pm=pnpm")
    assert machine.json("review")["count"] == 0
    assert tools.call("get_instinct", pattern=held)["state"] == "active"
    assert machine.json("why", "pref:pm=pnpm")["summary"][0] == "It is retired, and agents are not told it."


def test_review_asks_on_a_terminal(machine, tools):
    for pattern in ("pref:pm=npm", "pref:pm=pnpm"):
        tools.call("observe", pattern=pattern)
    held = hold(machine, "Push with --force")
    machine.on_terminal("review", typed="2\nr\n")
    assert tools.call("get_instinct", pattern=held)["state"] == "retired"
    assert '"pref:pm=npm" contradicts' in machine.run("why", "pref:pm=npm").stdout


def test_a_personal_lesson_is_shared_on_purpose(machine):
    with machine.context() as ctx:
        stated = Entry("observed", content={"text": "Be brief", "audience": "me"})
        lesson = ledger.record(ctx, Identity("preference", "be brief"), stated)
        machine.run("review", "--share", "Be brief")
        assert lessons.get(ctx, lesson.id).audience == "team"


@pytest.mark.sqlite
def test_status_reports_on_capture_even_when_the_store_is_damaged(machine):
    machine.data.mkdir()
    (machine.data / "memory.db").write_bytes(b"not a database" * 100)
    done = machine.run("status", status=1)
    assert "Capture" in done.stdout and "damaged" in done.stderr
