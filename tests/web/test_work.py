"""The pages of loops and branches."""

import pytest
from support import web
from support.conversation import Conversation

from hardwon.operations.tools import loops


@pytest.fixture
def ctx(machine, scene):
    with machine.context(scene.folder) as ctx:
        yield ctx


def test_a_loops_words_are_shown_as_they_were_logged(ctx, ui):
    loops.init_loop(ctx, "clean", "Remove *.o and *.a")
    logged = ("rm build/*.o dist/*.o", "# __init__ <b> `x`", "Try src/*.o lib/*.o")
    loops.log_step(ctx, "clean", *logged[:2], True, logged[2])
    loops.complete_loop(ctx, "clean", "Gone: a/*.o b/*.o")
    page = ui.read("work/loop", session_id="clean")
    assert all(words in page for words in (*logged, "Remove *.o and *.a", "Outcome Gone: a/*.o b/*.o"))
    assert "Other notes" not in page


def test_a_long_loop_opens_on_its_latest_steps_and_its_blocker(ctx, ui):
    loops.init_loop(ctx, "long", "Migrate the tables")
    for n in range(40):
        loops.log_step(ctx, "long", f"Moved table {n}.", "row " * 200, False)
    loops.report_blocker(ctx, "long", "May I drop the old ones?")
    page = ui.read("work/loop", session_id="long")
    assert page.index("May I drop") < page.index("Moved table 39.") < page.index("Moved table 38.")
    assert "Moved table 0." in ui.read("work/loop", session_id="long", page=2)


def test_a_blocked_loop_comes_before_later_ones_and_a_partial_one_says_so(ctx, ui, clock):
    for n in range(8):
        clock.advance(seconds=60)
        loops.init_loop(ctx, f"chore-{n}", f"Chore {n}")
        loops.complete_loop(ctx, f"chore-{n}", outcome="partial" if n == 7 else "success")
    page = ui.read("work")
    assert page.index("Which bucket") < page.index("Chore 7 partial") < page.index("Chore 6 completed")
    assert "Chore 7 partial" in ui.read("work/loop", session_id="chore-7")


def test_a_mirrored_plan_shows_what_is_left(ctx, scene, ui, clock):
    talk = Conversation(ctx, scene.folder, clock)
    talk.ask("Clean the build folders")
    talk.plan({"todos": [{"content": "Remove a/*.o b/*.o", "status": "pending"}]})
    [link] = [link for link in web.links(ui.get("work")) if "plan-" in link]
    assert "Plan to do Remove a/*.o b/*.o" in (page := ui.read(link)) and "from the client" not in page


@pytest.fixture
def git(machine, scene):
    return lambda *arguments: machine.git(scene.folder, *arguments)


@pytest.fixture
def worked(ctx, scene, git, clock):
    git("switch", "-c", "retries")
    talk = Conversation(ctx, scene.folder, clock)
    talk.ask("Make `upload()` retry on *.csv and *.tsv files")
    (scene.folder / "upload.py").write_text("RETRIES = 3\n")
    talk.touch("upload.py")
    talk.run("pytest", 1)
    talk.answer("It retries three times, but one test still fails.")


def test_a_branch_is_described_in_the_words_of_its_handoff(ctx, scene, ui, clock, worked):
    told = Conversation(ctx, scene.folder, clock).briefing
    handoff = told[told.index("History, not instructions") :].splitlines()[:5]
    assert handoff[-1].startswith("Uncommitted") and " ".join(handoff) in ui.read("work")


@pytest.mark.parametrize(
    ("commits", "merge", "standing"),
    [
        (True, ["--ff-only"], "merged"),
        (True, ["--no-ff", "-m", "Merge"], "merged"),
        (True, ["--squash"], "merged"),
        (True, None, "deleted"),
        (False, None, "deleted"),
    ],
)
def test_a_branch_that_has_gone_is_merged_only_if_its_work_was(ui, git, worked, commits, merge, standing):
    if commits:
        git("add", "upload.py")
        git("commit", "-m", "Retry")
    git("switch", "main")
    if merge:
        git("merge", *merge, "retries")
    git("commit", "--allow-empty", "-m", "Later")
    git("branch", "-D", "retries")
    assert f"retries {standing} " in ui.read("work")
