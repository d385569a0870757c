import json

from support.hooks import Claude, send

from hardwon.model.lessons import Entry, Identity
from hardwon.store import ledger, projects


def teach(machine, folder, key, text="", count=10, kind="habit"):
    with machine.context(folder) as ctx:
        project = projects.for_write(ctx)
        identity = Identity(kind, key, "" if kind == "habit" else project)
        return ledger.record(ctx, identity, *[Entry("observed", project, content={"text": text or key})] * count)


def teach_pattern(machine, folder, text):
    return teach(machine, folder, text, count=1, kind="pattern")


def test_with_nothing_to_say_nothing_is_said(machine, shop, claude):
    teach(machine, shop, "pref:unproven", "Seen only once", count=1)
    teach(machine, machine.repo("other"), "pref:elsewhere", "Belongs to another project")
    for send_event in (claude.start, lambda: claude.prompt("Mend the cart"), lambda: claude.run("make"), claude.stop):
        send_event()
        assert claude.reply == {}


def test_rules_are_said_at_the_start_and_after_compaction_but_not_on_resuming(machine, shop, claude):
    lesson = teach(machine, shop, "pref:decimal", "Keep money in decimals")
    assert "Keep money in decimals" in claude.start()
    assert claude.reply["hookSpecificOutput"]["hookEventName"] == "SessionStart"
    assert claude.start("resume") == ""
    assert "Keep money in decimals" in claude.start("compact")
    with machine.context() as ctx:
        assert [entry.note for entry in ledger.entries(ctx, lesson.id, ["shown"])] == ["start", "compaction"]


def test_the_briefing_keeps_its_budget_with_the_best_rules_whole(machine, shop, claude):
    for number in range(24):
        teach(machine, shop, f"fix:rule{number}", f"Rule {number} {'is long ' * 20}ends", count=10 + number)
    told = claude.start()
    assert 1700 < len(told) <= 2000
    assert "Rule 23 " in told and "Rule 0 " not in told
    assert told.count("Rule ") == told.count("ends")


def test_what_the_clients_rule_file_says_is_left_out(machine, shop, claude):
    teach(machine, shop, "pref:decimal", "Keep money in decimals")
    teach(machine, shop, "fix:cache", "Clear the cache after upgrades")
    (shop / "CLAUDE.md").write_text("- Keep money in decimals (`pref:decimal`)\n")
    told = claude.start()
    assert "Clear the cache" in told and "decimals" not in told


def test_of_two_rules_that_clash_only_the_leader_is_said(machine, shop, claude, clock):
    teach(machine, shop, "pref:indent=tabs", "Older")
    clock.advance(days=1)
    teach(machine, shop, "pref:indent=spaces", "Newer")
    told = claude.start()
    assert "spaces" in told and "tabs" not in told


def test_a_prompt_gets_at_most_three_relevant_lessons_once_per_agent(machine, shop, claude):
    for how in ("twice", "nightly", "slowly", "early"):
        teach_pattern(machine, shop, f"Verify the stripe webhook signature {how}")
    prompt = "Verify the stripe webhook signature"
    assert claude.prompt("Rename the logo file") == ""
    assert [claude.prompt(prompt).count("stripe") for _ in range(3)] == [3, 1, 0]
    assert claude.prompt(prompt, agent_id="a1").count("stripe") == 3
    assert Claude(machine, shop).prompt(prompt).count("stripe") == 3


def test_a_prompt_does_not_repeat_the_briefing(machine, shop, claude):
    teach(machine, shop, "Verify the stripe webhook signature", kind="pattern")
    assert "stripe" in claude.start()
    assert claude.prompt("Verify the stripe webhook signature") == ""


def test_what_cursor_cannot_hear_on_a_prompt_comes_with_the_next_tool(machine, shop):
    lesson = teach_pattern(machine, shop, "Verify the stripe webhook signature first")

    def cursor(event, **fields):
        return send(machine, "cursor", {"conversation_id": "c", "workspace_roots": [str(shop)]} | fields, event)

    assert cursor("beforeSubmitPrompt", prompt="Verify the stripe webhook signature") == {}
    with machine.context() as ctx:
        assert ledger.entries(ctx, lesson.id, ["shown"]) == []
    assert "stripe" in cursor("postToolUse", tool_name="Grep", tool_use_id="1")["additional_context"]
    assert cursor("postToolUse", tool_name="Grep", tool_use_id="2") == {}


def test_antigravity_is_briefed_before_its_first_invocation(machine, shop):
    teach(machine, shop, "pref:decimal", "Keep money in decimals")
    common = {"conversationId": "c", "workspacePaths": [str(shop)]}
    first, *later = (send(machine, "antigravity", common | {"invocationNum": n}, "PreInvocation") for n in (0, 1, 0))
    assert "decimals" in first["injectSteps"][0]["ephemeralMessage"]
    assert later == [{}, {}]


def test_copilot_is_briefed_again_at_the_first_tool_after_compaction(machine, shop):
    teach(machine, shop, "pref:decimal", "Keep money in decimals")
    common = {"sessionId": "c", "cwd": str(shop), "toolName": "view"}
    assert "decimals" in send(machine, "copilot", common, "sessionStart")["additionalContext"]
    assert send(machine, "copilot", common, "preCompact") == {}
    assert "decimals" in send(machine, "copilot", common, "postToolUse")["additionalContext"]


def test_gemini_is_briefed_again_once_its_transcript_shows_a_compaction(machine, shop):
    teach(machine, shop, "pref:decimal", "Keep money in decimals")
    transcript = machine.home / "session.jsonl"
    common = {"session_id": "c", "cwd": str(shop), "transcript_path": str(transcript)}

    def prompt_after(*records):
        with transcript.open("a") as file:
            file.writelines(json.dumps(record) + "\n" for record in records)
        return "decimals" in str(send(machine, "gemini-cli", common | {"prompt": "Go on"}, "BeforeAgent"))

    send(machine, "gemini-cli", common, "SessionStart")
    assert not prompt_after({"sessionId": "c", "projectHash": "0"})
    assert prompt_after({"type": "gemini", "content": [{"text": "Got it. Thanks for the additional context!"}]})
    assert not prompt_after({"type": "gemini", "toolCalls": [{"name": "glob", "status": "cancelled"}]})


def test_the_open_loop_of_the_branch_is_in_the_briefing(machine, shop, claude):
    with machine.connect(shop) as tools:
        tools.text("init_loop", session_id="cart", objective="Mend the cart totals")
    assert "Mend the cart totals" in claude.start()
    machine.git(shop, "checkout", "-q", "-b", "other")
    assert Claude(machine, shop).start() == ""
