import pytest

from hardwon.operations.tools.instinct_upkeep import housekeep
from hardwon.store import projects


def count(tools, pattern):
    return tools.call("get_instinct", pattern=pattern)["confidence"]


def test_idleness_is_charged_once_and_the_level_follows(tools, observe, clock):
    observe("fix:old", 5)
    clock.advance(days=89)
    assert tools.call("gc")["decay"] == {"decayed": 0, "deleted": 0}
    clock.advance(days=100)
    assert tools.call("gc")["decay"] == {"decayed": 1, "deleted": 0}
    assert tools.call("housekeep")["decay"] == {"decayed": 0, "deleted": 0}
    record = tools.call("get_instinct", pattern="fix:old")
    assert (record["confidence"], record["level"]) == (3, "raw")


def test_a_spent_habit_is_archived_with_its_history_and_returns_when_observed(tools, observe, clock):
    observe("fix:old", 2)
    clock.advance(days=1000)
    assert tools.call("gc")["decay"] == {"decayed": 1, "deleted": 1}
    assert tools.call("list_instincts", min_confidence=0)["count"] == 0
    assert [change["delta"] for change in tools.call("history", pattern="fix:old", days=2000)["history"]] == [
        1,
        1,
        -1,
        -1,
    ]
    revived = observe("fix:old")
    assert (revived["state"], revived["confidence"], revived["created"]) == ("active", 1, False)


def test_a_preview_names_the_changes_and_makes_none(tools, observe, clock):
    observe("fix:idle", 3)
    clock.advance(days=91)
    observe("fix:stale-lockfile", 2)
    observe("fix:stale_lock_file")
    before = tools.call("list_instincts")
    preview = tools.call("gc", dry_run=True)
    assert [change["action"] for change in preview["changes"]] == ["decay", "merge"]
    assert tools.call("list_instincts") == before
    assert tools.call("gc")["changes"] == preview["changes"]
    assert tools.call("gc")["changes"] == []


@pytest.mark.parametrize(
    ("kept", "respelt"),
    [
        ("fix:missing-import", "fix:missing-imports"),
        ("fix:stale-lockfile", "fix:Stale-lockfiel"),
        ("combo:mypy+ruff", "combo:ruff+mypy"),
        ("seq:lint->test", "seq:lint -> tests"),
        ("pref:line-length=100", "pref:line_length=100"),
    ],
)
def test_respellings_are_merged_into_the_better_proven(tools, observe, kept, respelt):
    observe(respelt)
    observe(kept, 2)
    assert tools.call("gc")["dedup"] == {"found": 1, "applied": 1}
    assert (observe(respelt)["pattern"], count(tools, kept)) == (kept, 4)


@pytest.mark.parametrize(
    ("one", "other", "listed"),
    [
        ("seq:build->test->deploy", "seq:test->build->deploy", 0),
        ("seq:build->test", "seq:build->test->ship", 0),
        ("pref:quotes=double", "pref:quotes=single", 0),
        ("fix:python-3.11-build", "fix:python-3.12-build", 0),
        ("pref:use-type-hints", "pref:dont-use-type-hints", 0),
        ("fix:missing-import", "fix:missing-export", 1),
        ("combo:eslint+vite", "combo:tslint+vite", 1),
        ("fix:use-sync-client", "fix:use-async-client", 1),
        ("fix:proxy-over-http", "fix:proxy-over-https", 1),
        ("seq:fetch->git diff -w", "seq:fetch->git diff -W", 1),
    ],
)
def test_keys_that_only_look_alike_are_never_merged(tools, observe, one, other, listed):
    observe(one)
    observe(other)
    assert tools.call("find_duplicates")["count"] == listed
    assert tools.call("gc", dedup_threshold=0.1)["dedup"]["applied"] == 0


