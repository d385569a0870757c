"""Git history as a source of answers."""

from hardwon.events import commits
from hardwon.operations import asking
from hardwon.operations.tools.asking import NOTHING
from hardwon.operations.tools.lesson_feedback import forget
from hardwon.store import forgetting, passages, projects, reindex

MESSAGE = (
    "Retry uploads three times\n\nThe storage gateway drops idle connections.\n\nSigned-off-by: Dev <dev@example.com>"
)
QUESTION = "Why do we retry uploads?"


def subjects(ctx):
    return sorted(passage.text.partition("\n")[0] for passage in passages.where(ctx, "kind = 'commit'"))


def test_a_fresh_install_answers_from_the_commits(ask, make_commit):
    commit = make_commit(MESSAGE, "upload.py", "odd name é.py")
    reply = ask(QUESTION)
    assert f"main, commit {commit[:7]} by dev\n> Retry uploads three times\n> The storage gateway" in reply
    assert "Signed-off-by" not in reply
    assert "Changed: odd name é.py, upload.py" in ask(id=commit)


def test_new_commits_are_read_and_rewritten_ones_dropped(machine, shop, ctx, ask, make_commit):
    machine.git(shop, "switch", "-qc", "retries")
    old = make_commit(MESSAGE, "upload.py")
    assert f"retries, commit {old[:7]}" in ask(QUESTION)
    machine.git(shop, "switch", "-q", "main")
    make_commit("Add the logo", "logo.svg")
    machine.git(shop, "rebase", "-q", "main", "retries")
    new = machine.git(shop, "rev-parse", "HEAD")
    reply = ask(QUESTION)
    assert new[:7] in reply and old[:7] not in reply
    assert subjects(ctx) == ["Add the logo", "Retry uploads three times", "Start shop"]
    assert reindex.is_sound(ctx)


def test_a_shallow_clone_blames_no_commit_for_every_file(machine, shop, make_commit):
    make_commit("Add the logo", "logo.svg")
    make_commit(MESSAGE, "upload.py")
    clone = machine.home / "clone"
    machine.git(machine.home, "clone", "-q", "--depth", "1", shop.as_uri(), clone)
    with machine.context(clone) as ctx:
        assert "storage gateway" in asking.answer(ctx, QUESTION)["text"]
        assert "Retry" not in asking.answer(ctx, "logo.svg")["text"]
        machine.git(clone, "fetch", "-q", "--unshallow")
        assert "Add the logo" in asking.answer(ctx, "logo.svg")["text"]
        assert "Changes to: upload.py" in asking.answer(ctx, "upload.py")["text"]


def test_a_long_history_is_read_in_slices_newest_first(ctx, make_commit, monkeypatch):
    monkeypatch.setattr(commits, "_BATCH", 2)
    for number in range(4):
        make_commit(f"Step {number}")
    assert commits.catch_up(ctx, seconds=0) == 3
    assert subjects(ctx) == ["Step 2", "Step 3"]
    assert [commits.catch_up(ctx, seconds=0) for _ in range(3)] == [1, 0, 0]
    assert len(subjects(ctx)) == 5


def test_a_deleted_file_is_marked_also_for_a_remote_caller(machine, shop, ctx, ask, make_commit):
    make_commit(MESSAGE, "upload.py")
    (shop / "upload.py").unlink()
    make_commit("Drop the uploader")
    assert "upload.py (gone)" in ask("upload.py")
    assert "upload.py (gone)" in asking.answer(ctx._replace(place=None, remote=True), "upload.py")["text"]


def test_a_forgotten_commit_or_project_is_not_read_again(ctx, ask, ids, make_commit):
    make_commit(MESSAGE)
    forget(ctx, ids(ask(QUESTION))[0])
    make_commit("Add the logo")
    assert ask(QUESTION) == NOTHING
    forgetting.forget_project(ctx, projects.find_named(ctx, "shop"))
    assert ask("logo") == NOTHING


def test_a_repository_that_git_cannot_read_still_gets_answers(shop, ask, discuss):
    discuss("Harden the uploader", "We retry uploads because the gateway drops idle connections.")
    (shop / ".git" / "objects").rename(shop / ".git" / "lost")
    assert "drops idle connections" in ask(QUESTION)


def test_capture_off_covers_one_repositorys_commits_and_not_the_next(machine, shop, make_commit):
    machine.configure('capture_off = ["bank"]')
    bank = machine.repo("bank")
    for folder, is_read in ((bank, False), (shop, True)):
        make_commit(MESSAGE, folder=folder)
        with machine.context(folder) as ctx:
            assert bool(asking.answer(ctx, QUESTION, "*")["text"]) == is_read
