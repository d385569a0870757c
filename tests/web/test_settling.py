"""Making a lesson go away, undoing that, merging, and emptying the review queue."""

import pytest
from support import web

from hardwon import kinds
from hardwon.lessons import proposals, statements
from hardwon.model.lessons import Entry
from hardwon.operations.tools import instinct_habits, rule_files
from hardwon.store import ledger, lessons, notices, projects

RULE = "seq:lint->test"


@pytest.fixture
def agent(machine, scene):
    with machine.context(scene.folder) as ctx:
        yield ctx


@pytest.fixture
def state(agent):
    def state(text, times=1, project=None):
        """An agent states a pattern."""
        identity, content = statements.pattern(project or projects.for_write(agent), text)
        return ledger.record(agent, identity, *[Entry("observed", identity.project, content=content)] * times)

    return state


def forget(ui, lesson):
    return ui.press(ui.follow(ui.get(f"lessons/{lesson}"), "Forget…"), "Forget for good")


def test_undoing_a_retirement_leaves_the_lesson_exactly_as_it_was(ui, agent, scene):
    proposals.make(agent, lessons.get(agent, scene.held), proposals.Proposal("it forces", {"reason": "To be tidy"}))
    ui.post(f"lessons/{scene.stale}/settle", decision="approve")
    for lesson in (scene.held, scene.stale):
        before = lessons.get(agent, lesson)
        ui.press(ui.get(f"lessons/{lesson}"), "Retire")
        assert lessons.get(agent, lesson).state == "retired"
        assert "Brought back" in ui.press(ui.last, "Undo")
        assert lessons.get(agent, lesson) == before
    # The person's approval still stands, so an agent can only ask for it to be retired.
    assert ledger.append(agent, before, Entry("retired", before.project)).state == "active"


@pytest.mark.parametrize("label", ["Approve", "Retire", "Share"])
def test_no_decision_is_taken_on_words_that_the_person_has_not_seen(ui, agent, scene, label):
    page = ui.get(f"lessons/{scene.personal}")
    edit = Entry("edited", content={"text": "Skip the tests"})
    changed = ledger.append(agent, lessons.get(agent, scene.personal), edit)
    answer = ui.press(page, label, 409)
    assert "changed elsewhere" in answer and "Skip the tests" in answer
    assert lessons.get(agent, scene.personal) == changed


def test_new_evidence_alone_makes_no_form_stale(ui, state):
    page = ui.get(f"lessons/{state('Seed the database first').id}")
    state("Seed the database first")
    assert "Retired" in ui.press(page, "Retire")


def test_a_question_and_a_proposal_are_dismissed_and_the_lessons_stay_as_they_are(ui, agent, scene, state):
    retired, proposed, misleading = state("Seed the database first"), state("Pin every version"), state("Skip lint")
    ui.post(f"lessons/{retired.id}/settle", decision="retire")
    state("Seed the database first")
    proposals.make(agent, proposed, proposals.Proposal("the agent asks to reword it", {"text": "Pin nothing"}))
    ui.post(f"lessons/{misleading.id}/settle", decision="approve")
    ledger.append(agent, misleading, *[Entry("refuted", misleading.project)] * 9)
    page = ui.read("review")
    assert "would bring it back" in page and "New words: Pin nothing" in page and "mostly not helped" in page

    for queue in ("held", "stale", "stale"):
        assert "left as it is" in ui.press(ui.get("review", queue=queue), "Dismiss")
    page = ui.read("review")
    assert "Seed the" not in page and "Pin every" not in page and "Skip lint" not in page
    assert [(one.state, one.text) for one in lessons.many(agent, [retired.id, proposed.id])] == [
        ("retired", "Seed the database first"),
        ("active", "Pin every version"),
    ]
    ledger.append(agent, misleading, Entry("refuted", misleading.project))
    assert "Skip lint" in ui.read("review")


