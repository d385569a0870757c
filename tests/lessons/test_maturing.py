import json

import pytest


def test_the_level_follows_the_count_with_no_bonus(tools, observe):
    first = observe("pref:quotes=double", project="shop", source="cursor", explain="Matches the formatter")
    assert (first["created"], first["confidence"], first["level"], first["promoted"]) == (True, 1, "raw", 0)
    assert observe("pref:quotes=double", 3, project="shop")["created"] is False
    assert tools.call("consolidate")["promoted_to_mature"] == 0
    assert tools.call("get_instinct", pattern="pref:quotes=double")["level"] == "raw"
    assert observe("pref:quotes=double", project="shop")["level"] == "mature"
    rule = observe("pref:quotes=double", 5, project="shop")
    assert (rule["level"], rule["project"], rule["source"]) == ("rule", "shop", "cursor")
    assert rule["explain"] == "Matches the formatter"
    universal = observe("pref:quotes=double", project="blog")
    assert (universal["level"], universal["projects"]) == ("universal", ["blog", "shop"])


@pytest.mark.parametrize(
    ("pattern", "given", "category"),
    [
        ("combo:a+b", "", "combo"),
        ("fix:x", "", "fix_pattern"),
        ("plain", "", "sequence"),
        ("plain", "pref", "preference"),
    ],
)
def test_the_category_comes_from_the_prefix_unless_given(observe, pattern, given, category):
    assert observe(pattern, category=given)["category"] == category


def test_a_rule_from_one_burst_is_marked_until_it_is_seen_again(observe, clock):
    assert observe("seq:lint->test", 10)["burst"] is True
    clock.advance(days=1)
    assert observe("seq:lint->test")["burst"] is False


def test_a_habit_is_suggested_only_where_it_applies(observe, suggested):
    observe("fix:local", 6, project="shop")
    observe("fix:global", 5, project="*")
    observe("fix:raw", 4, project="shop")
    assert suggested(project="shop") == ["fix:local", "fix:global"]
    assert suggested(project="blog") == suggested() == ["fix:global"]


def test_suggestions_for_a_task_go_by_fit_before_count(observe, suggested):
    observe("pref:quotes=double", 9)
    observe("fix:database-locked", 7)
    observe("seq:backup->migrate", 5, explain="A database migration cannot be undone")
    assert suggested(keyword="write the database migration") == ["seq:backup->migrate", "fix:database-locked"]
    assert suggested(category="pref") == ["pref:quotes=double"]


def test_a_habit_that_keeps_misleading_is_no_longer_suggested(tools, observe, suggested):
    observe("fix:delete-the-cache", 10)
    for _ in range(5):
        tools.call("feedback", id="fix:delete-the-cache", helpful=False)
    assert suggested() == []


def test_a_habit_shows_in_recall_and_in_briefings(tools, observe):
    habit = observe("fix:stale-lockfile", project="shop", explain="Delete the lockfile and reinstall")
    assert [(hit["id"], hit["tbl"]) for hit in tools.call("mem_recall", q="lockfile")["r"]] == [(habit["id"], "habits")]
    briefing = tools.call("mem_get_briefing", d="Mend the stale lockfile", j="shop")
    assert [item["id"] for item in briefing["habits"]] == [habit["id"]]


def test_a_committed_pattern_that_keeps_being_confirmed_becomes_a_rule(tools, commit, observe):
    commit("shop", patterns=[{"d": "Stream large uploads"}])
    (record,) = tools.call("list_instincts")["instincts"]
    for _ in range(8):
        commit("shop", patterns=[{"id": record["id"]}])
    confirmed = observe(record["pattern"], project="shop")
    assert (confirmed["id"], confirmed["level"]) == (record["id"], "rule")


@pytest.mark.parametrize("pattern", [" ", "pref:", "two\nlines", "x" * 501])
def test_a_bad_key_is_refused_and_leaves_nothing(tools, machine, pattern):
    assert "pattern" in tools.error("observe", pattern=pattern, project="new")
    assert machine.json("status")["projects"] == 0


