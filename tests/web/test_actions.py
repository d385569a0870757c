import json

import pytest
from support import web
from support.hooks import Claude

from hardwon.model.lessons import Entry, Identity
from hardwon.operations.browsing import duplicate_cache
from hardwon.operations.tools import instinct_habits
from hardwon.store import ledger, lessons


def stored(machine, reference):
    with machine.context() as ctx:
        return lessons.named(ctx, reference)


@pytest.mark.sqlite
def test_an_edit_keeps_the_id_and_reaches_the_agent(machine, ui, scene):
    assert "Saved." in ui.post(f"lessons/{scene.fix}/edit", text="Run `pip install -e .`\r\nfirst", reason="")
    assert stored(machine, scene.fix).text == "Run `pip install -e .`\nfirst"
    hint = Claude(machine, scene.folder).run(
        "python tests/test_tax.py", "ModuleNotFoundError: No module named 'shop'", 1
    )
    assert "pip install -e ." in hint


def test_a_blank_edit_is_refused(machine, ui, scene):
    assert "needs a text" in ui.post(f"lessons/{scene.stale}/edit", 400, text=" ")
    assert stored(machine, scene.stale).text == "Deploy from the release branch"


def test_a_lesson_is_shared_retired_restored_approved_and_forgotten(machine, ui, scene):
    def press(label):
        ui.press(ui.get(f"lessons/{scene.personal}"), label)
        return stored(machine, scene.personal)

    assert press("Share").audience == "team"
    assert press("Retire").state == "retired"
    assert press("Bring it back").state == "active"
    assert press("Approve").confidence == 2
    ui.press(ui.follow(ui.get(f"lessons/{scene.personal}"), "Forget…"), "Forget for good")
    assert stored(machine, scene.personal) is None
    assert "may have been forgotten" in ui.read(f"lessons/{scene.personal}", 404)


def test_forgetting_a_lesson_never_takes_a_trace(ui, scene):
    ui.post(f"lessons/{scene.trace}/forget", 404)
    assert "Get the tax tests" in ui.read(f"traces/{scene.trace}")


@pytest.mark.sqlite
def test_a_guard_declines_the_command_until_it_is_removed(machine, ui, scene):
    def is_declined():
        agent = Claude(machine, scene.folder)
        agent.send("PreToolUse", tool_name="Bash", tool_input={"command": "python tests/test_cart.py"})
        return "deny" in json.dumps(agent.reply)

    ui.press(ui.get(f"lessons/{scene.fix}"), "Guard")
    assert is_declined()
    ui.press(ui.get(f"lessons/{scene.fix}"), "Unguard")
    assert not is_declined()


def test_merging_adds_the_counts_and_leads_the_old_id_to_the_kept_lesson(machine, ui, scene):
    preview = ui.follow(ui.get(f"lessons/{scene.held}/merge", q="release"), "Merge into this…")
    assert "count of 2" in ui.press(preview, "Merge for good")
    kept = stored(machine, scene.held)
    assert (kept.id, kept.text, kept.state) == (scene.stale, "Deploy from the release branch", "active")


def test_merging_a_shared_lesson_into_a_personal_one_does_not_share_it(machine, ui, scene):
    with machine.context() as ctx:
        shared = Entry("edited", content={"audience": "team"})
        other = ledger.record(
            ctx, Identity("preference", "short"), Entry("observed", content={"text": "Be brief"}), shared
        )
    ui.post(f"lessons/{other.id}/merge-into", target=scene.personal)
    assert stored(machine, scene.personal).audience == "me"


def test_lessons_that_differ_in_kind_or_contradict_are_not_merged(ui, scene):
    assert "its own kind" in ui.post(f"lessons/{scene.stale}/merge-into", 409, target=scene.fix)
    assert "contradict" in ui.post("lessons/pref:pm=npm/merge-into", 409, target="pref:pm=pnpm")
    assert "one lesson already" in ui.post(f"lessons/{scene.stale}/merge-into", 400, target=scene.stale)


