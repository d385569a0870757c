import pytest

from hardwon.store.search import index, lookup, query
from hardwon.store.search.index import Document


def test_a_step_is_found_through_its_neighbours(memory):
    steps = memory.task(
        "Chores", "ls", "pwd", "date", "Which port does Grafana listen on?", "It is 3001", "id", "whoami"
    )
    found = memory.find("grafana port")
    assert found[:2] == steps[3:5]
    assert steps[0] not in found


def test_one_word_finds_only_the_records_that_hold_it(memory):
    steps = memory.task("Chores", "ls", "MemoryError in the parser", "pwd")
    assert memory.find("MemoryError") == [steps[1]]
    assert [hit["tbl"] for hit in memory.hits("chores", t="task")] == ["traces"]


def test_no_step_borrows_from_another_task(memory):
    (asked,) = memory.task("One", "Which port does Grafana listen on?")
    memory.task("Two", "It is 3001")
    assert memory.find("grafana port") == [asked]


def test_a_step_is_found_through_its_task(memory):
    wanted = memory.task("Upgrade Kafka", "ls", "pwd", "date", "restart the broker")[-1]
    memory.task("Upgrade RabbitMQ", "ls", "pwd", "date", "restart the broker")
    assert memory.find("kafka broker", t="trace_steps")[0] == wanted


def test_a_fact_is_found_through_its_entity(memory):
    wanted = memory.note("Billing", obs=["The timeout is 30 seconds"])
    memory.note("Shipping", obs=["The timeout is 50 seconds"])
    assert memory.find("billing timeout", t="observations")[0] == wanted


def test_all_kinds_are_ranked_on_one_scale(memory):
    memory.patterns("Name each redis key after its owner")
    best = memory.note("Redis eviction drops sessions")
    memory.task("Chores", "redis-cli ping")
    hits = memory.hits("redis eviction sessions")
    assert hits[0]["id"] == best
    assert {hit["tbl"] for hit in hits} == {"patterns", "entities", "trace_steps"}
    assert [hit["rank"] for hit in hits] == sorted(hit["rank"] for hit in hits)


def test_the_runs_of_a_command_do_not_bury_its_lesson(memory):
    (lesson,) = memory.patterns("Run pytest through uv, or the plugins are missing")
    trace = memory.tools.call("mem_start_task", d="Chores")["tid"]
    for n in range(50):
        memory.tools.call(
            "mem_record_step", tid=trace, action=f"pytest -k case{n}", result="one more line passed\n" * 9
        )
    assert lesson in memory.find("pytest")


def test_one_entitys_facts_do_not_fill_the_result(memory):
    other = memory.note("Mailer", obs=["The timeout differs by region and season"])
    memory.note("Billing", obs=[f"The timeout of worker w{n} is long" for n in range(12)])
    assert other in memory.find("timeout")


def test_the_newer_of_equals_comes_first(memory, clock):
    older = memory.note("Vacuum weekly")
    clock.advance(days=1)
    newer = memory.note("Vacuum nightly")
    assert memory.find("vacuum") == [newer, older]


def test_evidence_outweighs_recency(memory, clock):
    (proven,) = memory.patterns("Vacuum weekly")
    memory.patterns("Vacuum weekly")
    clock.advance(days=1)
    (newer,) = memory.patterns("Vacuum nightly")
    assert memory.find("vacuum") == [proven, newer]


def test_filters_by_project_and_type(memory):
    ours, theirs = memory.note("Rotate keys", j="shop"), memory.note("Rotate keys", j="blog")
    shared, person = memory.note("Rotate logs", j="*"), memory.note("Rotate on call", j="shop", t="person")
    assert set(memory.find("rotate")) == {ours, theirs, shared, person}
    assert set(memory.find("rotate", j="shop")) == {ours, shared, person}
    assert memory.find("rotate", t="person") == [person]
    assert memory.find("rotate", t="person", j="blog") == []


def test_a_changed_record_is_found_by_its_new_words_only(memory):
    note = memory.note("Runs on Heroku", name="Hosting")
    memory.note("Runs on Fly", name="Hosting")
    assert (memory.find("heroku"), memory.find("fly")) == ([], [note])


@pytest.fixture
def crowded(machine):
    """Three old documents, under more new ones with the same words than a search will look at."""
    texts = [("pattern", "timeout"), ("step", "retry timeout"), ("entity", "zeppelin")]
    texts += [("step", f"{word} n{n}") for n in range(2 * lookup.KEYS_PER_TERM_OF_FEW) for word in ("retry", "timeout")]
    with machine.context() as ctx:
        with ctx.db.write():
            for time, (kind, text) in enumerate(texts):
                index.put(ctx, Document(text, kind, [""], text, "", time))
        yield ctx


def test_old_documents_are_not_buried_by_new_ones(crowded):
    assert query.search(crowded, "timeout", None)[0].id == "timeout"
    assert query.search(crowded, "timeout retry", None)[0].id == "retry timeout"
    assert query.search(crowded, "timeout retry zeppelin", None)[0].id == "zeppelin"


def test_as_many_hits_come_as_were_asked_for(crowded):
    assert len(query.search(crowded, "retry", None, limit=250)) == 250


@pytest.mark.parametrize(
    ("task", "lesson", "briefed", "unasked"),
    [
        ("Speed up the CSV upload", "Stream large CSV uploads rather than reading them whole", True, True),
        ("Why does the Stripe webhook fire twice?", "Make webhook handlers idempotent: Stripe retries", True, True),
        ("Speed up the CSV upload", "Stream each large upload", True, False),
        ("Add a login page", "Add an index for slow queries", False, False),
        ("Update the README", "Update the lock file after changing dependencies", False, False),
    ],
)
def test_relevance_in_a_store_of_one_lesson(machine, memory, task, lesson, briefed, unasked):
    memory.patterns(lesson)
    assert bool(memory.tools.call("mem_get_briefing", d=task)["pat"]) == briefed
    with machine.context() as ctx:
        assert any(hit.relevance >= query.CLEARLY_RELATED for hit in query.search(ctx, task, None)) == unasked


def test_a_store_on_one_subject_still_briefs_on_it(memory):
    memory.patterns(*(f"Stream upload number {n}. Take care of the buffer size" for n in range(30)))
    assert memory.tools.call("mem_get_briefing", d="Speed up the CSV upload")["pat"]