def test_an_explanation_is_one_short_line_without_secrets(observe):
    token = "ghp_" + "a1B2c3D4e5" * 3 + "a1B2c3"
    explanation = observe("fix:auth", explain="x " * 140 + f"\n{token} and more" * 9)["explain"]
    assert len(explanation) <= 300 and "\n" not in explanation and "ghp_" not in explanation


def test_importing_raises_a_count_and_adds_nothing(tools, observe):
    observe("pref:pm=pnpm", 3, project="*")
    items = [{"pattern": "pref:pm=pnpm", "confidence": 7}, {"pattern": "fix:new"}, {"explain": "no key"}, None]
    first = tools.call("import_patterns", patterns=items)
    assert (first["imported"], first["updated"], first["errors"]) == (1, 1, 2)
    assert first["problems"][0].startswith("patterns[2]")
    before = tools.call("list_instincts")["instincts"]
    assert [(record["confidence"], record["burst"]) for record in before] == [(7, False), (1, False)]
    tools.call("import_patterns", patterns=[*items, *before, {"pattern": "pref:pm=pnpm", "confidence": 2}])
    assert tools.call("list_instincts")["instincts"] == before


def test_an_import_with_no_project_is_global_even_inside_one(machine):
    with machine.connect(cwd=machine.repo("shop")) as tools:
        tools.call("import_patterns", patterns=[{"pattern": "fix:imported"}])
        assert tools.call("get_instinct", pattern="fix:imported")["project"] == ""
        assert tools.call("observe", pattern="fix:seen")["project"] == "shop"


def test_listed_records_move_to_another_store_whole(tools, observe, machine, clock):
    observe("combo:mypy+ruff", 9, project="shop", explain="Both are quick", metadata={"team": "core"})
    clock.advance(days=2)
    observe("combo:mypy+ruff", project="blog")
    listed = tools.call("list_instincts")["instincts"]
    with machine.connect(env={"HARDWON_DB": str(machine.home / "other.db")}) as other:
        other.call("import_patterns", patterns=json.dumps(listed))
        (moved,) = other.call("list_instincts")["instincts"]
    assert moved | {"last_seen": ""} == listed[0] | {"last_seen": ""}


def test_what_was_forgotten_stays_gone_until_it_is_observed(tools, observe):
    backup = [observe("pref:pm=npm", 10), {"pattern": "pref:pm=npm", "confidence": 30}]
    tools.call("forget", id="pref:pm=npm")
    assert tools.call("import_patterns", patterns=backup)["skipped"] == 2
    assert tools.call("get_instinct", pattern="pref:pm=npm") == {"error": "Pattern not found", "pattern": "pref:pm=npm"}
    assert observe("pref:pm=npm")["confidence"] == 1
    tools.call("import_patterns", patterns=backup)
    assert tools.call("get_instinct", pattern="pref:pm=npm")["confidence"] == 1


def test_levels_follow_a_changed_threshold(observe, machine):
    observe("fix:x", 3)
    machine.configure("mature_at = 2")
    with machine.connect() as tools:
        assert tools.call("session_summary")["consolidation"]["promoted_to_mature"] == 1
        assert tools.call("consolidate")["promoted_to_mature"] == 1
    machine.configure("mature_at = 2\nrule_at = 3")
    assert machine.json("get-instinct", "fix:x")["level"] == "rule"


def test_the_prompts_give_rules_and_suggestions_as_instructions(tools, observe):
    observe("pref:pm=pnpm", 10)
    observe("seq:lint->test", 5)

    def prompt(name, **arguments):
        return tools.request("get_prompt", name, arguments).messages[0].content.text

    assert "Preferred pm: pnpm" in prompt("instinct_rules") and "lint" not in prompt("instinct_rules")
    assert "lint, then test" in prompt("instinct_suggestions", task="lint")
    assert "pnpm" not in prompt("instinct_suggestions", task="lint")
