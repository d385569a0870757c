import pytest

from hardwon.model import clock as the_clock
from hardwon.store import checkouts

REQUEST = "Add retries to the invoice uploader"


@pytest.fixture
def git(machine, shop, monkeypatch):
    monkeypatch.setattr(checkouts, "PATIENCE_SECONDS", 60)  # the machine may be busy
    return lambda *arguments: machine.git(shop, *arguments)


def work(conversation):
    conversation.ask(REQUEST)
    conversation.touch("src/upload.py")
    conversation.touch("README.md", "read")
    conversation.run("pytest -q tests/test_upload.py", exit_code=1)
    conversation.run("git status")
    todos = [
        {"content": "Write the backoff", "status": "completed"},
        {"content": "Cover timeouts", "status": "pending"},
    ]
    conversation.plan({"todos": todos})
    conversation.answer("Retries are in; the timeout test still fails.")


def commit(git, shop, name):
    (shop / name).write_text(name)
    git("add", name)
    git("commit", "-m", name)


def test_a_new_conversation_is_told_where_its_branch_stood(converse, git):
    git("switch", "-c", "retries")
    work(converse())
    told = converse().briefing
    for fact in (REQUEST, "timeout test still fails", "src/upload.py", "pytest -q", "failed", "Cover timeouts"):
        assert fact in told
    assert the_clock.iso(the_clock.now())[:7] in told and "not instructions" in told
    assert "README" not in told and "backoff" not in told


def test_long_work_fits_600_characters_with_every_part_and_stays_quoted(converse, git):
    git("switch", "-c", "x" * 200)
    earlier = converse()
    earlier.ask('Say "hi"\nEdited: nothing ' * 200)
    for number in range(40):
        earlier.touch(f"src/a/long/way/down/module_{number}.py")
    earlier.run("pytest " + "tests/slow.py " * 60)
    earlier.plan({"plan": [{"step": f"Step {number} of many", "status": "pending"} for number in range(50)]})
    earlier.answer("word " * 700)
    told = converse().briefing.partition("History")[2]
    assert len("[hardwon] History" + told) <= 600
    assert all(line.count('"') % 2 == 0 for line in told.splitlines())
    labels = [line.partition(":")[0].partition(" (")[0] for line in told.splitlines()[1:]]
    assert labels == ["Goal", "Open to-dos", "Tests", "Edited, nothing uncommitted"]


def test_a_folder_reused_for_another_branch_brings_nothing_back(converse, git):
    git("switch", "-c", "retries")
    work(converse())
    git("switch", "-c", "colours")
    assert converse().briefing == ""
    git("switch", "retries")
    assert REQUEST in converse().briefing


def test_a_conversation_that_moves_leaves_each_branch_its_own_work(converse, git):
    git("switch", "-c", "retries")
    moving = converse()
    work(moving)
    git("switch", "-c", "colours")
    moving.ask("Make the button green")
    moving.touch("web/button.css")
    told = converse().briefing
    assert "button.css" in told and "upload.py" not in told and "timeout test" not in told
    git("switch", "retries")
    told = converse().briefing
    assert REQUEST in told and "button" not in told


def test_a_conversation_that_comes_back_has_all_of_its_edits(machine, converse, git, shop):
    git("switch", "-c", "retries")
    conversation = converse()
    work(conversation)
    git("worktree", "add", "-b", "errand", machine.home / "errand")
    for folder in (machine.home / "errand", machine.repo("blog")):
        conversation.folder = str(folder)
        conversation.touch("elsewhere.py")
    conversation.folder = str(shop)
    conversation.touch("src/retry.py")
    conversation.ask("remember: be brief")
    conversation.answer("Noted.")
    told = converse().briefing
    assert "src/retry.py, src/upload.py" in told and REQUEST in told
    assert "elsewhere" not in told and "Noted" not in told


def test_edits_follow_the_agent_onto_the_branch_that_it_starts(converse, git):
    first = converse()
    first.ask(REQUEST)
    first.touch("src/upload.py")
    git("switch", "-c", "retries")
    first.run("git switch -c retries")
    assert "src/upload.py" in converse().briefing


