import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardwon.clients.setup import jsonc

values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=3),
    max_leaves=8,
)
objects = st.dictionaries(st.text(max_size=4), values, min_size=1, max_size=4)
indents = st.sampled_from([None, 2, 4, "\t"])


@given(objects, indents)
def test_plain_json_is_read_as_the_standard_library_reads_it(data, indent):
    assert jsonc.parse(json.dumps(data, indent=indent)).value == data


@given(objects, values, indents, st.sampled_from(["\n", "\r\n"]), st.sampled_from(["", " // why", ", /* , } */"]))
def test_removing_what_was_added_gives_back_every_byte(data, value, indent, newline, ending):
    text = json.dumps(data, indent=indent)
    text = (text[:-2] + ending + "\n}" if indent else text).replace("\n", newline)
    added = jsonc.put(text, ("hardwon",), value, newline)
    assert jsonc.parse(added).value == data | {"hardwon": value}
    assert jsonc.remove(added, ("hardwon",)) == text


@given(objects, indents, st.data())
def test_any_member_can_be_removed(data, indent, draw):
    key = draw.draw(st.sampled_from(sorted(data)))
    remaining = json.loads(jsonc.remove(json.dumps(data, indent=indent), (key,)))
    assert remaining == {name: value for name, value in data.items() if name != key}


@given(st.text(alphabet='{}[]",:/*\\ \n1a', max_size=20))
def test_any_text_is_parsed_or_refused_with_a_position(text):
    try:
        end = jsonc.parse(text).end
    except json.JSONDecodeError as error:
        end = error.pos
    assert 0 <= end <= len(text)


def test_a_comment_stays_with_its_line():
    text = '{\n  "a": "http://x" // about a\n  // the end\n}'
    assert jsonc.put(text, ("b",), 2) == '{\n  "a": "http://x", // about a\n  "b": 2\n  // the end\n}'


def test_deep_nesting_is_refused_rather_than_overflowing():
    with pytest.raises(json.JSONDecodeError, match="Nested"):
        jsonc.parse("[" * 100_000)
