import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hardwon.parsing.tokenizer import content_terms
from hardwon.store.search.snippets import snippet

TEXTS = {
    "ticket": "Closed ABC-123 at last",
    "other ticket": "Opened ABC-456 and XYZ-123",
    "rust": "Prefer std::vec here",
    "option": "Never push with --force",
    "force": "The force of habit",
    "accent": "Le café est fermé",
    "chinese": "今天我们的数据库连接失败了三次",
    "russian": "Ошибка подключения",
    "hindi": "डेटाबेस कनेक्शन विफल",
    "camel": "parseConfig throws on empty input",
    "parts": "parse each config",
    "path": "Edited src/billing/invoice_totals.py",
    "language": "Ported to C++ from Fortran",
    "verb": "We migrated the tables",
}


def test_each_query_finds_its_text_first(memory):
    name_of = {memory.note(text): name for name, text in TEXTS.items()}
    expected = {
        "ABC-123": "ticket",
        "std::vec": "rust",
        "--force": "option",
        "café": "accent",
        "CAFE": "accent",
        "cafe\u0301": "accent",
        "连接": "chinese",
        "ОШИБКА": "russian",
        "कनेक्शन": "hindi",
        "parse_config": "camel",
        "parseconfig": "camel",
        "invoice_totals.py": "path",
        "billing": "path",
        r"src\billing": "path",
        "c++": "language",
        "table migrations": "verb",
    }
    assert {query: name_of[memory.find(query)[0]] for query in expected} == expected


@pytest.mark.parametrize(
    "forms",
    [
        "migrate migrates migrated migrating migration migrations",
        "retry retries retried retrying",
        "cache caches cached caching",
        "run runs running ran",
        "connect connected connection connections",
        "index indexes indexed indices",
        "deploy deploys deployed deployment",
        "code coded coding",
        "fail failed failing failure failures",
        "configure configured configuration",
        "optimize optimise optimized optimization optimisation",
        "schedule scheduler scheduling",
        "API APIs api",
        "install installs installed installation",
        "process processes processed processing",
        "add adds added adding",
        "alias aliases",
        "cookie cookies",
        "setting settings",
        "embed embedded embedding",
    ],
)
def test_forms_of_a_word_are_one_term(forms):
    assert len(content_terms(forms)) == 1, content_terms(forms)


def test_a_hash_is_one_term():
    assert content_terms("at 3fa9c0b17d") == {"3fa9c0b17d"}


def test_words_that_only_look_alike_stay_apart():
    assert len(content_terms("plan plane string strip stripe state status")) == 7


@pytest.mark.parametrize("query", ["sourdough bread", "the and of with", "how to make sourdough bread", "", "?!"])
def test_an_unrelated_query_finds_nothing(memory, query):
    memory.note("Make the build of the docs work with Sphinx")
    assert memory.find(query) == []


def test_no_query_is_an_error(memory):
    wanted = memory.note("Rotate the signing keys")
    for noise in ['"', "NEAR(", "a:b", "* OR AND NOT", "^x -y +z", "'; DROP TABLE steps; --", "\0", "#p", "x" * 5000]:
        assert memory.find(f"signing {noise}") == [wanted]

    @settings(max_examples=60)
    @given(st.text())
    def any_text(query):
        memory.find(query)

    any_text()


@given(st.text(), st.text(), st.integers(20, 240))
def test_a_snippet_is_a_bounded_piece_of_its_text(before, after, width):
    text = f"{before} needle {after}".translate(dict.fromkeys(map(ord, "<>.")))
    shown = snippet(text, "needles", width)
    bare = shown.replace(">>>", "").replace("<<<", "").strip(".")
    assert ">>>needle" in shown
    assert bare in " ".join(text.split())
    assert len(bare) <= width
    assert len(bare.split()) <= 32


def test_a_snippet_shows_the_passage_with_most_of_the_query():
    text = "A timeout once. " + "Filler words here. " * 50 + "Then the redis timeout came back. " + "More filler. " * 50
    shown = snippet(text, "redis timeout", 60)
    assert shown.startswith("...") and shown.endswith("...")
    assert ">>>redis timeout<<<" in shown


def test_a_snippet_marks_only_the_characters_asked_for():
    assert snippet("我们的数据库连接失败了", "数据库") == "我们的>>>数据库<<<连接失败了"
