import json

import pytest
from support.hooks import Claude, learn, send

from hardwon.model.events import trace_id
from hardwon.model.lessons import Entry, Identity
from hardwon.model.records import Trace
from hardwon.store import forgetting, ledger, lessons, projects, traces
from hardwon.store.expiry import expire
from hardwon.store.search.query import search


def stored_bytes(machine):
    return b"".join(path.read_bytes() for path in machine.data.rglob("*") if path.is_file())


def test_a_conversation_is_a_trace_of_its_project_and_branch(machine, shop):
    (shop / "src").mkdir()
    claude = Claude(machine, shop / "src")
    claude.prompt("<ide_selection>x = 1</ide_selection> Mend the cart")
    claude.tool("Edit", {"file_path": "cart.py"})
    with machine.context() as ctx:
        trace = traces.get(ctx, trace_id(claude.id))
        assert projects.labels(ctx)[trace.project] == "shop"
    assert (trace.description, trace.branch, trace.client, trace.outcome) == (
        "Mend the cart",
        "main",
        "claude-code",
        "",
    )
    assert claude.steps[-1].path == "src/cart.py"


def test_the_contents_of_files_are_not_kept(machine, claude, shop):
    path = str(shop / "notes.txt")
    claude.tool("Write", {"file_path": path, "content": "zebra"}, {"content": "zebra"})
    claude.tool("Read", {"file_path": path}, {"file": {"content": "zebra"}})
    claude.tool("Edit", {"file_path": path, "old_string": "zebra"}, error="String not found.\nString: zebra")
    claude.tool("Grep", {"pattern": "z"}, "notes.txt:1:zebra")
    claude.run("cat notes.txt | head -5", "zebra")
    claude.run("cat > notes.txt <<'EOF'\nzebra\nEOF\nmake")
    assert [step.path for step in claude.steps] == ["notes.txt"] * 3 + ["", "notes.txt", ""]
    assert claude.steps[-1].action.endswith("EOF\nmake")
    assert b"zebra" not in stored_bytes(machine)


def test_output_is_clipped_at_both_ends_and_redacted(machine, claude):
    token = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    claude.run(f"GITHUB_TOKEN={token} make", f"first {token}\n" + "noise\n" * 100_000 + "last", exit_code=2)
    [step] = claude.steps
    assert step.output.startswith("first") and step.output.endswith("last") and len(step.output) <= 4000
    assert token.encode() not in stored_bytes(machine)


def test_a_patch_gives_a_step_for_each_file(machine, shop):
    patch = "*** Begin Patch\n*** Add File: a.py\n+x\n*** Update File: lib/b.py\n@@\n*** End Patch"
    claude = Claude(machine, shop)
    payload = claude.payload("PostToolUse", tool_name="apply_patch", tool_input={"command": patch}, tool_use_id="1")
    send(machine, "codex", payload)
    send(machine, "codex", payload)
    assert [step.path for step in claude.steps] == ["a.py", "lib/b.py"]


def test_an_edit_that_adds_a_suppression_says_so(claude):
    claude.tool("Edit", {"file_path": "a.py", "old_string": "x", "new_string": "x  # noqa"})
    claude.tool("Edit", {"file_path": "a.py", "old_string": "x  # noqa", "new_string": "y  # noqa"})
    assert [step.action for step in claude.steps] == ["Edit a.py (suppresses a lint rule)", "Edit a.py"]


def test_a_failure_behind_a_pipe_is_a_failure(claude):
    claude.run("pytest -q | tail -1", "2 failed, 1 passed in 0.1s")
    assert claude.steps[0].outcome == "failed"


@pytest.mark.parametrize(
    "fields",
    [
        {"error": "Exit code 130", "is_interrupt": True},
        {"error": "<tool_use_error>Sibling tool call errored</tool_use_error>"},
        {"response": {"stdout": "", "backgroundTaskId": "b1"}},
    ],
)
def test_a_call_that_did_not_run_to_its_end_has_no_outcome(claude, fields):
    claude.tool("Bash", {"command": "make"}, **fields)
    assert claude.steps[0].outcome == "unknown"


def test_steps_name_their_subagent(claude):
    claude.run("make", agent_id="a1")
    claude.run("make")
    assert [step.agent for step in claude.steps] == ["a1", ""]