def test_one_press_settles_each_item_and_returns_to_its_queue(machine, ui, scene):
    for queue, label in (
        ("held", "Approve"),
        ("clashing", "This is right"),
        ("stale", "Still true"),
        ("insights", "Dismiss"),
    ):
        assert "Nothing waits for you" in ui.press(ui.get("review", queue=queue), label), queue
    assert "Nothing waits for you" in ui.press(ui.follow(ui.get("review"), "Merge…"), "Merge for good")
    assert "Nothing waits for you" in ui.read("review")
    assert stored(machine, scene.held).state == "active"
    assert stored(machine, "fix:stale-lockfiles").confidence == 2


def test_lookalikes_that_were_kept_apart_stay_apart(machine, ui):
    assert "Nothing waits for you" in ui.press(ui.get("review", queue="duplicated"), "Keep apart")
    with machine.connect() as agent:
        agent.call("observe", pattern="fix:flaky-clock")
        assert "kept them apart" not in agent.text("mem_get_insights")
    assert "Nothing waits for you" in ui.read("review", queue="duplicated")
    assert stored(machine, "fix:stale-lockfiles").id != stored(machine, "fix:stale-lockfile").id


def test_a_rule_file_is_written_only_after_its_preview(machine, scene):
    file = scene.folder / "CLAUDE.md"
    file.write_text("# Mine\n")
    with web.reader(machine) as outside_the_project:
        preview = outside_the_project.get("review/rules", project="shop")
        assert "+- Work in this order: lint, then test" in web.words(preview)
        assert file.read_text() == "# Mine\n"
        assert "It is up to date" in outside_the_project.press(preview, "Write this change")
    assert file.read_text().startswith("# Mine\n") and "lint, then test" in file.read_text()


def test_a_file_that_changed_since_its_preview_is_left_alone(ui, scene):
    preview = ui.get("review/rules")
    (scene.folder / "CLAUDE.md").write_text("# Written meanwhile\n")
    assert "Nothing was written" in ui.press(preview, "Write this change", 409)
    assert (scene.folder / "CLAUDE.md").read_text() == "# Written meanwhile\n"


def test_an_answer_resumes_the_loop(ui, tools):
    page = ui.post("work/loop/answer", session_id="upload/v2", user_input="Use the staging bucket")
    assert "in progress" in page and "waiting for you" not in page
    assert "Use the staging bucket" in tools.text("read_loop", session_id="upload/v2")
    assert "not blocked" in ui.post("work/loop/answer", 409, session_id="upload/v2", user_input="Again")


def test_a_page_compares_only_some_new_habits_and_the_chore_the_rest(machine):
    with machine.context() as ctx, ctx.db.write():
        for n in range(2 * duplicate_cache.AT_A_TIME):
            for key in (f"fix:port-{n}-clash", f"fix:port-{n}-clashes"):
                instinct_habits.observe(ctx, key)
    with web.reader(machine) as ui:
        assert f"{3 * duplicate_cache.AT_A_TIME} new habits still to be searched" in ui.read("review")
        with machine.context() as ctx:
            duplicate_cache.compare_all(ctx)
        page = ui.read("review")
    assert f"Duplicated {2 * duplicate_cache.AT_A_TIME} " in page and "still to be searched" not in page


def test_duplicates_follow_new_counts_and_a_retired_target(machine, ui, scene):
    def observe(key):
        with machine.context(scene.folder) as ctx:
            instinct_habits.observe(ctx, key)

    ui.read("review")
    observe("fix:stale-lockfiles")
    assert "fix:stale-lockfile looks like fix:stale-lockfiles" in ui.read("review")
    observe("fix:stale-lock-file")
    assert "Duplicated 2 " in ui.read("review")
    ui.post("lessons/fix:stale-lockfile/settle", decision="retire")
    page = ui.read("review")
    assert "Duplicated 1 " in page and "fix:stale-lock-file looks like fix:stale-lockfiles" in page


def test_a_lesson_that_misleads_is_reviewed_before_one_that_is_only_idle(machine, ui, scene):
    with machine.context() as ctx:
        ledger.append(ctx, lessons.named(ctx, scene.personal), Entry("rated", value=5))
    page = ui.read("review", queue="stale")
    assert page.index("Keep commit subjects short") < page.index("Deploy from the release branch")