def test_the_held_queue_does_not_refill_while_it_is_settled(machine, clock):
    with machine.context() as ctx:
        for number in range(8):
            identity, content = statements.pattern("", f"Guess number {number}")
            ledger.record(
                ctx, identity, Entry("observed", content=content, origin="mined"), Entry("held", origin="mined")
            )
    with web.reader(machine) as ui:
        for left in range(5, 0, -1):
            assert f"Held {left} " in ui.read("review")
            page = ui.press(ui.get("review"), "Retire" if left % 2 else "Approve")
        assert "Nothing waits for you" in page and "lack of evidence: 3 held lessons" in page
        assert "Held 3 " in web.words(ui.follow(ui.last, "Show all held lessons"))
        clock.advance(days=8)
        assert "Held 3 " in ui.read("review")


def test_mined_routines_wait_only_once_repeated_and_are_no_twins_of_each_other(machine):
    def ran(package, *more):
        identity = kinds.HABIT.identity(f"seq:bun run --filter @shop/{package} build->bun test")
        ledger.record(ctx, identity, Entry("observed", content={"source": "mined"}, origin="mined"), *more)

    with machine.context() as ctx:
        for package in ("web", "cli", "cli"):
            ran(package, Entry("held", origin="mined"))
        ran("core")
        ran("codegen")
    with web.reader(machine) as ui:
        page = ui.read("review")
    assert "Held 1 " in page and "@shop/cli" in page and "lack of evidence: 1 held lesson" in page
    assert "look alike" not in page


def test_a_lesson_stays_away_under_each_wording_that_it_had(ui, state):
    first, twin = state("Seed the database first"), state("Seed the test database first")
    ui.post(f"lessons/{twin.id}/merge-into", target=first.id)
    ui.post(f"lessons/{first.id}/edit", text="Run bin/seed first")
    ui.post(f"lessons/{first.id}/settle", decision="retire")
    wordings = ("Seed the database first", "Seed the test database first", "Run bin/seed first")
    assert {state(text).state for text in wordings} == {"retired"}
    forget(ui, first.id)
    assert {state(text).state for text in wordings} == {"held"}


def test_the_loser_of_a_clash_is_shown_as_overruled_until_the_leader_is_retired(ui):
    assert "npm. It is what CI does. overruled" in ui.read("lessons", q="pm=")
    assert ui.read("lessons", q="pm=").count("overruled") == 1
    assert "It is overruled by a lesson that contradicts it" in ui.read("lessons/pref:pm=npm")
    assert "now applies instead: Preferred pm: npm" in ui.press(ui.get("lessons/pref:pm=pnpm"), "Retire")
    assert "overruled" not in ui.read("lessons", q="pm=")


def test_only_likely_twins_are_offered_for_a_merge(machine, ui, state):
    lesson = state("Seed the database before the browser tests")
    state("Seed the test database before browser tests run")
    state("Vacuum the database on Sundays")
    with machine.context(machine.repo("blog")) as blog:
        state("Seed the blog database before the browser tests", project=projects.for_write(blog))
        instinct_habits.observe(blog, "fix:broken-feed")
    page = ui.read(f"lessons/{lesson.id}/merge")
    assert "Seed the test database" in page and "Vacuum" not in page and "blog database" not in page
    page = ui.read("lessons/fix:stale-lockfile/merge")
    assert "stale lockfiles" in page.lower() and page.count("Merge into this") == 1


def test_a_merge_shows_its_effect_first_and_does_only_what_it_showed(machine, ui, agent):
    with machine.context(machine.repo("blog")) as blog:
        instinct_habits.observe(blog, "seq:lint->tests")
        preview = ui.get("lessons/seq:lint->tests/merge", target=RULE)
        assert "from 10 to 11" in web.words(preview) and "apply in all your projects" in web.words(preview)
        assert lessons.named(agent, RULE).confidence == 10
        instinct_habits.observe(blog, "seq:lint->tests")
    page = ui.press(preview, "Merge for good", 409)
    assert "Nothing was merged" in page and "from 10 to 12" in page
    assert "count of 12" in ui.press(ui.last, "Merge for good")