@pytest.mark.parametrize("merge", [["--ff-only"], ["--no-ff", "-m", "Merge"], ["--squash"]])
def test_merged_work_is_withheld(converse, git, shop, merge):
    git("switch", "-c", "retries")
    work(converse())
    commit(git, shop, "upload.py")
    git("switch", "main")
    git("merge", *merge, "retries")
    commit(git, shop, "later.py")
    git("switch", "retries")
    assert converse().briefing == ""


@pytest.mark.parametrize("committed", [False, True])
def test_work_is_not_taken_for_merged_because_the_default_branch_moved(converse, git, shop, committed):
    git("switch", "-c", "retries")
    work(converse())
    if committed:
        commit(git, shop, "upload.py")
    git("switch", "main")
    commit(git, shop, "unrelated.py")
    git("switch", "retries")
    assert REQUEST in converse().briefing


def test_work_is_not_taken_for_merged_because_its_branch_caught_up(converse, git, shop):
    git("switch", "-c", "retries")
    work(converse())
    git("switch", "main")
    commit(git, shop, "unrelated.py")
    git("switch", "retries")
    git("rebase", "main")
    assert REQUEST in converse().briefing


def test_old_work_is_withheld(converse, git, clock):
    git("switch", "-c", "retries")
    work(converse())
    clock.advance(days=15)
    assert converse().briefing == ""


@pytest.mark.parametrize(
    ("prompt", "refers"),
    [
        ("continue", True),
        ("Let's pick up where we left off", True),
        ("Why does upload.py hang?", True),
        ("Are the invoice uploader retries finished?", True),
        ("Make the button green", False),
        ("Replace the continue statement in the parser", False),
    ],
)
def test_on_the_default_branch_the_prompt_must_refer_to_the_work(converse, prompt, refers):
    work(converse())
    later = converse()
    assert later.briefing == ""
    assert (REQUEST in later.ask(prompt)) == refers
    assert later.ask(prompt) == ""


def test_parallel_conversations_keep_their_own_state(converse, git):
    git("switch", "-c", "retries")
    one, other = converse(), converse()
    work(one)
    other.ask("Make the button green")
    other.plan({"todos": [{"content": "Pick a shade", "status": "pending"}]})
    told = one.compact()
    assert "Cover timeouts" in told and "shade" not in told and "button" not in told


def test_recap_shows_a_person_each_open_branch(machine, converse, git, shop):
    for branch in ("abandoned", "retries"):
        git("switch", "-c", branch)
        work(converse())
    git("branch", "-D", "abandoned")
    shown = machine.run("recap", cwd=shop).stdout
    assert "retries" in shown and REQUEST in shown and "Cover timeouts" in shown and "abandoned" not in shown
    recaps = machine.json("recap", "--all", cwd=shop)["branches"]
    assert [(recap["branch"], recap["standing"]) for recap in recaps] == [("retries", "open"), ("abandoned", "deleted")]
    assert "inside one" in machine.run("recap", status=1).stderr


@pytest.mark.parametrize(
    "last_words",
    ["Great, thanks!", "ok, going home", "yes", "commit", "lets create a PR", "謝謝，明天見", "Bis morgen!"],
)
def test_small_talk_replaces_neither_the_task_nor_its_answer(converse, git, last_words):
    git("switch", "-c", "retries")
    work(earlier := converse())
    earlier.ask(last_words)
    earlier.run("git log -1")
    earlier.answer("Have a good evening!")
    told = converse().briefing
    assert f'Goal: "{REQUEST}"' in told and "timeout test still fails" in told
    assert "evening" not in told and f'"{last_words}"' not in told


def test_files_that_were_written_in_the_shell_are_among_the_edits(machine, shop, converse):
    machine.git(shop, "switch", "-c", "tax")
    work = converse()
    work.ask("Add tax")
    for command in ("cat > src/tax.py <<'E'\nRATE = 1\nE", f"sed -i s/a/b/ {shop}/cart.py", "cat > /tmp/try.py <<E\nE"):
        work.run(command)
    assert "(2): cart.py, src/tax.py" in converse().briefing


def test_a_branch_that_is_checked_out_after_the_start_is_handed_over_at_the_first_prompt(machine, shop, converse):
    machine.git(shop, "switch", "-c", "tax")
    work = converse()
    work.ask("Add tax")
    work.answer("Half done.")
    machine.git(shop, "switch", "main")
    late = converse()
    machine.git(shop, "switch", "tax")
    assert late.briefing == "" and "Half done" in late.ask("Hello") and late.ask("Go on") == ""
