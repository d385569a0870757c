import pytest

from hardwon.kinds import contradictions
from hardwon.operations.oversight import review_queues, settle
from hardwon.operations.tools.instinct_habits import observe as observe_as
from hardwon.operations.tools.instinct_habits import suggest


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("pref:pm=npm", "pref:pm=pnpm"),
        ("pref:a=1", "pref:a=2"),
        ("pref:semicolons=true", "pref:semicolons=off"),
        ("pref:semicolons=true", "pref:no-semicolons"),
        ("pref:colour=true", "pref:colour=auto"),
        ("pref:use-tabs", "pref:never-use-tabs"),
        ("Always mock the database in tests", "Don’t mock the database in tests."),
        ("Use mocks in integration tests", "Avoid using mocks in integration tests because they hide bugs"),
        ("Use pnpm instead of npm for installs", "Use npm rather than pnpm for installs"),
        ("Use git rebase, not git merge", "Prefer git merge over git rebase"),
        ("Run lint before tests", "Run tests before lint"),
    ],
)
def test_these_contradict(one, other):
    assert contradictions.of_key(one).contradicts(contradictions.of_key(other))
    assert contradictions.of_key(other).contradicts(contradictions.of_key(one))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("pref:pm=npm", "pref:pm=NPM"),
        ("pref:pm=npm", "pref:registry=pnpm"),
        ("pref:strict=true", "pref:strict=yes"),
        ("pref:avoid=tabs", "pref:avoid=globals"),
        ("pref:quotes=double", "Use quotes"),
        ("seq:test->fix", "seq:fix->test"),
        ("Commit with --no-verify", "Commit with --verify-signatures"),
        ("Never mock the database", "Mock the clock"),
        ("Run lint before tests", "Never run tests before lint"),
        ("Retry if the test is flaky", "Do not retry if the test is not flaky"),
        ("Use C++", "Never use C"),
    ],
)
def test_these_do_not(one, other):
    assert not contradictions.of_key(one).contradicts(contradictions.of_key(other))


def insights(tools):
    return [insight["d"] for insight in tools.call("mem_get_insights")["r"] if "contradicts" in insight["d"]]


def test_the_newer_leads_and_the_clash_becomes_an_insight(tools, observe, suggested, clock):
    observe("pref:pm=npm", 12, project="shop")
    assert "pref:pm=npm" in observe("pref:pm=pnpm", 10, project="shop")["hint"]
    assert suggested(project="shop") == ["pref:pm=pnpm"]
    briefing = tools.call("mem_get_briefing", d="Install with npm", j="shop")
    assert [habit["nm"] for habit in briefing["habits"]] == ["pref:pm=pnpm"]
    (insight,) = insights(tools)
    assert '"pref:pm=pnpm" contradicts "pref:pm=npm" in shop' in insight
    assert tools.call("history", pattern="pref:pm=npm")["data_points"] == 12

    tools.call("forget", id="pref:pm=pnpm")
    assert (suggested(project="shop"), insights(tools)) == (["pref:pm=npm"], [])


def test_projects_may_differ_without_a_clash(tools, observe, suggested):
    observe("pref:pm=npm", 5, project="shop")
    observe("pref:pm=pnpm", 5, project="blog")
    assert (suggested(project="shop"), suggested(project="blog")) == (["pref:pm=npm"], ["pref:pm=pnpm"])
    assert insights(tools) == []


def test_local_evidence_beats_a_newer_global_habit(observe, suggested):
    observe("pref:pm=npm", 5, project="shop")
    observe("pref:pm=pnpm", 10, project="*")
    assert (suggested(project="shop"), suggested(project="blog")) == (["pref:pm=npm"], ["pref:pm=pnpm"])


def test_each_person_keeps_their_own_side(machine):
    sides = {"ada": "pref:indent=tabs", "bob": "pref:indent=spaces"}
    with machine.context() as ctx:
        for person, side in sides.items():
            for _ in range(5):
                observe_as(ctx._replace(author=person), side, project="shop")
        for person, side in sides.items():
            assert [found["pattern"] for found in suggest(ctx._replace(author=person), "shop")["suggestions"]] == [side]


def test_a_pattern_and_the_anti_pattern_that_negates_it_are_not_both_briefed(tools, commit):
    commit("shop", patterns=[{"d": "Mock the database in tests"}])
    commit("shop", anti=[{"d": "Mocking the database in tests", "cause": "It hid a broken migration"}])
    briefing = tools.call("mem_get_briefing", d="Mock the database in tests", j="shop")
    assert (briefing["pat"], len(briefing["anti"])) == ([], 1)
    assert len(insights(tools)) == 1


def test_importing_an_old_backup_does_not_take_the_lead_back(tools, observe, suggested):
    backup = observe("pref:pm=npm", 10, project="shop")
    observe("pref:pm=pnpm", 5, project="shop")
    tools.call("import_patterns", patterns=[backup, {"pattern": "pref:pm=npm", "project": "shop"}])
    assert suggested(project="shop") == ["pref:pm=pnpm"]


def test_contradicting_keys_are_never_merged(tools, observe):
    observe("pref:pm=npm", 2)
    observe("pref:pm=pnpm", 2)
    assert "contradicts" in tools.error("alias_pattern", pattern="pref:pm=npm", target="pref:pm=pnpm")
    assert tools.call("gc", dedup_threshold=0)["dedup"] == {"found": 0, "applied": 0}


def test_a_settled_clash_is_quiet_until_the_loser_is_observed_again(machine, tools, observe, suggested):
    observe("pref:pm=npm", 5, project="shop")
    observe("pref:pm=yarn", project="shop")
    with machine.context(origin="user") as ctx:
        settle(ctx, "pref:pm=npm", "approve")
        assert (suggested(project="shop"), insights(tools), review_queues(ctx)["count"]) == (["pref:pm=npm"], [], 0)
        observe("pref:pm=yarn", project="shop")
        assert [clash["leader"]["pattern"] for clash in review_queues(ctx)["clashes"]] == ["pref:pm=npm"]


def test_a_habit_that_keeps_misleading_is_not_briefed_and_silences_no_other(tools, observe, suggested):
    observe("pref:installer=npm", 10)
    observe("pref:installer=pnpm", 10)
    for _ in range(5):
        tools.call("feedback", id="pref:installer=pnpm", helpful=False)
    assert suggested() == ["pref:installer=npm"]
    briefed = tools.call("mem_get_briefing", d="Choose the installer")["habits"]
    assert [habit["nm"] for habit in briefed] == ["pref:installer=npm"]


def test_the_loser_reaches_neither_a_briefing_nor_the_wiki(tools, commit):
    commit("shop", patterns=["Always mock the database", "Never mock the database"])
    commit("blog", patterns=["Always mock the database"])
    assert "Always" in tools.text("mem_get_insights")
    assert "Always" not in tools.text("mem_get_briefing", d="Mock the database", j="shop")
    material = tools.call("mem_regenerate_wiki")["cx"]["pat"]
    assert sorted((item["j"], item["d"].split()[0]) for item in material) == [("blog", "Always"), ("shop", "Never")]
