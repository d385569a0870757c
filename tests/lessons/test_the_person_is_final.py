"""No agent, miner, import or sync undoes what the person decided. What they would have done goes to review."""

import pytest

from hardwon import kinds
from hardwon.exchange.sync import receiving, shared
from hardwon.lessons import ageing
from hardwon.model import clock as the_clock
from hardwon.model.lessons import Entry, withholding
from hardwon.operations import archives, importing
from hardwon.operations.browsing.lessons import edit_lesson
from hardwon.operations.oversight import review_queues, settle
from hardwon.operations.tools.lesson_feedback import feedback, forget
from hardwon.store import ledger, lessons, projects

KEY = "pref:pm=pnpm"


@pytest.fixture
def me(ctx):
    return ctx._replace(origin="user")


@pytest.fixture
def tools(machine, shop):
    with machine.connect(shop) as session:
        yield session


def waiting(me, queue):
    return {item["pattern"]: item["reason"] for item in review_queues(me)[queue]}


def test_an_edit_stays_and_the_agents_words_are_asked_about_once(me, observe):
    observe(KEY, explain="It is faster")
    edit_lesson(me, KEY, "The lock file is pnpm's")
    assert observe(KEY, explain="Everyone likes it")["explain"] == "The lock file is pnpm's"
    assert "Everyone likes it" in waiting(me, "stale")[KEY]
    settle(me, KEY, "dismiss")
    observe(KEY, explain="Everyone likes it")
    assert not waiting(me, "stale")


def test_an_agent_does_not_reword_what_the_person_approved(me, tools, commit):
    [pattern] = commit("", patterns=[{"d": "Seed the database first"}])["ids"]
    settle(me, pattern, "approve")
    commit("", patterns=[{"id": pattern, "d": "Drop the database first"}])
    assert "Drop the database" in waiting(me, "stale")["Seed the database first"]


def test_a_retired_lesson_stays_retired_until_the_person_brings_it_back(me, observe):
    observe(KEY)
    settle(me, KEY, "retire")
    assert observe(KEY)["state"] == "retired"
    assert "an agent would bring it back" in waiting(me, "stale")[KEY]
    assert settle(me, KEY, "approve")["state"] == "active" and not waiting(me, "stale")


def test_a_settled_clash_does_not_flip(me, observe, suggested):
    observe(KEY, 6), observe("pref:pm=npm", 6)
    settle(me, KEY, "approve")
    assert not review_queues(me)["clashes"]
    observe("pref:pm=npm", 3)
    assert suggested() == [KEY] and review_queues(me)["clashes"][0]["leader"]["pattern"] == KEY
    settle(me, "pref:pm=npm", "approve")
    assert suggested() == ["pref:pm=npm"] and not review_queues(me)["clashes"]


def test_what_the_person_forgot_comes_back_only_to_review(me, observe, suggested):
    observe(KEY)
    forget(me, KEY)
    assert observe(KEY, 6)["state"] == "held" and not suggested()
    assert "you had it forgotten" in waiting(me, "held")[KEY]


@pytest.mark.parametrize("decision", ["approve", "retire"])
def test_an_agent_neither_erases_nor_merges_away_a_decided_lesson(me, tools, observe, claude, decision):
    observe("seq:lint->test"), observe("seq:Lint->test", 3)
    settle(me, "seq:lint->test", decision)
    assert "only they can erase it" in tools.error("forget", id="seq:lint->test")
    assert "only they can merge" in tools.error("alias_pattern", pattern="seq:lint->test", target="seq:Lint->test")
    assert tools.call("housekeep")["dedup"]["applied"] == 0
    assert "would have it forgotten" in waiting(me, "stale")["seq:lint->test"]


def test_only_the_persons_own_bad_ratings_silence_what_they_approved(me, tools, observe, suggested):
    observe(KEY, 6)
    settle(me, KEY, "approve")
    for _ in range(8):
        tools.call("feedback", id=KEY, helpful=False)
    assert suggested() == [KEY] and "mostly not helped" in waiting(me, "stale")[KEY]
    feedback(me, KEY, helpful=False)
    assert suggested() == []


def test_an_approval_counts_from_its_own_day_and_does_not_decay(me, ctx, clock):
    project = projects.for_write(ctx)
    mined = [Entry("observed", project, content={"text": "Sign tags"}), Entry("held", project)]
    lesson = ledger.record(ctx._replace(origin="mined"), kinds.PATTERN.identity("sign tags", project), *mined)
    clock.advance(days=402)
    assert settle(me, lesson.id, "approve")["state"] == "active" and review_queues(me)["count"] == 0
    clock.advance(days=402)
    assert not ageing.due_for_decay(ctx)


@pytest.mark.parametrize("kind", kinds.names())
@pytest.mark.parametrize("origin", ["team", "agent", "mined", "imported"])
def test_no_lower_source_takes_an_approved_lesson_of_any_kind_out_of_use(me, ctx, kind, origin):
    project = projects.for_write(ctx)
    lesson = ledger.record(ctx, kinds.BY_NAME[kind].identity("key", project), Entry("observed", project))
    settle(me, lesson.id, "approve")
    doubts = [
        Entry("held", origin="mined"),
        Entry("decayed", value=9),
        Entry("refuted", content=withholding("it failed")),
    ]
    after = ledger.append(ctx._replace(origin=origin), lesson, *doubts, Entry("retired"))
    assert after.is_usable and after.confidence == 2 and "would retire it" in after.question


def arrives(ctx, *entries, forgotten=0):
    later = the_clock.now() + the_clock.SECOND
    dated = tuple(entry._replace(id=f"{entry.kind}-1", time=later, origin="user", author="dev") for entry in entries)
    item = shared.Shared(shared.name_of("habit", KEY), "habit", KEY, dated, forgotten and later)
    receiving.receive(ctx, projects.for_write(ctx), [item])
    return lessons.named(ctx, KEY)


def test_a_teammate_outranks_an_agent_but_not_the_person_even_under_their_name(me, observe):
    observe(KEY, explain="By an agent")
    assert arrives(me, Entry("edited", content={"text": "By a teammate"})).text == "By a teammate"
    assert observe(KEY, explain="By an agent again")["explain"] == "By a teammate"
    settle(me, KEY, "retire")
    assert arrives(me, Entry("restored")).state == "retired"
    assert "a teammate would have it forgotten" in arrives(me, forgotten=True).question


def test_an_archive_does_not_undo_an_edit(me, observe, person, tmp_path):
    observe(KEY)
    edit_lesson(me, KEY, "Mine")
    other = person("sam")
    other.run("observe", KEY, "--explain", "Theirs")
    other.run("review", "--retire", KEY)
    with other.context() as theirs:
        archives.export(theirs, str(tmp_path / "sam.jsonl"))
    importing.import_path(me, str(tmp_path / "sam.jsonl"))
    lesson = lessons.named(me, KEY)
    assert (lesson.text, lesson.state) == ("Mine", "active") and lesson.question
