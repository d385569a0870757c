import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from hardwon.loops import entries, markup
from hardwon.loops.document import ACTIVE, Document
from hardwon.loops.entries import Entry
from hardwon.model.errors import InvalidInput

HEADINGS = [
    "# Objective",
    "# System Instructions (Read Only)",
    "# Active Context (Detailed)",
    "# Compacted History (Summarized)",
]
MARKUP = [
    *HEADINGS,
    *("---", "***", "**Step 7** [2026-03-02T09:30:00.000Z]", "*Action:* ", "*Result:* ", "*Outcome:* failed"),
    *("*Strategy:*", "**BLOCKER REPORTED:**", "**BLOCK RESOLVED (HUMAN INPUT):**", "**Summary up to Step 2**"),
    *("\n", "\n", "\n\n", "\r\n", "\r", "\u2028", "\\", "*", "#", " ", "```", "# Plan", ": ", "'", '"'),
]
pieces = st.lists(st.sampled_from(MARKUP) | st.text(max_size=6), max_size=12).map("".join)
texts = pieces.map(lambda text: markup.tidy(text, 4000))
steps = st.tuples(texts, texts, st.booleans(), texts).map(lambda fields: Entry("step", *fields))
others = st.tuples(st.sampled_from(["blocker", "answer", "summary"]), texts).map(lambda pair: Entry(*pair))


@settings(max_examples=300)
@given(pieces)
def test_escaping_can_always_be_undone(text):
    assert markup.unescape(markup.escape(text)) == text


@settings(max_examples=150)
@given(texts, st.lists(steps | others, max_size=4))
def test_any_text_comes_back_from_the_file_and_forges_nothing(objective, written):
    document = Document.new("task", objective, 1)
    for number, entry in enumerate(written, 1):
        document = document.with_added(ACTIVE, entries.render(entry._replace(number=number, time=number)))

    saved = document.text.encode().decode()
    read = Document.parse(saved, "task.md")

    assert read.objective == objective
    assert [entry._replace(number=0, time=0) for entry in read.entries()] == written
    assert [saved.count(heading) for heading in HEADINGS] == [1, 1, 1, 1]
    assert len(re.findall(r"\*\*Step \d", saved)) == sum(entry.kind == "step" for entry in written)


@given(texts.filter(bool), texts)
def test_front_matter_reads_the_same_in_any_yaml_parser(session_id, strategy):
    document = Document.new(session_id, "x", 1)
    document = document.with_state(document.state()._replace(strategy=strategy, current_step=3))

    assert Document.parse(document.text, "x").state()[:4] == (session_id, "IN_PROGRESS", 3, strategy)
    loaded = YAML(typ="safe").load(document.front)
    assert (loaded["session_id"], loaded.get("self_heal_strategy", "")) == (session_id, strategy)


YAML_PIECES = ["status", "current_step", "self_heal_strategy", "x", ": ", ":", "\n", "  ", "- ", "&a ", "*a", "? "]
YAML_PIECES += ["[", "]", "{", "}", "'", '"', "|", ">-", "# c", "3", "BLOCKED", "!!str ", "\t", "\x07", "%", "..."]


@pytest.mark.filterwarnings("ignore::ruamel.yaml.error.ReusedAnchorWarning")
@settings(max_examples=400)
@given(st.lists(st.sampled_from(YAML_PIECES), max_size=10).map("".join))
def test_front_matter_is_either_refused_by_line_or_survives_a_change(typed):
    document = Document.parse(f"---\nsession_id: task\n{typed}\n---\n", "task.md")
    try:
        state = document.state()._replace(current_step=9, strategy="", updated=5)
        changed = document.with_state(state)
    except InvalidInput as error:
        assert re.match(r"task\.md, line \d+: ", str(error))
    else:
        assert changed.state() == state


def test_ordinary_output_is_written_as_it_is():
    output = "--- FAIL: TestUp (0.1s)\n\n#include <a.h>\nC:\\src\\*.py\n**bold** # Objection"
    assert markup.escape(output) == output


def test_words_are_counted_by_spaces_and_unspaced_text_by_size():
    assert markup.count_words("**Step 3** [2026-03-02T09:30:00.000Z]\n*Action:*\tran  it") == 6
    assert markup.count_words("修复上传") == 4
    assert markup.count_words("x" * 600) == 100
