import json

import pytest

UPLOAD = "Speed up the CSV upload"


def start(tools, d=UPLOAD, **more):
    return tools.call("mem_start_task", d=d, **more)["tid"]


def stats(tools):
    return json.loads(tools.read("memory://stats"))


def test_the_next_task_starts_from_what_the_last_one_learned(tools):
    tid = start(tools, j="shop")
    tools.call("mem_record_step", tid=tid, action="Profiled the parser", tool="bash", result="readlines() dominates")
    tools.call("mem_record_correction", tid=tid, wrong="Read the whole file", fix="Iterate over rows")
    trace = tools.call("mem_end_task", tid=tid)["ctx"]["trace"]
    assert trace["steps"] == [
        {"a": "Profiled the parser", "tool": "bash", "ok": True, "result": "readlines() dominates"}
    ]
    assert trace["corrections"][0]["fix"] == "Iterate over rows"
    tools.call(
        "mem_commit_synthesis",
        tid=tid,
        patterns=[{"d": "Stream each large upload", "c": 80, "cond": "over 10 MB"}, {"d": "Pin the logo's colours"}],
        anti=[{"d": "Buffering an upload in memory", "cause": "it runs out"}],
    )

    briefing = tools.call("mem_get_briefing", d="The CSV upload is slow again", j="shop")
    assert [(p["d"], p["c"], p["h"], p["cond"]) for p in briefing["pat"][:1]] == [
        ("Stream each large upload", 80, 0, "over 10 MB")
    ]
    assert [c["wrong"] for c in briefing["cor"]] == ["Read the whole file"]
    assert briefing["anti"][0]["cause"] == "it runs out"
    assert briefing["hist"] == {"similar": 1, "rate": 100, "total": 1}


def test_a_briefing_leaves_out_other_projects_and_unrelated_work(tools):
    tid = start(tools, j="shop")
    tools.call("mem_record_correction", tid=tid, wrong="Read the whole upload", fix="Stream it")
    tools.call("mem_commit_synthesis", tid=tid, patterns=["Stream each large upload"])
    for d, j in ((UPLOAD, "blog"), ("Translate the checkout page into French", "shop")):
        briefing = tools.call("mem_get_briefing", d=d, j=j)
        assert (briefing["pat"], briefing["cor"], briefing["hist"]["similar"]) == ([], [], 0)


def test_a_global_pattern_is_briefed_in_every_project(tools):
    tools.call("mem_commit_synthesis", tid=start(tools, j="shop"), patterns=[{"d": "Stream each upload", "j": "*"}])
    assert len(tools.call("mem_get_briefing", d=UPLOAD, j="blog")["pat"]) == 1


def test_a_briefing_keeps_to_its_budget_and_gives_each_section_a_turn(machine):
    machine.configure("task_briefing_chars = 1500")
    with machine.connect() as tools:
        tid = start(tools)
        long = [f"Stream upload number {n}. " + "Take care. " * 30 for n in range(20)]
        tools.call("mem_commit_synthesis", tid=tid, patterns=long, anti=["Buffering the upload"])
        briefing = tools.call("mem_get_briefing", d="Stream the upload")
    assert briefing["pat"] and briefing["anti"]
    assert len(json.dumps([briefing["pat"], briefing["anti"]], separators=(",", ":"))) <= 1500


@pytest.mark.parametrize(("outcome", "c"), [("success", 84), ("partial", 74), ("failure", 64)])
@pytest.mark.parametrize("by_id", [True, False])
def test_a_task_outcome_moves_the_lessons_that_it_was_briefed_with(tools, outcome, c, by_id):
    patterns = [{"d": "Stream each large upload", "c": 80}]
    (lesson,) = tools.call("mem_commit_synthesis", tid=start(tools, "Earlier"), patterns=patterns)["ids"]
    tid = start(tools)
    tools.call("mem_get_briefing", **({"d": "upload", "tid": tid} if by_id else {"d": UPLOAD}))
    tools.call("mem_end_task", tid=tid, outcome=outcome)
    assert tools.call("mem_get_entity", id=lesson)["meta"]["c"] == c


