"""Whatever hardwon printed can be given back to `show`, `why`, `edit` and `forget`."""

import json
import re
from itertools import pairwise
from pathlib import Path

import pytest
from support.hooks import Claude

from hardwon.store import listings
from hardwon.store.listings import Window


@pytest.fixture
def shop(machine):
    return machine.repo("shop")


@pytest.fixture
def run(invoke, shop):
    def run(*words, status=0, cwd=shop):
        done = invoke(list(words), cwd=cwd)
        assert done.exit_code == status, done.output
        return done

    return run


@pytest.fixture
def remember(run):
    return lambda *words, **options: json.loads(run("remember", *words, "--json", **options).stdout)["id"]


def texts(run):
    return sorted(rule["text"] for rule in json.loads(run("rules", "--all", "--json").stdout))


@pytest.mark.parametrize(
    "spell",
    [
        str,
        lambda id: id[:4],
        lambda id: f"[{id}]",
        lambda id: f"({id}).",
        str.upper,
        lambda _: "write british spelling",
    ],
)
def test_a_lesson_is_found_by_its_id_the_start_of_it_or_its_text(run, remember, spell):
    lesson = remember("Write British spelling.")
    assert lesson in run("show", spell(lesson)).stdout and lesson in run("why", spell(lesson)).stdout
    run("edit", spell(lesson), "--never-write", "color")
    assert "Paused" in run("rules", "pause", spell(lesson)).stdout
    assert "British" in run("forget", spell(lesson), "--yes").stdout and texts(run) == []


@pytest.mark.parametrize("command", [("show",), ("why",), ("forget", "--yes"), ("edit", "--text", "Other words")])
def test_words_that_fit_several_lessons_list_them_and_change_nothing(run, remember, command):
    ids = [remember("Write tests first"), remember("Keep tests quick")]
    before = texts(run)
    refused = run(*command, "tests", status=1)
    assert refused.stdout == "" and all(one in refused.stderr for one in ids) and texts(run) == before


def test_the_start_of_several_ids_lists_them(run, tools):
    tools.call("import_patterns", patterns=[f"fix:number-{number}" for number in range(600)])
    ids = sorted(one["id"] for one in tools.call("list_instincts", limit=600)["instincts"])
    first, second = next((one, other) for one, other in pairwise(ids) if one[:3] == other[:3])
    refused = run("forget", first[:3], status=1).stderr
    assert first in refused and second in refused and tools.call("stats")["total"] == 600


def test_a_part_of_a_text_is_enough_to_look_but_not_to_erase(run, remember):
    lesson = remember("Write British spelling in all comments")
    assert lesson in run("why", "British", "spelling").stdout
    assert lesson in run("show", "Write British spell…").stdout
    assert "--yes" in run("review", "--retire", "British", status=2).stderr
    for part in ("British", lesson[:3]):
        assert f"`hardwon forget {lesson}`" in run("forget", part, "--yes", status=1).stderr and texts(run)


def test_only_a_whole_id_erases_unasked(run, remember):
    lesson = remember("Use tabs")
    for part in (lesson[:4], lesson[:11], "Use tabs"):
        assert f'{lesson}: "Use tabs." for good?' in run("forget", part, status=2).stderr and texts(run)
    assert "Forgot" in run("forget", lesson).stdout and not texts(run)


def test_a_short_word_does_not_stand_for_an_id_in_another_project(machine, run, remember):
    there = remember("Use tabs", cwd=machine.repo("blog"))
    remember("Use spaces")
    assert "Nothing has" in run("forget", there[:3], status=1).stderr
    assert there in run("show", there[:4]).stdout


def test_a_guess_is_erased_once_the_person_agrees(machine, run, remember, shop):
    remember("Write British spelling in all comments")
    assert "all comments" in machine.on_terminal("forget", "British", typed="y\n", cwd=shop) and not texts(run)