def test_a_rejection_is_read_from_the_transcript_once(claude):
    claude.write("assistant", "word " * 100_000)
    claude.write_rejection("npm install", "use pnpm")
    claude.stop()
    claude.write_rejection("rm -r build")
    claude.prompt("Leave that folder")
    rejected = [(step.action, step.output) for step in claude.steps if step.outcome == "rejected"]
    assert rejected == [("npm install", "use pnpm"), ("rm -r build", "")]
    assert claude.steps[-1].kind == "prompt"


def test_a_call_to_our_own_server_is_no_step_and_ties_its_task_to_the_conversation(machine, claude):
    with machine.context() as ctx:
        traces.save(ctx, Trace("abcdefghijkl", "task", "", "Mend the cart", 1))
    claude.tool("mcp__hardwon__mem_start_task", {"description": "Mend the cart"}, json.dumps({"tid": "abcdefghijkl"}))
    assert claude.steps == []
    with machine.context() as ctx:
        assert traces.get(ctx, "abcdefghijkl").conversation == claude.id


def test_a_fix_that_the_agent_also_reports_by_tool_is_one_piece_of_evidence(machine, shop, claude):
    attempts = [("pytest a.py", "bash: pytest: command not found", 127), ("python -m pytest a.py", "1 passed", 0)]
    with machine.connect(shop) as tools:
        started = tools.text("mem_start_task", d="Run the tests")
        claude.tool("mcp__hardwon__mem_start_task", {}, started)
        for command, output, exit_code in attempts:
            claude.run(command, output, exit_code)
            report = {"action": command, "tool": "Bash", "result": output, "ok": not exit_code}
            tools.call("mem_record_step", tid=json.loads(started)["tid"], **report)
    with machine.context() as ctx:
        [fix] = lessons.select(ctx, None, kinds=["fix"])
        assert len(ledger.entries(ctx, fix.id, ["verified"])) == 2
    assert fix.confidence == 1


def test_one_variable_switches_capture_off(machine, claude):
    send(machine, "claude-code", claude.payload("UserPromptSubmit", prompt="zebra"), env={"HARDWON_CAPTURE": "off"})
    assert b"zebra" not in stored_bytes(machine)


@pytest.mark.parametrize("entry", ["shop", "~/shop"])
def test_capture_is_switched_off_for_a_project_and_its_worktrees(machine, shop, entry):
    machine.configure(f'capture_off = ["{entry}"]')
    machine.git(shop, "worktree", "add", "-q", machine.home / "spare")
    conversations = [Claude(machine, folder) for folder in (shop, machine.home / "spare", machine.repo("shopping"))]
    for claude in conversations:
        claude.run("make")
    assert [len(claude.steps) for claude in conversations] == [0, 0, 1]


def test_steps_expire_unless_evidence_cites_them(machine, shop, claude, clock):
    machine.configure("retention_days = 30")
    claude.run("make zebra")
    claude.run("make cited")
    uncited = Claude(machine, shop)
    uncited.prompt("Mend the zebra")
    with machine.context() as ctx:
        cited = claude.steps[1]
        ledger.record(ctx, Identity("habit", "pref:make"), Entry("observed", trace=cited.trace, step=cited.id))
        clock.advance(days=29)
        assert expire(ctx) == 0
    clock.advance(days=2)
    claude.run("make fresh")
    claude.send("SessionEnd")
    with machine.context() as ctx:
        expire(ctx)
        assert [step.action for step in claude.steps] == ["make cited", "make fresh"]
        assert traces.get(ctx, trace_id(uncited.id)) is None
        assert search(ctx, "zebra", None) == []


def test_a_forgotten_conversation_is_not_learned_again(machine, claude):
    claude.run("make", tool_use_id="1")
    claude.write_call("make", "made", call="1", timestamp="2026-01-01T00:00:00Z")
    with machine.context() as ctx:
        forgetting.forget(ctx, traces.get(ctx, trace_id(claude.id)))
    assert learn(machine, claude.transcript)["steps"] == 0


@pytest.mark.parametrize(
    ("command", "path"),
    [
        ("cd src && cat 'a b.py' 2>/dev/null", "src/a b.py"),
        ("head -50 a.py && echo --- && tail -5 b.py", "a.py"),
        ("nl -ba a.py | sed -n '1,5p;9,12p'; cat b.py", "a.py"),
        ("cat a.py && make", ""),
        ("make | tail -5", ""),
    ],
)
def test_a_line_that_only_shows_files_keeps_a_path_in_place_of_its_output(claude, command, path):
    claude.run(command, "the text")
    assert [(step.path, step.output) for step in claude.steps] == [(path, "" if path else "the text")]
