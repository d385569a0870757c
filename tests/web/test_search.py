"""The search over everything."""

import pytest
from support import web
from support.conversation import Conversation


@pytest.fixture
def talk(machine, scene, clock):
    """A conversation that goes on to other things, on another branch."""
    with machine.context(scene.folder) as ctx:
        talk = Conversation(ctx, scene.folder, clock)
        talk.ask("Tidy the checkout page")
        talk.answer()
        talk.ask("Now round the vouchers, coupons and credits to whole cents")
        talk.send("step", kind="command", action="make ledger", outcome="failed", output="OverflowError in accrual")
        talk.send("step", tool="Task", action="Task Survey", outcome="passed", report="The gateway truncates amounts.")
        machine.git(scene.folder, "switch", "-c", "feature/bankers-halves")
        talk.ask("And the halves: do we have all of them?")
        talk.run("make halves")
        talk.answer("We chose decimals over floats because floats lose cents.")
    return talk


def section(page, name):
    return page.partition(f'id="{name}"')[2].partition("</section>")[0]


@pytest.mark.parametrize(
    ("words", "there"),
    [
        ("vouchers", "Now round the vouchers"),
        ("coupons, vouchers", "Now round the vouchers"),
        ('"credits to whole cents"', "Now round the vouchers"),
        ('"do we have all of"', "do we have all of them"),
        ("OverflowError accrual", "OverflowError in accrual"),
        ("gateway truncates", "The gateway truncates amounts"),
        ("feature/bankers-halves", "And the halves"),
    ],
)
def test_words_anywhere_in_a_conversation_open_it_at_that_place(ui, talk, words, there):
    for results in (section(ui.get("search", q=words), "conversations"), ui.get("traces", q=words)):
        assert "Tidy the checkout page" in results
        [link] = {link for link in web.links(results) if "/steps/" in link}
        assert there in web.opened(ui, link, only_the_place=True)


def test_a_phrase_must_be_there_as_it_is_quoted(ui, talk):
    assert "Tidy the checkout" not in section(ui.get("search", q='"whole credits"'), "conversations")
    assert "<mark>credits</mark>" in ui.get("search", q="whole credits")


def test_a_best_answer_holds_the_quoted_phrase(ui, talk):
    assert "floats lose cents" in section(ui.get("search", q='"floats lose cents"'), "answers")
    assert not section(ui.get("search", q='"cents lose floats"'), "answers")


def test_a_lesson_among_the_best_answers_reads_as_on_its_own_page(ui):
    assert "Work in this order: lint, then test" in section(ui.get("search", q="lint test"), "answers")


def test_a_question_gets_the_answers_of_hardwon_ask(machine, ui, scene, talk):
    question = "Why did we choose decimals?"
    asked = machine.json("ask", question, cwd=scene.folder)["passages"]
    links = web.links(section(ui.get("search", q=question), "answers"))
    assert asked and [link.rpartition("/")[2] for link in links] == [quote["id"] for quote in asked]
    assert "because floats lose cents" in web.opened(ui, links[0], only_the_place=True)


@pytest.mark.parametrize(
    ("words", "where", "found"),
    [
        ("Work in this order: lint, then test", "lessons", "lint, then test"),
        ('"preferred pm: pnpm"', "lessons", "Preferred pm: pnpm"),
        ("rebase, force", "lessons", "Force the push"),
        ("whole file at once", "notes", "Invoice parser"),
        ('"stream the rows"', "notes", "What works"),
    ],
)
def test_lessons_observations_and_the_wiki_are_found_by_the_words_that_they_show(ui, words, where, found):
    results = section(ui.get("search", q=words), where)
    assert found in web.words(results) and found in ui.read(web.links(results)[0])
    assert found in ui.read("lessons" if where == "lessons" else "knowledge", q=words)


def test_a_commit_is_found_and_opened(machine, ui, scene):
    (scene.folder / "rates.py").touch()
    machine.git(scene.folder, "add", "rates.py")
    machine.git(scene.folder, "commit", "-m", "Cache the exchange rates\n\nThe bank allows *ten* calls a day.")
    page = ui.get("search", q="exchange rates")
    for name in ("answers", "commits"):
        assert "allows *ten* calls a day. Changed files 1 rates.py" in ui.read(web.links(section(page, name))[0])


def test_other_projects_that_hold_the_words_are_named(machine, ui, talk, clock):
    for name in ("blog", "docs"):
        with machine.context(folder := machine.repo(name)) as ctx:
            Conversation(ctx, folder, clock).ask(f"Proofread the {name} pages")
    page = ui.read("search", q="vouchers", project="blog")
    assert "Found in other projects: shop . Search all" in page and "Nothing found in blog" in page
    assert "other projects" not in (page := ui.read("search", q="vouchers", project="*")) and "Tidy the" in page


@pytest.mark.parametrize("words", ["", " ", '"', '""', '" "', "%", "a, b", "NEAR(", "日本語", web.MARKUP])
def test_no_words_are_an_error_or_markup(ui, words):
    for path in ("search", "traces", "lessons", "knowledge"):
        assert "<script>w" not in ui.get(path, q=words)