@pytest.mark.parametrize(
    "command",
    ["forget upload-1", "loop delete upload-1 --yes", "loop complete upload-1", "loop resume upload-1 Yes"],
)
def test_a_loop_that_is_not_there_does_not_stand_for_one_with_a_longer_name(machine, run, shop, command):
    with machine.connect(cwd=shop) as tools:
        tools.text("init_loop", session_id="upload-10", objective="Mend the upload")
    before = run("loop", "show", "upload-10").stdout
    assert "If so, run `hardwon" in run(*command.split(), status=1).stderr
    assert run("loop", "show", "upload-10").stdout == before


def test_json_about_a_key_is_never_about_another_habit(run):
    run("observe", "fix:deploy-retry")
    assert "fix:deploy-retry" in run("get-instinct", "retry").stdout
    assert run("get-instinct", "retry", "--json", status=1).stdout == ""
    assert json.loads(run("history", "retry", "--json").stdout)["history"] == []


def test_exported_rules_name_projects_as_other_json_does(machine, run, shop):
    run("observe", "fix:other", cwd=machine.repo("elsewhere/shop"))
    for _ in range(10):
        run("observe", "fix:retry")
    [rule] = json.loads(run("export-rules").stdout)["rules"]
    assert rule["projects"] == json.loads(run("get-instinct", "fix:retry", "--json").stdout)["projects"]


def test_a_key_that_is_not_there_does_not_stand_for_a_longer_one(run):
    run("observe", "pref:pm=pnpm")
    assert "Nothing has" in run("forget", "pref:pm", "--yes", status=1).stderr


def test_a_text_means_this_projects_lesson_first(machine, run, remember):
    blog, docs = machine.repo("blog"), machine.repo("docs")
    here, there = remember("Use tabs"), remember("Use tabs", cwd=blog)
    assert re.search("in (blog|shop).*in (blog|shop)", run("show", "Use tabs", cwd=docs, status=1).stderr, re.S)
    assert here in run("forget", "Use tabs", "--yes").stdout
    assert there in run("forget", "Use tabs", status=1).stderr and texts(run) == ["Use tabs"]


@pytest.mark.sqlite
def test_every_id_of_a_conversation_opens_and_says_what_can_be_done(machine, run, shop):
    agent = Claude(machine, shop)
    agent.start()
    agent.prompt("Why is the walrus import slow?")
    agent.run("pytest tests/test_tax.py", "bash: pytest: command not found", exit_code=127)
    agent.run("python -m pytest tests/test_tax.py", "1 passed")
    machine.git(shop, "commit", "--allow-empty", "-m", "Speed up the walrus import")
    commit = machine.git(shop, "rev-parse", "HEAD")[:7]
    (fix,) = re.findall(r"^(\w{12})  fix", run("list").stdout, re.M)
    printed = run("ask", "walrus import").stdout + run("recall", "pytest").stdout + run("why", fix).stdout
    with machine.context() as ctx:
        (conversation,) = listings.of_traces(ctx, None, Window(1, 9)).rows
    others = {*re.findall(r"^\[(\w{12})\]|^([a-z2-7]{12}) ", printed, re.M)}
    others = {*map("".join, others), commit, conversation.id} - {fix}
    assert len(others) >= 4
    for one in others:
        assert run("show", one).stdout == run("show", one[:6]).stdout != ""
        assert "hardwon " in run("why", one).stdout
        assert "not a lesson. `hardwon show" in run("edit", one[:6], "Other words", status=1).stderr
    assert fix in run("why", conversation.id).stdout
    assert "Forgot the commit" in run("forget", commit).stdout
    assert f"came from it stay: {fix}" in run("forget", conversation.id).stdout


