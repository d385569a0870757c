import html
import re

import pytest
from support import web
from support.instructed import SAID, instruct

from hardwon.operations import rules


@pytest.fixture
def rule(machine, scene):
    return instruct(machine, scene.folder)


def stored(machine, folder):
    with machine.context(folder) as ctx:
        return {rule["text"]: rule for rule in rules.list_rules(ctx)}


def test_an_instruction_is_added_with_a_value_on_each_line(machine, ui, scene):
    fields = {"text": "Do not force", "never_run": "git push --force\r\n\r\ngit reset --hard\r\n", "strict": "1"}
    assert "Added." in ui.press(ui.get("instructions/new"), "Add it", **fields)
    added = stored(machine, scene.folder)["Do not force"]
    assert added["check"] == {"never_run": ["git push --force", "git reset --hard"], "strict": True}
    assert (added["state"], added["projects"], added["source"]["who"]) == ("active", ["shop"], "you")


def test_the_first_instruction_goes_to_a_project_that_the_store_does_not_know(machine):
    with web.reader(machine, folder := machine.repo("blog")) as ui:
        form = ui.get("instructions/new")
        assert '<option value="" selected>blog' in form
        ui.press(form, "Add it", text="Write British spelling", where="")
        ui.press(form, "Add it", text="Ask before deleting", where="*")
    assert [(one["projects"], one["everywhere"]) for one in stored(machine, folder).values()] == [
        (["blog"], False),
        ([], True),
    ]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"text": " "}, "Write the instruction"),
        ({"text": "word " * 200}, "at most 500 characters"),
        ({"text": "work on a branch."}, "already"),
        ({"on_branch": "main"}, "“On branch” needs “Never run”"),
        ({"never_edit": "never_run, b"}, "“Never edit” never_run, b holds several globs. Give them on separate lines."),
    ],
)
def test_a_fault_is_named_in_the_form_and_the_input_kept(machine, ui, scene, rule, fields, message):
    before, status = stored(machine, scene.folder), 409 if message == "already" else 400
    typed = {"text": "Mind the logs", "never_commit": "*.log"} | fields
    assert message in ui.press(ui.get("instructions/new"), "Add it", status, **typed)
    assert ">*.log</textarea>" in ui.last and stored(machine, scene.folder) == before


def test_replacing_an_instruction_is_said(ui):
    ui.press(ui.get("instructions/new"), "Add it", text="Use npm")
    assert 'It replaces "Use npm"' in ui.press(ui.get("instructions/new"), "Add it", text="Use pnpm, not npm")


def test_an_instruction_for_all_projects_is_marked_where_another_replaces_it(ui):
    ui.press(ui.get("instructions/new"), "Add it", text="Use npm", where="*")
    assert "stays in force elsewhere" in ui.press(ui.get("instructions/new"), "Add it", text="Use pnpm, not npm")
    assert "Use npm overruled" in ui.read("instructions")


def test_a_trial_links_to_the_calls_that_it_would_have_stopped(ui):
    page = ui.get("instructions/trial", never_run="make docs")
    assert "It would have stopped 2 calls in 2 of 2 recorded conversations" in web.words(page)
    steps = [link for link in web.links(page) if "/steps/" in link]
    assert len(steps) == 2 and all("make docs" in ui.read(step) for step in steps)
    assert "would have stopped nothing" in ui.read("instructions/trial", never_run="make clean")
    assert "not a valid regular expression" in ui.read("instructions/trial", never_write="(")


def test_the_words_and_the_conversation_that_it_came_from_outlast_an_edit(ui, rule):
    ui.press(ui.get(f"instructions/{rule}/change"), "Save", text="Commit on a branch")
    origin = ui.last.partition('id="origin"')[2].partition("</section>")[0]
    assert SAID in html.unescape(origin) and "From you, through an agent" in origin
    assert SAID in ui.read(web.links(origin)[0])
    assert "It has none" in web.words(ui.last)


def test_a_stale_edit_is_refused_beside_what_it_now_says(machine, ui, scene, rule):
    form = ui.get(f"instructions/{rule}/change")
    assert re.search(r'name="on_branch"[^>]*>main</textarea>', form)
    ui.press(form, "Save", text="First tab", never_run="git push")
    assert "It now reads “First tab” Declines git push" in ui.press(form, "Save", 409, text="Second tab")
    assert ">Second tab</textarea>" in ui.last and "First tab" in stored(machine, scene.folder)


@pytest.mark.parametrize("button", ["Pause", "Share with the team"])
def test_a_stale_button_changes_nothing(machine, ui, scene, rule, button):
    page = ui.get(f"instructions/{rule}")
    ui.press(ui.get(f"instructions/{rule}/change"), "Save", text="Other words")
    before = stored(machine, scene.folder)
    ui.press(page, button, 409)
    assert stored(machine, scene.folder) == before


def test_a_paused_instruction_leaves_the_briefing(ui, rule):
    def is_told():
        return "Work on a branch" in ui.get("").partition('class="told"')[2].partition("</pre>")[0]

    ui.press(ui.get(f"instructions/{rule}"), "Pause")
    assert not is_told() and "Work on a branch paused" in ui.read("instructions")
    ui.press(ui.last, "Resume")
    assert is_told()


def test_markup_in_an_instruction_and_its_check_stays_text(ui):
    ui.press(ui.get("instructions/new"), "Add it", text=web.MARKUP, never_write="</textarea><script>")
    [edit] = [link for link in web.links(ui.last) if link.endswith("/change")]
    [trial] = [link for link in web.links(ui.last) if "/trial" in link]
    for page in (ui.last, ui.get(edit), ui.get(trial), ui.get("instructions"), ui.get("")):
        assert "<script>" in web.words(page) and "<script>" not in page
