"""What all forms share: a stale or faulty one is refused on its own page, and nothing that was typed is lost."""

from hardwon.operations.tools import loops
from hardwon.store import lessons

LOOP = "work/loop?session_id=upload%2Fv2"


def test_the_second_of_two_tabs_is_refused_and_can_then_be_sent_knowingly(machine, ui, scene):
    tab = ui.get(f"lessons/{scene.stale}")
    ui.press(tab, "Save", text="Deploy from main")
    page = ui.press(tab, "Save", 409, text="Deploy from a tag")
    assert "changed elsewhere" in page and "Deploy from main" in page and "Deploy from a tag" in page
    with machine.context() as ctx:
        assert lessons.named(ctx, scene.stale).text == "Deploy from main"
    assert "Saved." in ui.press(ui.last, "Save", text="Deploy from a tag")


def test_an_answer_to_an_earlier_question_does_not_approve_a_later_one(machine, ui, scene):
    tab = ui.get(LOOP)
    with machine.context(scene.folder) as ctx:
        loops.resume_loop(ctx, "upload/v2", "The staging one")
        loops.report_blocker(ctx, "upload/v2", "May I drop the production table?")
    page = ui.press(tab, "Answer and resume", 409, user_input="Yes, go ahead")
    assert "question has changed" in page and "drop the production table" in page and "Yes, go ahead" in page
    assert "Yes, go ahead" not in ui.read(LOOP)


def test_a_blank_or_doubled_answer_is_explained_on_the_loops_page(ui):
    tab = ui.get(LOOP)
    page = ui.press(tab, "Answer and resume", 400, user_input=" ")
    assert "Type an answer first." in page and "Which bucket" in page
    ui.press(tab, "Answer and resume", user_input="Staging")
    page = ui.press(tab, "Answer and resume", 409, user_input="No, wait")
    assert "answered already. This is what you typed. It was not saved. No, wait " in page and "Which bucket" in page


def test_an_edit_of_a_lesson_that_is_gone_gives_the_text_back(ui, scene):
    tab = ui.get(f"lessons/{scene.stale}")
    ui.post(f"lessons/{scene.stale}/forget")
    assert "It was not saved. <b>A long thought" in ui.press(tab, "Save", 404, text="<b>A long thought")
