import pytest

from hardwon import kinds
from hardwon.store import lessons


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("LINT", ["seq:lint->test", "combo:mypy+ruff"]),
        ("lint test", ["seq:lint->test"]),
        ("mypy OR café", ["combo:mypy+ruff", "fix:encoding"]),
        ("lint NOT types", ["seq:lint->test"]),
        ('"types and lint"', ["combo:mypy+ruff"]),
        ('"lint and types"', []),
        ("(test OR mypy) AND types", ["combo:mypy+ruff"]),
        ("lint NOT (mypy OR café)", ["seq:lint->test"]),
        pytest.param("(" * 5000 + ")" * 5000, [], id="deep brackets"),
        ("enc*", ["fix:encoding"]),
        ("backend", ["fix:encoding"]),
        ("ncodi", ["fix:encoding"]),
        ("->", ["seq:lint->test"]),
        ('"unclosed OR (', []),
        ("100%_", []),
    ],
)
def test_search_takes_operators_and_ranks_a_key_above_a_mention(tools, observe, query, found):
    observe("combo:mypy+ruff", 3, explain="Types and lint at once")
    observe("seq:lint->test", 2)
    observe("fix:encoding", explain="CAFÉ is garbled", metadata={"team": "backend"})
    assert [record["pattern"] for record in tools.call("search_instincts", query=query)["results"]] == found


def test_history_and_trending_keep_to_their_window(tools, observe, clock):
    observe("fix:old", 6, project="shop")
    clock.advance(days=40)
    observe("fix:old", project="blog", source="codex")
    observe("fix:new", 2)
    tools.call("import_patterns", patterns=[{"pattern": "fix:imported", "confidence": 50}])
    history = tools.call("history", pattern="fix:old")
    assert [(row["source"], row["project"], row["delta"]) for row in history["history"]] == [("codex", "blog", 1)]
    assert tools.call("history", pattern="fix:old", days=60)["projects"] == ["blog", "shop"]
    assert tools.call("history", pattern="fix:unknown")["history"] == []
    trending = tools.call("trending")["trending"]
    assert [(record["pattern"], record["observations"]) for record in trending] == [("fix:new", 2), ("fix:old", 1)]
    assert tools.call("session_summary", project="*")["session"]["patterns_last_24h"] == 2


def test_effectiveness_tells_recurrence_from_benefit(tools, observe):
    observe("fix:x", 5)
    tools.call("suggest")
    observe("fix:x", 3)
    tools.call("suggest")
    seen = tools.call("effectiveness")
    assert (seen["suggested"], seen["confirmed"], seen["rate"], seen["benefit"]) == (2, 1, 0.5, None)
    for helpful in (True, False, False, False):
        tools.call("feedback", id="fix:x", helpful=helpful)
    assert tools.call("effectiveness")["patterns"][0]["benefit"] == 0.25


def test_stats_and_the_list_filters(tools, observe):
    observe("pref:a=1", 10, project="shop")
    observe("fix:b", 5, project="blog")
    observe("fix:c")
    assert tools.call("stats") == {
        "total": 3,
        "raw": 1,
        "mature": 1,
        "rules": 1,
        "universal": 0,
        "avg_confidence": 5.33,
        "max_confidence": 10,
        "by_category": {"fix_pattern": 2, "preference": 1},
    }

    def listed(**filters):
        return [record["pattern"] for record in tools.call("list_instincts", **filters)["instincts"]]

    assert listed(min_confidence=5, category="fix_pattern") == ["fix:b"]
    assert listed(project="shop") == ["pref:a=1", "fix:c"]
    assert listed(limit=1) == ["pref:a=1"]


@pytest.mark.parametrize(
    ("pattern", "explain", "instruction"),
    [
        ("seq:build->migrate->smoke", "", "Work in this order: build, then migrate, then smoke."),
        ("combo:cmake+g+++ninja", "", "Use cmake, g++ and ninja together."),
        (
            "pref:package-manager=pnpm",
            "The lock file is pnpm's",
            "Preferred package manager: pnpm. The lock file is pnpm's.",
        ),
        ("pref:semicolons=false", "", "Do not use semicolons."),
        ("pref:small-commits", "", "Prefer small commits."),
        ("pref:never-force-push", "", "Never force push."),
        ("fix:stale-lockfile", "delete it and reinstall", "Stale lockfile: delete it and reinstall."),
    ],
)
def test_a_habit_reads_as_an_instruction(observe, pattern, explain, instruction):
    assert observe(pattern, explain=explain)["instruction"] == instruction


def test_stated_lessons_read_as_instructions(machine, commit):
    patterns = [{"d": "Stream\nthe rows", "cond": "the file is large"}]
    commit("shop", patterns=patterns, anti=[{"d": "Reading it whole", "cause": "Memory runs out"}])
    with machine.context() as ctx:
        assert sorted(map(kinds.instruction, lessons.select(ctx, None))) == [
            "Avoid this: Reading it whole. Reason: Memory runs out.",
            "When the file is large: Stream the rows.",
        ]
