import json

import pytest


@pytest.fixture(autouse=True)
def _analysis_is_always_due(machine):
    machine.configure("analysis_minutes = 0")


def task(tools, j="shop", outcome=None, d="Some work"):
    tid = tools.call("mem_start_task", d=d, j=j)["tid"]
    if outcome:
        tools.call("mem_end_task", tid=tid, outcome=outcome)
    return tid


def insights(tools, **filters):
    return tools.call("mem_get_insights", **filters)["r"]


def test_a_pattern_goes_stale_with_age_and_clears_when_confirmed(tools, clock):
    tid = task(tools)
    (lesson,) = tools.call("mem_commit_synthesis", tid=tid, patterns=["Stream each upload"])["ids"]
    assert insights(tools) == []
    clock.advance(days=31)
    (stale,) = insights(tools, t="staleness")
    assert stale["d"].startswith("[staleness] ") and stale["d"].endswith(f"[pattern:{lesson}]")
    clock.advance(days=5)
    assert [found["id"] for found in insights(tools)] == [stale["id"]]
    tools.call("mem_commit_synthesis", tid=tid, patterns=[{"id": lesson}])
    assert insights(tools) == []


def test_a_much_used_pattern_of_low_confidence_is_flagged(tools):
    tid = task(tools)
    (lesson,) = tools.call("mem_commit_synthesis", tid=tid, patterns=[{"d": "Retry it", "c": 20}])["ids"]
    tools.call("mem_commit_synthesis", tid=tid, patterns=[{"id": lesson}] * 3)
    assert "20%" in insights(tools, t="staleness")[0]["d"]


def test_a_risk_belongs_to_its_project_and_stays_dismissed_as_its_counts_change(tools):
    for _ in range(3):
        task(tools, outcome="failure")
    (risk,) = insights(tools)
    assert (risk["t"], risk["s"]) == ("risk", "E")
    assert tools.call("mem_start_task", d="More", j="shop")["has_insights"]
    assert not tools.call("mem_start_task", d="More", j="blog")["has_insights"]
    assert tools.call("mem_get_briefing", d="More", j="shop")["insights"][0]["id"] == risk["id"]
    assert json.loads(tools.read("memory://insights/active"))[0]["content"] == risk["d"]

    tools.call("mem_dismiss_insight", id=risk["id"], reason="A known outage")
    task(tools, outcome="failure")
    assert insights(tools) == []
    assert tools.call("mem_recall", q="ended tasks succeed", t="I")["r"] == []
    assert tools.call("mem_get_entity", id=risk["id"])["meta"]["reason"] == "A known outage"
    assert "id" in tools.error("mem_dismiss_insight", id="nothing")


def test_corrections_raise_a_risk_for_the_task_and_the_project(tools):
    tid = task(tools)
    for n in range(3):
        tools.call("mem_record_correction", tid=tid, wrong=f"Mistake {n}", fix=f"Remedy {n}")
    assert sorted(tid in risk["d"] for risk in insights(tools, t="risk")) == [False, True]


@pytest.mark.parametrize(("action", "drifts"), [("Restyle the checkout button", True), ("Stream the upload", False)])
def test_work_that_shares_no_words_with_the_patterns_is_drift(tools, action, drifts):
    tid = task(tools)
    tools.call("mem_commit_synthesis", tid=tid, patterns=["Stream each large upload"])
    for _ in range(5):
        tools.call("mem_record_step", tid=tid, action=action)
    tools.call("mem_end_task", tid=tid)
    assert bool(insights(tools, t="drift")) == drifts


def test_opportunities_are_unharvested_projects_and_shared_patterns(tools):
    tid = [task(tools, outcome="success") for _ in range(3)][-1]
    assert "no patterns" in insights(tools, t="opportunity")[0]["d"]
    for j in ("shop", "blog"):
        patterns = [{"d": "Stream each upload", "j": j}, {"d": f"Cache the {j} images", "j": j}]
        tools.call("mem_commit_synthesis", tid=tid, patterns=patterns)
    (shared,) = insights(tools, t="opportunity")
    assert all(word in shared["d"] for word in ("shop", "blog", "upload"))


def test_the_analysis_keeps_to_its_interval(machine, clock):
    with machine.connect(env={"SELF_LEARNING_MCP_PROACTIVE_MIN": "30"}) as tools:
        assert insights(tools) == []
        tids = [task(tools) for _ in range(3)]
        assert not any(tools.call("mem_end_task", tid=tid, outcome="failure")["needs_proactive"] for tid in tids)
        assert insights(tools) == []
        clock.advance(minutes=31)
        assert tools.call("mem_end_task", tid=task(tools))["needs_proactive"]
        assert len(insights(tools)) == 1


def test_a_watch_fires_on_later_records_until_it_is_removed(tools):
    tid = task(tools, d="An old billing timeout")
    watch = tools.call("mem_set_watch", condition="Alert me when billing times out")["id"]
    tools.call("mem_record_step", tid=tid, action="Read about billing")
    assert insights(tools) == []
    assert [row["id"] for row in tools.call("mem_query_graph", t="W")["r"]] == [watch]

    tools.call("mem_record_step", tid=tid, action="Call it", result="The billing service timed out")
    (alert,) = insights(tools)
    tools.call("mem_dismiss_insight", id=alert["id"])
    tools.call("mem_store_entity", t="E", nm="Billing times out")
    assert len(insights(tools)) == 1

    tools.call("forget", id=watch)
    tools.call("mem_store_entity", t="E", nm="Billing times out again")
    assert (insights(tools), tools.call("mem_query_graph", t="W")["r"]) == ([], [])


@pytest.mark.parametrize("change", ["observation", "edge"])
def test_a_watch_on_an_entity_fires_when_it_changes(tools, change):
    entity, other = (tools.call("mem_store_entity", t="C", nm=name)["id"] for name in ("Parser", "Lexer"))
    tools.call("mem_set_watch", condition="Anything new", entity_id=entity)
    tools.call("mem_store_entity", t="C", nm="Parser")
    assert insights(tools) == []
    if change == "edge":
        tools.call("mem_add_relationship", src=other, tgt=entity, rel="UI")
    else:
        tools.call("mem_store_entity", t="C", nm="Parser", obs=["Rewritten"])
    assert entity in insights(tools)[0]["d"]
    assert "entity_id" in tools.error("mem_set_watch", condition="Anything", entity_id="nothing")


def test_confirming_a_stale_pattern_clears_its_insight_before_the_next_run(machine, clock):
    with machine.connect(env={"SELF_LEARNING_MCP_PROACTIVE_MIN": "30"}) as tools:
        tid = task(tools)
        confirmed, left = tools.call("mem_commit_synthesis", tid=tid, patterns=["Stream it", "Cache it"])["ids"]
        clock.advance(days=31)
        assert len(insights(tools)) == 2
        tools.call("mem_commit_synthesis", tid=tid, patterns=[{"id": confirmed}])
        (stale,) = insights(tools)
        assert left in stale["d"]
