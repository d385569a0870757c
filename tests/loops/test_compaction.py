import re

import pytest

from hardwon.loops.markup import count_words


def test_the_warning_comes_above_three_thousand_words(loop):
    for _ in range(4):
        loop.log("go", "word " * 600)
    assert "(Context size: 3000 words)" in loop.log("go", "word " * 563)
    assert re.match(r"Logged step 6\.\n\nWARNING:.* 3008 words.*compact_memory", loop.log("go", "on"))
    loop.compact()
    assert "Context size" in loop.log()


@pytest.mark.parametrize("result", ["上传失败了" * 180, "QUJD" * 1000])
def test_text_without_spaces_brings_the_warning_too(loop, result):
    assert ["WARNING" in loop.log("go", result) for _ in range(5)][::4] == [False, True]


def test_compacted_steps_stay_searchable_and_what_matters_stays_in_view(loop, tools):
    loop.log("tuned the zanzibar cache")
    loop.fail("pip install fastcsv", "error: no wheel for this platform", "Use the standard library")
    loop.fail("make lint", "error: unused import", "Remove it")
    loop.ask("Which bucket?", "Use staging-eu.")
    loop.compact("First part.")
    loop.log("make lint")
    loop.compact("Second part.")

    text = loop.read()
    assert "zanzibar" not in text and ">>>zanzibar<<<" in tools.text("mem_recall", q="zanzibar")
    for kept in ("handle large files", "Which bucket?", "Use staging-eu.", "fastcsv → error: no wheel", "First part."):
        assert text.count(kept) == 1
    assert "make lint" not in text


def test_the_history_is_bounded_and_what_leaves_it_can_be_found(loop, tools):
    loop.compact("The quokka summary. " + "filler " * 300)
    for n in range(30):
        loop.fail(f"try approach-{n} " + "with flags " * 9, "error: it broke " * 9, "Try the next one " * 6)
        loop.ask(f"Question {n}? " + "why " * 30, f"Answer {n}. " + "because " * 30)
        loop.compact(f"Summary {n}. " + "filler " * 300)

    text = loop.read()
    assert count_words(text) < 3000
    assert all(newest in text for newest in ("approach-29", "Answer 29.", "Summary 29."))
    assert "quokka" not in text and ">>>quokka<<<" in tools.text("mem_recall", q="quokka")


@pytest.mark.parametrize(
    "result", [" ".join(f"word{n}" for n in range(3100)), "上传失败了" * 900], ids=["words", "CJK"]
)
def test_one_long_result_is_enough_for_the_warning(loop, result):
    assert "WARNING" in loop.log("go", result)


def test_the_middle_of_a_long_result_can_be_found_after_compaction(loop, tools):
    loop.log("go", "before " * 900 + "wombat " + "after " * 900)
    loop.compact()
    assert ">>>wombat<<<" in tools.text("mem_recall", q="wombat")


@pytest.mark.sqlite
def test_a_note_below_a_failure_is_kept_once(loop):
    loop.fail("make deploy", "error: no credentials", "Ask for them")
    loop.edit("*Strategy:* Ask for them\n", "*Strategy:* Ask for them\n\nNever touch production.\n")
    loop.compact()
    assert loop.read().count("Never touch production.") == 1