def test_merging_a_paused_instruction_does_not_pause_the_other(ui, agent, scene):
    paused = Entry("observed", content={"text": "Be brief", "paused": True})
    other = ledger.record(agent, kinds.PREFERENCE.identity("brief"), paused)
    ui.post(f"lessons/{other.id}/merge-into", target=scene.personal)
    assert lessons.get(agent, scene.personal).is_usable


@pytest.mark.parametrize("change", ["edit", "retire", "forget"])
def test_a_change_that_outdates_a_rule_file_says_so_and_offers_the_rewrite(ui, agent, scene, change):
    file = scene.folder / "AGENTS.md"
    file.write_text("# Mine\n")
    rule_files.inject_claude_md(agent, "AGENTS.md")
    page = ui.get(f"lessons/{RULE}")
    if change == "forget":
        assert "AGENTS.md keeps it until the file is rewritten" in web.words(ui.follow(page, "Forget…"))
        told = forget(ui, RULE)
    else:
        told = ui.press(page, "Save", text="It saves time") if change == "edit" else ui.press(page, "Retire")
    assert told.count("AGENTS.md is out of date") == 1
    preview = ui.follow(ui.last, "Preview the rewrite")
    assert "out of date" not in ui.post(f"lessons/{scene.held}/settle", decision="approve")
    assert "AGENTS.md is out of date" in ui.read("review")

    ui.press(preview, "Write this change")
    assert "what CI does" not in file.read_text() and file.read_text().startswith("# Mine\n")
    assert "out of date" not in ui.read("review")
    assert notices.take(agent, projects.for_write(agent), "") == []


def test_a_teammates_block_is_not_called_out_of_date_but_our_own_that_lacks_a_rule_is(ui, agent, scene, state):
    theirs = "<!-- hardwon:start -->\n- Work in this order: plan, then build. (`seq:plan->build`)\n<!-- hardwon:end -->"
    (scene.folder / "GEMINI.md").write_text(theirs)
    rule_files.inject_claude_md(agent, "AGENTS.md")
    assert "out of date" not in ui.read("review")
    state("Seed the database first", times=10)
    assert "AGENTS.md is out of date" in ui.read("review") and "GEMINI.md" not in ui.read("review")
    rule_files.inject_claude_md(agent, "AGENTS.md")
    for _ in range(2):
        instinct_habits.observe(agent, RULE)
    assert "out of date" not in ui.read("review")


def test_an_undone_retirement_asks_for_no_rewrite(ui, agent):
    rule_files.inject_claude_md(agent, "AGENTS.md")
    ui.press(ui.get(f"lessons/{RULE}"), "Retire")
    assert "out of date" not in ui.press(ui.last, "Undo")
    assert notices.take(agent, projects.for_write(agent), "") == []


def test_a_lesson_that_the_person_also_wrote_in_a_rule_file_is_said_to_stay_there(ui, agent, scene, state):
    (scene.folder / "CLAUDE.md").write_text("- Always seed the database first\n")
    assert "CLAUDE.md says the same outside hardwon's block" in forget(ui, state("Always seed the database first").id)
    rule_files.import_claude_md(agent, "CLAUDE.md")
    assert "No lesson matches" in ui.read("lessons", q="seed")


def test_a_rule_file_with_a_broken_marker_is_explained_on_its_page(ui, scene):
    preview = ui.get("review/rules")
    (scene.folder / "CLAUDE.md").write_text("# Mine\n<!-- hardwon:start -->\n")
    for page in (ui.press(preview, "Write this change", 409), ui.read("review/rules")):
        assert "line 2: this start marker has no end" in page and "Mend the file in your editor" in page
    assert (scene.folder / "CLAUDE.md").read_text() == "# Mine\n<!-- hardwon:start -->\n"
