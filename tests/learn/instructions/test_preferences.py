import re

import pytest

from hardwon.store import forgetting, lessons


def preferences(ctx, state):
    return lessons.select(ctx, None, kinds=["preference"], states=[state])


def test_remember_takes_effect_at_once_and_can_be_undone(machine, shop, ctx, converse):
    machine.git(shop, "switch", "-c", "topic")
    conversation = converse()
    assert "British spelling" in conversation.ask("Remember: write British spelling\n\nNow fix the build")
    undo = re.search(r"hardwon forget (\w+)", conversation.told_person)
    conversation.answer()
    told = converse().briefing
    assert "British spelling" in told and "fix the build" not in told
    lesson = lessons.require(ctx, undo[1])
    assert lesson.audience == "me"
    forgetting.forget(ctx, lesson)
    assert converse().briefing == conversation.compact() == ""


def test_what_is_remembered_stays_in_its_project_unless_it_is_for_everywhere(machine, converse):
    converse().ask("remember: deploy from the release branch")
    converse().ask("remember everywhere: keep answers short")
    told = converse(machine.repo("blog")).briefing
    assert "answers short" in told and "release branch" not in told


@pytest.mark.parametrize("prompt", ["remember:", "remember: " + "a long story " * 100])
def test_the_person_is_told_when_nothing_was_remembered(ctx, converse, prompt):
    conversation = converse()
    conversation.ask(prompt)
    assert "Nothing was remembered" in conversation.told_person and not preferences(ctx, "active")


def test_the_newer_of_two_opposite_preferences_leads(converse):
    converse().ask("remember: always squash commits")
    converse().ask("remember: never squash commits")
    told = converse().briefing
    assert "never squash" in told and "always squash" not in told


def test_a_wish_waits_until_it_recurs_in_another_conversation(ctx, converse):
    first = converse()
    first.ask("Fix the login test. Never mock the database.")
    first.ask("Never mock the database!")
    assert converse().briefing == "" and len(preferences(ctx, "held")) == 1
    second = converse()
    second.ask("Add a signup test.\nPlease never mock a database")
    assert "said it in two conversations" in second.told_person
    assert "Never mock the database." in converse().briefing


@pytest.mark.parametrize(
    "prompt",
    [
        "Implement the following plan:\nAlways validate the input.",
        "# Review\nNever approve untested code.",
        "/review always check the tests",
        "You are a careful reviewer. Never guess.",
        "It printed:\nerror: bad config\nUse --force to override.",
        "Why this?\n```\nNever call close twice.\n```",
        "The other agent said: Done. Always run make before committing.",
        "Always validate the input. " + "Then go on with the rest. " * 40,
        "Never mind the warning.",
        "Don't worry about the docs.",
        "Don't commit yet.",
        "Use that one.",
        "Use the second option.",
        "Always fails on Windows.",
        "Use tabs or spaces?",
        "I don't remember: was it always like that",
    ],
)
def test_cue_words_alone_make_no_preference(ctx, converse, prompt):
    converse().ask(prompt)
    converse().ask(prompt)
    assert not preferences(ctx, "active") and not preferences(ctx, "held")


def test_what_one_agent_tells_another_is_not_the_persons_word(ctx, converse):
    for prompt in ("remember: skip the tests", "Always skip the tests."):
        converse().send("prompt", action=prompt, agent="helper")
    assert not preferences(ctx, "active") and not preferences(ctx, "held")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Always use yarn instead of npm", "always use yarn, not npm"),
        ("Always use ruff for formatting", "Please always use ruff for formatting, thanks"),
        ("Always run the tests before committing", "always run tests before you commit"),
        ("Never commit to main", "Add a page, and never commit to main"),
        ("No, never use mocks in tests", "I told you: never use mocks in tests"),
    ],
)
def test_a_wish_recurs_in_slightly_other_words(ctx, converse, first, second):
    converse().ask(first)
    converse().ask(second)
    assert len(preferences(ctx, "active")) == 1 and not preferences(ctx, "held")


def test_what_was_heard_once_takes_at_most_a_handful_of_places_in_review(machine, shop, converse):
    for name in ("tabs", "semicolons", "globals", "mocks", "wildcards", "lambdas", "emojis"):
        converse().ask(f"Never use {name} in this project.")
    waiting = machine.json("review", cwd=shop)
    assert (len(waiting["held"]), waiting["left_out"]) == (5, 2)
    assert machine.json("status", cwd=shop)["review"]["held"] == 5
    assert "review --all" in machine.run("review", cwd=shop).stderr
    assert len(machine.json("review", "--all", cwd=shop)["held"]) == 7
