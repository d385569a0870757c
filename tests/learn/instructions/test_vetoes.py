import pytest
from support.hooks import Claude, learn
from support.machine import shared_data

from hardwon.model import clock as the_clock
from hardwon.store import lessons


def refuse(conversation, command, words="", then="", exit_code=0):
    conversation.refuse(command, words)
    if then:
        conversation.run(then, exit_code)
    conversation.answer()


@pytest.mark.parametrize(
    ("refused", "words", "then", "lesson"),
    [
        ("npm install", "use pnpm", "pnpm install", "Run `pnpm install`, not `npm install`"),
        ("npm install", "", "yarn install", "Run `yarn install`, not `npm install`"),
        ("cd web && npm install left-pad", "pnpm please", "pnpm add left-pad", "Run `pnpm add`, not `npm install`"),
        (
            "pytest tests/a.py | tail",
            "always go through uv",
            "uv run pytest tests/a.py",
            "`uv run pytest`, not `pytest`",
        ),
        ("npm install zod", "Can you use pnpm instead?", "pnpm add zod", "`pnpm add`, not `npm install`"),
        ("npm install", "use pnpm", "pnpm install 2>&1 | tail -3", "`pnpm install`, not `npm install`"),
        ("pytest", "run it through poetry", "poetry run pytest", "`poetry run pytest`, not `pytest`"),
        ("docker-compose up", "no, podman", "podman-compose up", "`podman-compose up`, not `docker-compose up`"),
        ("make test-all", "don't run the whole suite", "make test-unit", "`make test-unit`, not `make test-all`"),
    ],
)
def test_a_refusal_and_a_working_substitute_are_in_the_next_briefing(ctx, converse, refused, words, then, lesson):
    refuse(converse(), refused, words, then)
    told = converse().briefing
    assert lesson in told and words in told
    assert [(veto.audience, veto.reason) for veto in lessons.select(ctx, None, kinds=["veto"])] == [("me", words)]


@pytest.mark.parametrize(
    ("refused", "words", "then", "exit_code"),
    [
        ("npm install", "use pnpm", "pnpm install", 1),
        ("npm install", "use pnpm for now", "pnpm install", 0),
        ("git push", "rebase first", "git rebase main", 0),
        ("git commit -m x", "did the build pass?", "make build", 0),
        ("make test", "", "git status", 0),
        ("rm -rf build", "don't delete that", "ls build", 0),
        ("rm -rf build", "don't delete that", "make build", 0),
        ("rm -rf build", "use sudo", "sudo rm -rf build", 0),
    ],
)
def test_no_lesson_is_delivered_without_a_safe_and_lasting_substitute(converse, refused, words, then, exit_code):
    refuse(converse(), refused, words, then, exit_code)
    assert "refused" not in converse().briefing


@pytest.mark.parametrize(
    ("first", "second", "told"),
    [
        ("git commit -m 'Add tax'", 'git commit -m "Fix it"', "git commit"),
        ("pytest e2e -v", "pytest e2e", "pytest e2e"),
    ],
)
def test_a_message_or_verbosity_does_not_make_it_another_command(converse, first, second, told):
    for command in (first, second):
        refuse(converse(), command)
    assert f"Do not run `{told}` unless" in converse().briefing


def test_words_typed_as_the_next_prompt_are_the_reason(converse):
    conversation = converse()
    conversation.refuse("pip install requests")
    conversation.ask("we use uv")
    conversation.run("uv add requests")
    conversation.answer()
    assert "we use uv" in converse().briefing


def test_a_command_refused_in_two_conversations_becomes_a_lesson(machine, converse):
    first = converse()
    refuse(first, "make e2e 2>&1 | tail -5", "too slow")
    refuse(first, "make e2e")
    assert converse().briefing == ""
    refuse(converse(), "make e2e")
    told = converse().briefing
    assert "Do not run `make e2e`" in told and "too slow" in told
    assert converse(machine.repo("blog")).briefing == ""


def test_a_refusal_that_meant_not_yet_does_not_count(converse):
    refuse(converse(), "git push")
    second = converse()
    refuse(second, "git push")
    second.ask("Go ahead")
    second.run("git push")
    second.answer()
    assert converse().briefing == ""


def test_a_person_can_change_their_mind(converse):
    refuse(converse(), "npm install", "use pnpm", "pnpm install")
    refuse(converse(), "pnpm install", "use npm", "npm install")
    told = converse().briefing
    assert "Run `npm install`" in told and "Run `pnpm install`" not in told


def test_the_hook_finds_a_rejection_in_the_transcript(machine, shop):
    claude = Claude(machine, shop)
    claude.write_rejection("npm install", "use pnpm", timestamp=the_clock.iso(the_clock.now() - the_clock.MINUTE))
    claude.run("pnpm install")
    claude.stop()
    assert "Run `pnpm install`, not `npm install`" in Claude(machine, shop).start()


@pytest.mark.sqlite
@pytest.mark.parametrize("hooked", [True, False])
def test_a_substitute_in_the_transcript_counts_once_whether_or_not_its_hook_ran(machine, shop, hooked):
    claude = Claude(machine, shop)
    claude.write_rejection("npm install", "use pnpm", timestamp=the_clock.iso(the_clock.now() - the_clock.MINUTE))
    claude.write_call("pnpm install", "Done", call="second")
    if hooked:
        claude.run("pnpm install", tool_use_id="second")
    claude.stop()
    assert [step.action for step in claude.steps].count("pnpm install") == 1
    assert "Run `pnpm install`, not `npm install`" in Claude(machine, shop).start()


@pytest.mark.slow
def test_real_history_teaches_its_vetoes_and_no_others(machine):
    transcripts, trajectories = shared_data("transcripts"), shared_data("trajectories/developer-sessions.jsonl.gz")
    learn(machine, transcripts, trajectories)
    with machine.context() as ctx:
        active = {lesson.key for lesson in lessons.select(ctx, None, kinds=["veto", "preference"])}
    assert active == {"npm install", "mise run test:ci", "mise run test:integration"}


@pytest.mark.parametrize(
    ("line", "words", "then"),
    [
        ('git add -A && git commit -m "x"', "don't use git add -A, stage by name", "git add a.py"),
        ("npm run lint && npm test -- -u", "no, don't lint all of it", "npm run lint:changed"),
    ],
)
def test_only_the_command_that_the_words_name_is_taken_for_the_refused_one(ctx, converse, line, words, then):
    refuse(converse(), line, words, then)
    vetoed = [lesson.key for lesson in lessons.select(ctx, None, kinds=["veto"])]
    assert all(line.startswith(command) for command in vetoed)
