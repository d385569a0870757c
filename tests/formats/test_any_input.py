"""Whatever a file holds, it is read or refused with a message. Those parsers not here have such tests of their own."""

import copy
import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import samples
from support.filled import contents, fill

from hardwon.clients.recordings import Recording
from hardwon.exchange.rules import block
from hardwon.exchange.sync import wire
from hardwon.loops.document import Document
from hardwon.model.errors import InvalidInput, Refused
from hardwon.operations.archives import export
from hardwon.operations.importing import import_path
from hardwon.parsing import shell, tokenizer

ODD_VALUES = st.sampled_from(
    [
        *(None, True, -1, 0, 2**63 - 1, 10**30, 1.5, 1e308, float("nan"), [], {}, [1], [[]], [{}], {"a": [1]}),
        *("", " ", "x", "*", "\ud800", "a\0b", "[]", "{}", "x" * 600, "0001-01-01T00:00+05:00", "9999-12-31"),
    ]
)
MARKDOWN = st.lists(
    st.sampled_from(
        [
            *(
                "\n",
                "\n",
                "\r\n",
                "\r",
                " ",
                "    ",
                "\u2028",
                "- ",
                "1. ",
                "> ",
                "# ",
                "---\n",
                "***\n",
                "|",
                "**",
                ":",
            ),
            *("`", "```", "~~~", "<!--", "-->", "Never push", "`pref:a=b`", "`fix:", " (conf: 7)", "é", "解", "[x] "),
            *(f"{block.START}\n", f"{block.END}\n", "**Step 9** [", "*Action:* ", "# Objective\n", "9" * 30),
        ]
    ),
    max_size=25,
).map("".join)
WORDS = st.text("aAbZ19 \n_-./:'’éİßﬁ解析ｶ\u0301\u200b\0😀")
on_a_store = settings(max_examples=40)


def places_in(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places_in(value[key])


@st.composite
def spoiled(draw, sound):
    """`sound` with one of its values, at any depth, replaced."""
    document = copy.deepcopy(sound)
    holder, key = draw(st.sampled_from(list(places_in(document))))
    holder[key] = draw(ODD_VALUES)
    return document


def saved(path, *records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return str(path)


def import_twice(ctx, path):
    """It is refused and changes nothing, or is taken and then holds nothing new."""
    before = contents(ctx.db)
    try:
        import_path(ctx, path)
    except (InvalidInput, Refused):
        assert contents(ctx.db) == before
    else:
        assert import_path(ctx, path).total("imported") == 0


@pytest.fixture
def ctx(machine):
    with machine.context(origin="user") as ctx:
        yield ctx


@given(MARKDOWN, st.sampled_from([block.append, block.prepend]), st.sampled_from(["\n", "\r\n"]))
def test_a_block_put_into_any_text_is_found_and_comes_out_without_a_trace(text, put, newline):
    text = text.replace("hardwon", "other").replace("\r", "").replace("\n", newline)
    marked = put(text, block.enclose(["- Never push"], newline), newline)
    assert block.remove(marked, block.find(marked, "AGENTS.md")) == text


@on_a_store
@given(text=MARKDOWN)
def test_any_markdown_is_imported_as_rules_or_refused(machine, ctx, text):
    (machine.home / "AGENTS.md").write_bytes(text.encode())
    import_twice(ctx, str(machine.home / "AGENTS.md"))


@given(MARKDOWN, st.integers(0, len(samples.LOOP_FILE)))
def test_anything_typed_into_a_loop_file_is_kept_or_refused(typed, at):
    text = samples.LOOP_FILE[:at] + typed + samples.LOOP_FILE[at:]
    with suppress(InvalidInput):
        document = Document.parse(text, "loop.md")
        again = Document.parse(document.text, "loop.md")
        assert document.text.split() == text.split()
        assert (again.state(), again.entries()) == (document.state(), document.entries())


def test_any_archive_is_taken_whole_or_not_at_all(machine, tools, ctx):
    fill(tools)
    path = machine.home / "memory.jsonl"
    export(ctx, str(path))

    @on_a_store
    @given(spoiled([json.loads(line) for line in path.read_text().splitlines()]))
    def check(records):
        import_twice(ctx, saved(path, *records))

    check()


@on_a_store
@given(listing=spoiled(samples.LISTING))
def test_any_listing_of_patterns_is_imported_or_refused(machine, ctx, listing):
    import_twice(ctx, saved(machine.home / "list.json", listing))


@given(spoiled(samples.SHARED))
def test_any_shared_file_is_refused_or_can_be_passed_on_unchanged(document):
    try:
        lesson = wire.read_file(json.dumps(document))
    except InvalidInput:
        return
    if lesson.entries or lesson.forgotten:
        again = wire.read_lesson(json.loads(json.dumps(wire.dump_lesson(lesson), ensure_ascii=False).encode()))
        assert again._replace(skipped=lesson.skipped, unknown_fields=lesson.unknown_fields) == lesson


@pytest.mark.parametrize("client", samples.TRANSCRIPTS)
@given(data=st.data())
def test_any_transcript_gives_events_in_order_or_is_refused(tmp_path, client, data):
    path = saved(tmp_path / "one.jsonl", *data.draw(spoiled(samples.TRANSCRIPTS[client])))
    with suppress(InvalidInput):
        for event in Recording(path).events():
            assert all(isinstance(text, str) for text in (event.conversation, event.action, event.output, event.tool))
            assert 0 < event.time < 2**63


@given(st.text("ab= \n\t\\'\"`$(){}<>|&;#", max_size=30))
def test_shell_splitting_invents_no_text(line):
    words = [word for command in shell.split(line) for word in command.env + command.words]
    remaining = iter(line)
    assert all(words)
    assert all(char in remaining for char in "".join("".join(words).split()))


@given(WORDS, WORDS)
def test_the_terms_of_a_text_are_those_of_its_parts(first, second):
    found = tokenizer.terms(f"{first} {second}")
    assert found == tokenizer.terms(first) + tokenizer.terms(second)
    assert all(term.split() == [term] for term in found)