def test_a_loop_a_clash_a_token_and_a_project_say_what_to_do_instead(machine, run, shop):
    with machine.connect(cwd=shop) as tools:
        tools.text("init_loop", session_id="fix-upload", objective="Mend the upload")
    for key in ("pref:pm=npm", "pref:pm=pnpm"):
        run("observe", key)
    (clash,) = re.findall(r"^(\w{12}) ", run("insights").stdout, re.M)
    token = json.loads(run("token", "create", "ci", "--json").stdout)["id"]
    with machine.context(shop) as ctx:
        project = listings.of_traces(ctx, None, Window(1, 1)).rows[0].project
    advice = {
        "fix-upload": "loop show fix-upload",
        clash: "review",
        token: "token revoke",
        project: "list --project shop",
    }
    for one, command in advice.items():
        assert run("show", one).stdout and run("why", one).stdout
        assert f"`hardwon {command}" in run("edit", one, "Other words", status=1).stderr
    assert "Mend the upload" in run("loop", "show", "fix-up").stdout
    assert "`hardwon loop list" in run("loop", "show", "nothing", status=1).stderr
    assert "pref:pm=npm" in run("why", clash).stdout
    assert "nothing was erased" in run("forget", project, status=1).stderr
    assert "Forgot the loop" in run("forget", "fix-upload").stdout and not run("loop", "list").stdout


def test_an_edit_keeps_the_id_and_outlasts_an_agents_words(machine, run, shop):
    run("observe", "pref:pm=pnpm", "--explain", "It is quick")
    assert "It used to say: It is quick" in run("edit", "pref:pm=pnpm", "There is one lock file").stderr
    with machine.connect(cwd=shop) as tools:
        assert tools.call("observe", pattern="pref:pm=pnpm", explain="No idea")["explain"] == "There is one lock file"


@pytest.mark.parametrize(
    ("arguments", "status", "named"),
    [
        (("Use tabs", "word " * 101), 1, "at most 500"),
        (("Use tabs", " "), 1, "empty"),
        (("Use tabs",), 2, "NEW TEXT"),
        (("fix:x", "--never-run", "ls"), 1, "remember"),
    ],
)
def test_an_edit_that_cannot_be_made_says_why(run, remember, arguments, status, named):
    remember("Use tabs")
    run("observe", "fix:x")
    assert named in run("edit", *arguments, status=status).stderr and texts(run) == ["Use tabs"]


def test_an_instruction_for_all_projects_outlives_the_one_that_it_was_shared_in(machine, run, remember, shop):
    run("rules", "share", remember("Use tabs"))
    remember("Use tabs", "--everywhere")
    run("forget", "--project", "shop", "--yes")
    assert "Use tabs" in run("brief", cwd=machine.repo("blog")).stdout


def test_an_agent_cannot_edit(invoke, run, remember, shop):
    lesson = remember("Use tabs")
    assert "Only the user" in invoke(["edit", lesson, "Use spaces"], cwd=shop, CLAUDECODE="1").stderr
    assert texts(run) == ["Use tabs"]


@pytest.mark.sqlite
def test_an_agent_cannot_undo_an_instruction_by_restoring_a_backup(machine, invoke, run, remember, shop):
    backup = run("backup").stdout.strip()
    remember("Use tabs")
    assert "Only the user" in invoke(["restore", backup], cwd=shop, CLAUDECODE="1").stderr
    agent = Claude(machine, shop)
    agent.start()
    agent.send("PreToolUse", tool_name="Bash", tool_input={"command": f"hardwon restore '{backup}'"})
    assert "Only the user" in machine.run("restore", backup, cwd=shop, status=1).stderr
    assert texts(run) == ["Use tabs"]


@pytest.mark.sqlite
def test_the_person_can_restore_over_a_ruined_store(machine, run, remember):
    remember("Use tabs")
    backup = run("backup").stdout.strip()
    Path(machine.settings.database).write_bytes(b"junk" * 999)
    run("restore", backup)
    assert texts(run) == ["Use tabs"]


def test_an_edit_without_words_opens_the_editor(machine, run, remember, shop):
    lesson = remember("Use tabs")
    editor = machine.home / "editor"
    editor.write_text('#!/bin/sh\nprintf "%s, four wide\\n" "$(cat "$1")" > "$1"\n')
    editor.chmod(0o755)
    machine.on_terminal("edit", lesson, cwd=shop, env={"EDITOR": str(editor)})
    assert texts(run) == ["Use tabs, four wide"]