def test_only_ended_tasks_count_in_the_success_rate(tools):
    for outcome in ("success", "partial", "failed", "success"):
        tools.call("mem_end_task", tid=start(tools), outcome=outcome)
    tid = start(tools)
    assert "outcome must be one of success" in tools.error("mem_end_task", tid=tid, outcome="sucess")
    traces = stats(tools)["traces"]
    assert [traces[key] for key in ("total", "active", "completed", "partial", "failed")] == [5, 1, 2, 1, 1]
    assert traces["successRate"] == 50


def test_a_task_ends_once(tools):
    tid = start(tools)
    assert tools.call("mem_end_task", tid=tid, summary="First")["stored"]
    assert not tools.call("mem_end_task", tid=tid, summary="Second")["stored"]
    assert "already ended" in tools.error("mem_end_task", tid=tid, outcome="failure")
    assert tools.call("mem_get_entity", id=tid)["meta"]["summary"] == "First"


@pytest.mark.parametrize("tool", ["mem_record_step", "mem_record_correction", "mem_end_task", "mem_commit_synthesis"])
def test_an_unknown_task_is_an_error_that_stores_nothing(tools, tool):
    empty = stats(tools)
    assert "tid" in tools.error(tool, tid="nothing", action="a", wrong="w", fix="f", patterns=["Stream it"])
    assert stats(tools) == empty
    assert None not in (*empty["patterns"].values(), *empty["traces"].values())


def test_a_synthesis_is_stored_whole_or_not_at_all(tools):
    error = tools.error("mem_commit_synthesis", tid=start(tools), patterns=[{"d": "Stream it"}, {"id": "nothing"}])
    assert "patterns[1].id" in error
    assert stats(tools)["patterns"]["total"] == 0


def test_a_repeated_pattern_is_one_lesson_counted_once_a_task(tools):
    tid = start(tools)
    first = tools.call("mem_commit_synthesis", tid=tid, patterns=["Stream each upload"])
    retry = tools.call("mem_commit_synthesis", tid=tid, patterns=["Stream each upload"])
    assert (first["pat_new"], retry["pat_new"], stats(tools)["patterns"]["totalHits"]) == (1, 0, 0)
    later = tools.call("mem_commit_synthesis", tid=start(tools), patterns=["stream  each upload."])
    assert (later["ids"], later["pat_upd"], stats(tools)["patterns"]["totalHits"]) == (first["ids"], 1, 1)


def test_a_pattern_can_be_confirmed_rated_and_reworded(tools):
    tid = start(tools)
    (lesson,) = tools.call("mem_commit_synthesis", tid=tid, patterns=["Stream each upload"])["ids"]
    tools.call("mem_commit_synthesis", tid=tid, patterns=[{"id": lesson, "c": 1, "d": "Chunk each upload"}])
    assert tools.call("mem_get_context", topic="upload")["pat"] == [
        {"id": lesson, "d": "Chunk each upload", "c": 1, "h": 1}
    ]
    assert tools.call("mem_commit_synthesis", tid=start(tools), patterns=["Chunk each upload"])["ids"] == [lesson]


def test_a_long_task_keeps_its_failures_in_a_bounded_context(tools):
    tid = start(tools)
    for n in range(250):
        tools.call("mem_record_step", tid=tid, action=f"step {n} " + "a" * 300, result="b" * 900, ok=n != 3)
    text = tools.text("mem_end_task", tid=tid)
    trace = json.loads(text)["ctx"]["trace"]
    assert len(text) < 45_000
    assert trace["steps"][0]["a"].startswith("step 3 ") and trace["steps"][-1]["a"].startswith("step 249 ")
    assert len(trace["steps"]) + trace["omitted"] == 250


def test_feedback_is_an_outcome(tools):
    (lesson,) = tools.call("mem_commit_synthesis", tid=start(tools), patterns=["Stream each upload"])["ids"]
    assert tools.call("feedback", id=lesson, helpful=False, note="Too slow")["c"] == 56
    assert tools.call("feedback", id=lesson, helpful="true")["c"] == 63
    assert "id" in tools.error("feedback", id="nothing", helpful=True)
