"""Fixes from the past: recorded conversations, and what an older miner stored."""

import json

import pytest
from support.learning import NO_PYTEST

from hardwon import kinds
from hardwon.exchange.sync import shared
from hardwon.learn.failures import fixes, rejudging
from hardwon.lessons import evidence
from hardwon.model.ids import derived_id, new_id
from hardwon.model.lessons import Entry
from hardwon.store import ledger, lessons, traces

REFUSED = "Error: connect ECONNREFUSED 127.0.0.1:5432"


def transcript(shop, day, *calls):
    """Write a conversation of `(command, output, failed)` on a day of January, and return its path."""
    path, name, lines = shop.machine.home / f"{new_id()}.jsonl", new_id(), []
    for n, (command, output, failed) in enumerate(calls):
        base = {"sessionId": name, "cwd": str(shop.folder), "timestamp": f"2026-01-{day:02}T10:00:{n:02}Z"}
        use = {"type": "tool_use", "id": f"{day}-{n}", "name": "Bash", "input": {"command": command}}
        result = {"type": "tool_result", "tool_use_id": use["id"], "is_error": failed}
        result["content"] = f"Exit code 1\n{output}" if failed else output
        lines += [
            base | {"type": role, "message": {"content": [block]}}
            for role, block in (("assistant", use), ("user", result))
        ]
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return str(path)


TRAP = (("pytest a.py", NO_PYTEST, True), ("bin/test a.py", "1 passed", False))
LOCK = (
    ("git commit -m x", "fatal: Unable to create '/a/.git/index.lock': File exists.", True),
    ("rm .git/index.lock", "", False),
    ("git commit -m x", "", False),
)


def test_forks_of_one_transcript_count_once(shop):
    forks = [transcript(shop, 1, *TRAP[:length]) for length in (1, 2, 2)]
    report = shop.machine.json("learn", *forks, cwd=shop.folder)
    assert [lesson.confidence for lesson in shop.lessons()] == [1]
    assert not any(project["errors"] for project in report["projects"])
    shop.write("bin/test")
    assert "worked once" in shop.play(("pytest b.py", NO_PYTEST, 127)).said[0]


def test_learning_ends_with_each_projects_recurring_errors_and_what_waits_for_review(shop):
    once = (("make", "Error: schema is stale", True), ("make schema", "", False), ("make", "", False))
    paths = [transcript(shop, day, *TRAP, *LOCK, *(once if day == 1 else ())) for day in (1, 2, 3)]
    printed = shop.machine.run("learn", *paths, cwd=shop.folder).stdout
    assert '"pytest: command not found", in 3 conversations\n      Fix: run `bin/test ...` instead' in printed
    assert "`rm .git/index.lock`" in printed.partition("Not used until you decide")[2]
    assert "schema" not in printed


def older_fix(ctx, steps, *fields):
    """Store a fix as the first release did, from the first and last steps of a conversation."""
    first, *_, last = steps
    trace, fix = traces.get(ctx, first.trace), fixes.Fix(*fields)
    identity = kinds.FIX.identity(f"{derived_id('old', fix.error)}:01:{fix.remedy}", trace.project)
    verified = evidence.entry("verified", trace, last)._replace(content=fix.content())
    return ledger.record(ctx, identity, evidence.entry("observed", trace, first), verified)


def bystander(shop, command="terraform plan"):
    return shop.play(("npm test", REFUSED), command, "npm test").steps, "first", REFUSED, "npm test", command


def test_an_older_fix_that_its_steps_do_not_show_is_retired_on_this_machine_only(shop):
    learned = bystander(shop)
    with shop.machine.context(shop.folder) as ctx:
        old = older_fix(ctx, *learned)
    assert rejudging.REASON in shop.machine.run("why", old.id, cwd=shop.folder).stdout
    with shop.machine.context(shop.folder) as ctx:
        [retirement] = ledger.entries(ctx, old.id, ["retired"])
    assert not shared.is_news(retirement, was_retired=False)


@pytest.mark.parametrize("decision", [Entry("approved"), Entry("edited", content={"guard": 1})])
def test_an_older_fix_that_a_person_decided_on_stays(shop, decision):
    learned = bystander(shop)
    with shop.machine.context(shop.folder) as ctx:
        old = older_fix(ctx, *learned)
        ledger.append(ctx, old, decision._replace(project=old.project, origin="user"))
        rejudging.run_slice(ctx)
    assert "`terraform plan`" in shop.play(("npm test", REFUSED)).said[0]


def test_an_older_fix_whose_steps_are_gone_stays(shop):
    learned = bystander(shop)
    with shop.machine.context(shop.folder) as ctx, ctx.db.write():
        old = older_fix(ctx, *learned)
        ctx.db.execute("DELETE FROM steps")
        rejudging.run_slice(ctx)
        assert lessons.get(ctx, old.id).state == "active"


def test_an_older_fix_that_would_be_learned_again_stays(shop):
    steps = shop.meet_trap().steps
    with shop.machine.context(shop.folder) as ctx:
        old = older_fix(ctx, steps, "instead", "pytest: command not found", "pytest {args}", "bin/test {args}")
        rejudging.run_slice(ctx)
        assert lessons.get(ctx, old.id).state == "active"


def test_a_pointer_to_a_file_opens_but_is_said_only_if_a_person_vouched_for_it(shop):
    failure = ("make serve", "KeyError: 'STRIPE_URL'")
    steps = shop.play(failure, "edit app.toml", "make serve").steps
    with shop.machine.context(shop.folder) as ctx:
        old = older_fix(ctx, steps, "edit", failure[1], "make serve", "", ("app.toml",))
    assert not shop.play(failure).said[0]
    assert [lesson.state for lesson in shop.lessons()] == ["retired"]
    shop.machine.run("review", "--approve", old.id, cwd=shop.folder)
    assert "look at app.toml" in shop.play(failure).said[0]


def test_older_fixes_are_judged_a_slice_at_a_time(shop, monkeypatch):
    monkeypatch.setattr(rejudging, "_SLICE", 2)
    learned = [bystander(shop, f"./{name}.sh") for name in "abc"]
    with shop.machine.context(shop.folder) as ctx:
        ids = [older_fix(ctx, *each).id for each in learned]
        for retired in (2, 3):
            rejudging.run_slice(ctx)
            assert [lesson.state for lesson in lessons.many(ctx, ids)].count("retired") == retired