def test_an_alias_adds_the_counts_and_keeps_both_histories(tools, observe):
    observe("fix:a", 2, project="shop", explain="Old words")
    observe("fix:b", 3, project="blog", explain="Kept words")
    observe("fix:a", project="shop", explain="Newer old words")
    tools.call("import_patterns", patterns=[{"pattern": "fix:c", "confidence": 4}])
    assert tools.call("alias_pattern", old="fix:a", new="fix:b") == {
        "pattern": "fix:a",
        "target": "fix:b",
        "confidence": 6,
    }
    merged = tools.call("get_instinct", pattern="fix:a")
    assert (merged["pattern"], merged["explain"], merged["aliases"]) == ("fix:b", "Kept words", ["fix:a"])
    assert tools.call("history", pattern="fix:b")["projects"] == ["blog", "shop"]
    assert tools.call("alias_pattern", pattern="fix:b", target="fix:c")["confidence"] == 10
    assert (observe("fix:a")["pattern"], count(tools, "fix:c"), tools.call("stats")["total"]) == ("fix:c", 11, 1)


def test_cycles_and_unknown_targets_are_refused(tools, observe):
    observe("fix:b")
    tools.call("alias_pattern", pattern="fix:never-seen", target="fix:b")
    assert tools.call("alias_pattern", pattern="fix:never-seen", target="fix:b")["confidence"] == 1
    assert "cycle" in tools.error("alias_pattern", pattern="fix:b", target="fix:never-seen")
    assert "cycle" in tools.error("alias_pattern", pattern="fix:b", target="fix:b")
    assert "fix:nowhere" in tools.error("alias_pattern", pattern="fix:b", target="fix:nowhere")


def test_a_chain_counts_each_occurrence_once(tools, observe):
    def work(times):
        for _ in range(times):
            observe("seq:lint")
            observe("fix:test")

    work(4)
    assert tools.call("session_summary")["consolidation"]["chains_detected"] == 1
    assert tools.call("stats")["total"] == 2
    found = tools.call("detect_chains")
    assert (found["chains_created"], found["candidates_seen"], found["chains"]) == (1, 2, ["seq:lint->test"])
    assert tools.call("consolidate")["chains_created"] == tools.call("detect_chains")["chains_reinforced"] == 0
    work(1)
    assert (tools.call("detect_chains")["chains_reinforced"], count(tools, "seq:lint->test")) == (1, 5)


@pytest.mark.parametrize(("minutes", "second"), [(6, {}), (1, {"project": "blog"}), (1, {"source": "another agent"})])
def test_observations_that_are_apart_make_no_chain(tools, observe, clock, minutes, second):
    for _ in range(4):
        observe("fix:a", project="shop")
        clock.advance(minutes=minutes)
        observe("fix:b", **{"project": "shop"} | second)
        clock.advance(hours=1)
    assert tools.call("detect_chains")["chains"] == []


def test_a_habit_that_is_followed_by_anything_starts_no_chain(tools, observe, clock):
    for follower in "bcd" * 3:
        observe("fix:a")
        observe(f"fix:{follower}")
        clock.advance(hours=1)
    assert tools.call("detect_chains")["chains"] == []


def test_a_chain_from_one_batch_is_not_delivered_until_it_returns(tools, observe, suggested, clock):
    def work(times):
        for _ in range(times):
            observe("fix:a")
            observe("fix:b")
        tools.call("consolidate")

    work(10)
    assert (count(tools, "seq:a->b"), "seq:a->b" in suggested()) == (10, False)
    clock.advance(days=1)
    work(1)
    assert "seq:a->b" in suggested()


def test_a_limited_token_tidies_only_its_own_projects(machine, observe, clock):
    observe("fix:theirs", 2, project="blog")
    observe("fix:global", 2, project="*")
    observe("fix:ours", 2, project="shop")
    clock.advance(days=100)
    with machine.context() as ctx:
        limited = ctx._replace(allowed=(projects.find_named(ctx, "shop"),), remote=True)
        assert [change["pattern"] for change in housekeep(limited)["changes"]] == ["fix:ours"]
