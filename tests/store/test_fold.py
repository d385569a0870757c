from typing import get_args

from hypothesis import given
from hypothesis import strategies as st

from hardwon.model.lessons import RULE, UNIVERSAL, Entry, EntryKind, Identity, Origin, fold
from hardwon.model.settings import Settings

SETTINGS = Settings("", "", "")
HABIT = Identity("habit", "pref:pm=pnpm")


def folded(*entries):
    numbered = [entry._replace(time=n + 1, origin=entry.origin or "agent") for n, entry in enumerate(entries)]
    return fold(HABIT.id, HABIT, numbered, SETTINGS)


ENTRIES = st.builds(
    Entry,
    kind=st.sampled_from(get_args(EntryKind)),
    project=st.sampled_from(["", "a", "b"]),
    value=st.integers(0, 100),
    trace=st.sampled_from(["", "t", "u"]),
    content=st.none() | st.fixed_dictionaries({"text": st.text(max_size=2)}),
    id=st.uuids().map(str),
    time=st.integers(1, 4),
    origin=st.sampled_from(get_args(Origin)),
)


@given(st.lists(ENTRIES, max_size=12), st.randoms())
def test_the_order_of_arrival_does_not_matter(entries, random):
    lesson = fold(HABIT.id, HABIT, entries, SETTINGS)
    assert fold(HABIT.id, HABIT, random.sample(entries, len(entries)), SETTINGS) == lesson
    assert 0 <= lesson.score <= 100 and lesson.confidence >= 0


def test_mined_evidence_counts_once_a_trace_and_being_shown_not_at_all():
    mined = [Entry(kind, trace="t", origin="mined") for kind in ("verified", "verified", "helped", "shown")]
    assert folded(*mined).confidence == 1
    assert folded(*mined, Entry("observed", trace="t")).confidence == 1
    assert folded(*mined, Entry("helped", trace="u", origin="mined")).confidence == 2


def test_an_import_raises_the_count_and_never_adds_to_it():
    assert folded(Entry("observed"), Entry("imported", value=7), Entry("imported", value=4)).confidence == 7


def test_a_rule_with_evidence_in_two_projects_is_universal():
    assert folded(*[Entry("observed", "a")] * 9, Entry("observed", "")).level == RULE
    assert folded(*[Entry("observed", "a")] * 9, Entry("observed", "b")).level == UNIVERSAL


def test_a_miner_undoes_neither_an_edit_nor_a_person_s_retirement():
    mined = Entry("verified", content={"text": "mined"}, origin="mined")
    lesson = folded(mined, Entry("edited", content={"text": "mine"}), Entry("retired", origin="user"), mined)
    assert (lesson.text, lesson.state) == ("mine", "retired")
