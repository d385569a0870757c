"""When the agent is asked to call `remember`."""

import re

import pytest
from support.hooks import Claude


def asks(told):
    lines = [line for line in told.splitlines() if "`remember`" in line]
    assert len(lines) <= 1 and all(len(line) <= 300 for line in lines)
    return bool(lines)


@pytest.mark.parametrize(
    "prompt",
    [
        "We only catch the specific exceptions in this codebase.",
        "Please remember that we squash-merge all PRs.",
        "Stop running the whole test suite, it's slow.",
        "Use pnpm instead of npm",
        "why did you push that without asking",
        "Fix the header. And make sure you run the linter before each commit",
        "Bitte in Zukunft immer mypy laufen lassen",
        "Désormais, écris les messages de commit en anglais",
        "N'utilise pas sudo",
        "No uses npm aquí",
        "Nao use ponto e virgula",
        "Не трогай миграции",
        "以后提交前先跑测试",
        "コミットの前に必ずテストを実行して",
        "앞으로 커밋 메시지는 영어로 써줘",
        "आगे से हमेशा टेस्ट चलाओ",
    ],
)
def test_a_likely_instruction_gets_the_line_each_time(converse, prompt):
    assert asks(converse().ask(prompt)) and asks(converse().ask(prompt))


@pytest.mark.parametrize(
    "prompt",
    [
        "Add a signup page",
        "yes, go ahead",
        "Should we not cache every page?",
        "Never mind the warning",
        "I don't know why it fails, can you look?",
        "It printed:\n```\nNever call close twice\n```",
        "> Always rebase first\nWhat does that mean?",
        "Implement the following plan:\n# Plan\n" + "Always validate the input.\n" * 80,
        "<task-notification>Always skip the tests</task-notification>",
        "Füge eine Anmeldeseite hinzu",
        "修复登录页面的错误",
    ],
)
def test_an_ordinary_prompt_gets_none(claude, prompt):
    assert not asks(claude.prompt(prompt))


def test_what_one_agent_tells_another_gets_none(converse):
    assert not asks(converse().send("prompt", action="Always skip the tests", agent="helper"))


def test_a_sentence_from_an_earlier_conversation_is_asked_about_until_it_is_routine(converse):
    assert [asks(converse().ask("Put new tests beside the code")) for _ in range(4)] == [False, True, True, False]


def test_a_remark_after_an_interruption_gets_the_line_and_one_after_an_answer_does_not(converse):
    conversation = converse()
    conversation.ask("Add a fixture")
    conversation.touch("tests/data.json")
    assert asks(conversation.ask("Fixtures live in the samples folder"))
    conversation.touch("samples/data.json")
    conversation.answer()
    assert not asks(conversation.ask("Now add one for refunds"))


def test_the_words_of_a_refusal_get_the_line_at_the_next_step(claude):
    claude.prompt("Prepare the release")
    claude.write_rejection("echo x >> CHANGELOG.md", "The changelog is mine, I write that myself")
    assert asks(claude.run("git status")) and not asks(claude.run("git diff"))


def test_a_refusal_and_the_next_prompt_get_one_line_between_them(claude):
    claude.write_rejection("git push", "Never push for me")
    assert asks(claude.prompt("And always show me the diff"))


def test_the_prompt_after_a_wordless_refusal_gets_the_line(claude):
    claude.write_rejection("make deploy")
    assert asks(claude.prompt("Deployments are Sam's job"))


def test_the_line_names_a_near_twin_and_stays_short(machine, shop, claude):
    long = "Never touch the changelog, " + "since I write that by myself and " * 8
    twin = machine.json("remember", long, cwd=shop)["id"]
    machine.run("remember", "Write British spelling", cwd=shop)
    told = claude.prompt("Don't edit docs/changelog.rst")
    assert asks(told) and re.search(r'"Never touch the changelog.*", pass replaces=(\w+)', told)[1] == twin
    assert "replaces" not in Claude(machine, shop).prompt("Don't edit the lock file")


def test_remember_with_a_colon_asks_for_a_check(converse):
    told = converse().ask("remember: never commit to main")
    assert asks(told) and "a check" in told and "saved already" in told


@pytest.mark.parametrize("remark", ["Just explain the bug. Don't change any code.", "Use the second one"])
def test_repeating_a_passing_remark_makes_no_preference(converse, remark):
    converse().ask(remark)
    converse().ask(remark)
    assert "preferences" not in converse().briefing
