"""Which words of a conversation are kept, how they get there, and how they go."""

import pytest
from support.hooks import learn

from hardwon.knowledge import keeping
from hardwon.model.events import trace_id
from hardwon.operations.tools.asking import NOTHING
from hardwon.operations.tools.lesson_feedback import forget
from hardwon.store import expiry, forgetting, passages, projects, reindex

NOTE = "The invoice export is slow because every row opens its own connection."
PLAN = "Move thumbnail resizing to a worker queue, so that uploads return at once."
REPORT = "Coupons are validated in coupons.py, against the campaign table."
ANSWER = "Refunds are batched nightly, because the bank charges for each request."
QUESTIONS = {
    NOTE: "Why is the invoice export slow?",
    PLAN: "Why does thumbnail resizing use a queue?",
    REPORT: "Where are coupons validated?",
    ANSWER: "Why are refunds batched?",
}
WRITTEN = {"timestamp": "2026-03-02T09:15:00Z"}


def call(claude, name, arguments, result, said=""):
    use = {"type": "tool_use", "id": f"call-{name}", "name": name, "input": arguments}
    claude.write("assistant", [*[{"type": "text", "text": said}] * bool(said), use], **WRITTEN)
    claude.write("user", [{"type": "tool_result", "tool_use_id": use["id"], "content": result}], **WRITTEN)


@pytest.fixture
def transcript(claude):
    claude.write("user", "Look into the quarterly backlog", **WRITTEN)
    call(claude, "Bash", {"command": "make profile"}, "ok", said=NOTE)
    call(claude, "ExitPlanMode", {"plan": PLAN}, "Approved")
    call(claude, "Agent", {"description": "Explore coupons"}, f"{REPORT}\nagentId: a1 (for resuming)\n<usage>9</usage>")
    claude.write("assistant", ANSWER, **WRITTEN)
    return claude.transcript


def kept(ctx):
    return sorted((passage.kind, passage.text) for passage in passages.where(ctx, "kind <> 'commit'"))


def answered(ask):
    return {text for text, question in QUESTIONS.items() if text in ask(question)}


def as_the_release_left_it(ctx):
    with ctx.db.write():
        passages.delete(ctx, "1 = 1")
        ctx.db.execute("UPDATE bookmarks SET version = substr(version, 3)")
        ctx.db.execute("INSERT INTO passage_backlog SELECT id FROM traces")


def test_learn_keeps_what_was_said_between_calls_plans_and_reports(machine, ctx, transcript, ask):
    learn(machine, transcript)
    assert answered(ask) == set(QUESTIONS)
    assert ("report", REPORT) in kept(ctx)
    assert reindex.is_sound(ctx)


def test_hooks_keep_the_same_and_learn_then_adds_nothing(machine, ctx, claude, transcript):
    claude.prompt("Look into the quarterly backlog")
    claude.run("make profile", "ok", tool_use_id="call-Bash")
    claude.tool("ExitPlanMode", {"plan": PLAN}, tool_use_id="call-ExitPlanMode")
    report = {"status": "completed", "content": [{"type": "text", "text": REPORT}]}
    claude.tool("Agent", {"description": "Explore coupons"}, report, tool_use_id="call-Agent")
    claude.stop(ANSWER)
    live = kept(ctx)
    assert {text for _, text in live} >= set(QUESTIONS)
    learn(machine, transcript)
    assert kept(ctx) == live


def test_a_background_subagents_report_is_kept_once(ctx, claude):
    claude.tool("Agent", {"description": "Explore coupons"}, {"isAsync": True, "status": "async_launched"})
    claude.send("SubagentStop", agent_id="a1", last_assistant_message=REPORT)
    notice = f'<summary>Agent "Explore coupons" finished</summary><result>{REPORT}</result>'
    claude.prompt(f"<task-notification>{notice}</task-notification>")
    [report] = passages.where(ctx, "1 = 1")
    assert (report.kind, report.text, report.heading) == ("report", REPORT, "Explore coupons")


