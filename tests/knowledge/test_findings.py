import json

import pytest

from hardwon.model import clock as the_clock
from hardwon.model.lessons import Entry, Identity
from hardwon.store import ledger, lessons, projects

FINDING = "The deadlock comes from taking the ledger lock inside the retry callback; always release it before sleeping."


@pytest.mark.parametrize("query", ["deadlock callback", "src/billing/worker.py"])
def test_a_finding_is_dated_history_found_by_its_words_or_its_files(ctx, converse, tools, query):
    conversation = converse()
    conversation.ask("Why does it hang?")
    conversation.touch("src/billing/worker.py", "read")
    conversation.answer(FINDING)
    conversation.ask("Thanks")
    conversation.answer("You are welcome.")
    found = json.dumps(tools.call("mem_recall", q=query))
    assert "ledger lock" in found and the_clock.iso(the_clock.now())[:7] in found
    assert not lessons.select(ctx, None, states=["active", "held"]) and converse().briefing == ""


@pytest.mark.parametrize(
    ("trigger", "path", "fits"),
    [
        ("path:src/schema.sql", "src/schema.sql", True),
        ("path:*.sql", "db/old/schema.sql", True),
        ("path:docs/*.md, db/**/*.sql", "db/schema.sql", True),
        ("path:db/", "db/old/schema.sql", True),
        ("when:editing `schema.sql` by hand", "db/schema.sql", True),
        ("path:src/*.sql", "src/old/schema.sql", False),
        ("path:schema.sql", "db/old_schema.sql", False),
        ("when:the db is slow", "db/schema.sql", False),
    ],
)
def test_a_lesson_about_a_file_is_said_once_when_the_file_is_first_touched(machine, ctx, converse, trigger, path, fits):
    project = projects.for_write(ctx)
    content = {"text": "Regenerate the client afterwards", "trigger": trigger}
    ledger.record(ctx, Identity("pattern", "regenerate", project), Entry("observed", project, content=content))
    conversation = converse()
    assert conversation.briefing == conversation.touch("README.txt", "read") == ""
    assert ("Regenerate the client" in conversation.touch(path, "read")) == fits
    assert conversation.touch(path) == converse(machine.repo("blog")).touch(path) == ""