def test_learn_adds_them_to_a_conversation_that_it_has_read_and_no_step_twice(machine, ctx, claude, transcript, ask):
    learn(machine, transcript)
    fresh, steps = kept(ctx), claude.steps
    as_the_release_left_it(ctx)
    assert learn(machine, transcript)["steps"] == 0
    assert (kept(ctx), claude.steps) == (fresh, steps)


def test_reading_again_brings_back_nothing_that_was_forgotten(machine, ctx, claude, transcript, ask):
    learn(machine, transcript)
    as_the_release_left_it(ctx)
    for step in claude.steps[-2:]:
        forget(ctx, step.id)
    learn(machine, transcript)
    assert answered(ask) == {NOTE, PLAN}


def test_stored_steps_answer_though_their_transcript_has_gone(machine, ctx, transcript, ask, clock):
    learn(machine, transcript)
    as_the_release_left_it(ctx)
    clock.advance(days=100)
    expiry.expire(ctx)
    keeping.catch_up(ctx)
    assert answered(ask) == {ANSWER}


@pytest.mark.parametrize(("setting", "left"), [("", set(QUESTIONS)), ("retention_days = 90", set())])
def test_conclusions_outlive_the_steps_unless_retention_is_set(machine, claude, transcript, clock, ask, setting, left):
    machine.configure(setting)
    learn(machine, transcript)
    clock.advance(days=100)
    with machine.context() as ctx:
        expiry.expire(ctx, seconds=60)
        assert {text for _, text in kept(ctx)} == left
        assert reindex.is_sound(ctx)
    assert claude.steps == []
    assert answered(ask) == left


@pytest.mark.parametrize("what", ["trace", "project", "steps", "passages"])
def test_forget_erases_them(machine, ctx, claude, transcript, ask, ids, what):
    learn(machine, transcript)
    if what == "project":
        forgetting.forget_project(ctx, projects.find_named(ctx, "shop"))
    doomed = {
        "trace": lambda: [trace_id(claude.id)],
        "steps": lambda: [step.id for step in claude.steps],
        "passages": lambda: [ids(ask(question))[0] for question in QUESTIONS.values()],
    }
    for record in doomed.get(what, list)():
        forget(ctx, record)
    claude.write("assistant", "", **WRITTEN)
    learn(machine, transcript)
    assert [ask(question) for question in QUESTIONS.values()] == [NOTHING] * 4
    assert reindex.is_sound(ctx)
    assert not ctx.db.one("SELECT 1 FROM search_documents WHERE title || body LIKE '%coupon%' AND kind LIKE 'passage%'")


def test_secrets_are_redacted(machine, ctx, claude):
    secret = "ghp_" + "aB3dE6" * 6
    call(claude, "Bash", {"command": "make", "description": f"Build with {secret}"}, "ok", said=f"It takes {secret}.")
    call(claude, "ExitPlanMode", {"plan": f"Use {secret}"}, "Approved")
    call(claude, "Agent", {"description": f"Find {secret}"}, f"{'Long. ' * 97}{secret}{' Longer.' * 90}")
    learn(machine, claude.transcript)
    stored = passages.where(ctx, "1 = 1")
    assert {passage.kind for passage in stored} == {"note", "command", "plan", "report"}
    assert "aB3dE6" not in str(stored)


def test_nothing_is_kept_where_capture_is_off(machine, claude, transcript, make_commit):
    machine.configure('capture_off = ["shop"]')
    make_commit("Batch the refunds")
    claude.stop(ANSWER)
    learn(machine, transcript)
    machine.run("ask", "Why are refunds batched?", cwd=claude.folder, status=1)
    with machine.context() as ctx:
        assert passages.where(ctx, "1 = 1") == []


def test_an_archive_carries_them(machine, transcript, person, shop):
    learn(machine, transcript)
    other, archive = person("other"), machine.home / "all.jsonl"
    machine.run("export", archive)
    other.run("import", archive)
    assert REPORT in other.run("ask", QUESTIONS[REPORT], "--project", "shop").stdout
