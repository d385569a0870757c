import re

import pytest
from support import web
from support.hooks import Claude

from hardwon.model.lessons import Entry, Identity
from hardwon.store import ledger, told


@pytest.mark.parametrize(
    ("path", "advice"),
    [
        ("", "hardwon init"),
        ("instructions", "hardwon remember"),
        ("errors", "hardwon learn"),
        ("lessons", "hardwon learn"),
        ("review", "hardwon learn"),
        ("review/rules", "hardwon learn"),
        ("traces", "hardwon init"),
        ("work", "init_loop"),
        ("knowledge", "mem_store_entity"),
    ],
)
def test_an_empty_page_says_how_to_fill_it(machine, path, advice):
    with web.reader(machine) as ui:
        assert advice in ui.read(path)


def test_no_link_is_broken(ui, scene):
    seen = {ui.address(path) for path in web.every_page(scene)}
    found = {link for address in seen for link in web.links(ui.get(address))}
    assert len(found - seen) > 30
    for link in found - seen:
        ui.get(link)


@pytest.mark.sqlite
def test_capture_health_tells_a_working_client_from_a_silent_one(machine, ui, scene, clock):
    assert "no hook has run" in ui.read("")
    Claude(machine, scene.folder).start()
    assert "claude-code last heard just now working" in ui.read("")
    clock.advance(days=14)
    assert "claude-code last heard 2w ago silent" in ui.read("")


def test_lessons_are_searched_and_filtered_in_any_state(ui):
    assert "Lessons 1 " in (found := ui.read("lessons", q="REBASE force")) and "Force the push" in found
    assert "Lessons 1 " in (found := ui.read("lessons", level="rule")) and "lint, then test" in found
    assert "Lessons 1 " in (found := ui.read("lessons", kind="fix", state="active")) and "PYTHONPATH" in found
    assert "No lesson matches" in ui.read("lessons", q="%")


def test_a_long_list_comes_in_pages_that_hold_each_lesson_once(machine):
    with machine.context() as ctx, ctx.db.write():
        for n in range(60):
            ledger.record(ctx, Identity("pattern", str(n)), Entry("observed", content={"text": f"Advice {n}"}))
    with web.reader(machine) as ui:
        pages = [re.findall(r"Advice (\d+)", ui.read("lessons", page=number)) for number in (1, 2, 3)]
        assert [len(page) for page in pages] == [25, 25, 10]
        assert len({n for page in pages for n in page}) == 60
        assert "Page 3 of 3" in ui.read("lessons", page=9)


@pytest.mark.sqlite
def test_a_placeholder_is_explained_only_where_it_stands(ui, scene):
    assert "stands for" not in ui.read("lessons", q="release branch")
    ui.post(f"lessons/{scene.stale}/edit", text="Deploy with bin/release {branch}")
    for path in ("lessons", f"lessons/{scene.stale}"):
        assert "{branch} stands for the current branch" in ui.read(path)


def test_evidence_leads_to_the_very_step(machine):
    agent = Claude(machine, machine.repo("shop"))
    agent.run("python tests/test_cart.py", "ModuleNotFoundError: No module named 'shop'", 1)
    agent.run("PYTHONPATH=src python tests/test_cart.py", "1 passed")
    with web.reader(machine) as ui:
        [lesson] = [link for link in web.links(ui.get("lessons")) if "/lessons/" in link]
        links = [link for link in web.links(ui.get(lesson)) if "/steps/" in link]
        failure, fix = sorted((web.opened(ui, link, only_the_place=True) for link in links), reverse=True)
    assert "No module named 'shop'" in failure and "1 passed" in fix


@pytest.mark.sqlite
def test_briefings_are_listed_only_on_request(machine, ui, scene):
    Claude(machine, scene.folder).start()
    assert "It also stood in 1 briefing" in (page := ui.read(f"lessons/{scene.fix}"))
    assert "in the briefing" not in page
    assert "in the briefing" in ui.read(f"lessons/{scene.fix}", briefings=1)


@pytest.mark.parametrize("has_words", [True, False], ids=["word for word", "from the evidence alone"])
def test_a_trace_shows_what_was_said_at_the_time(machine, ui, scene, has_words):
    if not has_words:
        with machine.context() as ctx, ctx.db.write():
            told.drop_about(ctx, [scene.fix])
    ui.post(f"lessons/{scene.fix}/edit", text="Install the package first")
    said = ui.read(f"traces/{scene.trace}").rpartition("hardwon told the agent")[2].partition("followed")[0]
    assert "PYTHONPATH=src python tests/test_tax.py" in said
    assert "Install the package" not in said


@pytest.mark.sqlite
def test_traces_are_searched_and_filtered(machine, ui, scene):
    Claude(machine, scene.folder).prompt("Only a question")
    assert "Conversations 4 " in ui.read("traces")
    assert "Only a question" not in ui.read("traces", failed=1)
    assert "Conversations 1 " in ui.read("traces", q="tax")
    assert "Conversations 1 " in ui.read("traces", kind="loop")


def test_work_shows_each_branch_and_what_blocks_a_loop(machine, scene):
    with web.reader(machine) as outside_the_project:
        page = outside_the_project.read("work")
    assert "main default branch" in page and 'Asked: "Get the tax tests to pass"' in page
    assert "Which bucket may the load test use?" in page


def test_the_wiki_shows_each_version_and_what_changed(ui, scene):
    assert "<strong>Stream</strong>" in ui.get(f"knowledge/wiki/{scene.page}")
    assert "an older version" in (old := ui.read(f"knowledge/wiki/{scene.old_page}")) and "Read the whole" in old
    assert "-- Read the whole file +- **Stream** the rows" in ui.read(f"knowledge/wiki/{scene.page}", changes=1)


def test_a_long_wiki_page_comes_in_parts_that_lose_nothing(machine, tools):
    text = "\n\n".join(f"Paragraph {n} " + "word " * 100 for n in range(100))
    [page] = tools.call("mem_commit_wiki", sections=[{"sec": "long", "x": text}])["ids"]
    with web.reader(machine) as ui:
        parts = [re.findall(r"Paragraph (\d+)", ui.read(f"knowledge/wiki/{page}", page=n)) for n in (1, 2, 3)]
    assert all(parts) and [n for part in parts for n in part] == [str(n) for n in range(100)]


@pytest.mark.parametrize("shape", ["sideways", "upright"])
def test_the_graph_draws_both_directions_and_records_of_any_kind(ui, scene, shape):
    picture = ui.get(f"knowledge/graph/{scene.entity}").partition(f'class="{shape}"')[2]
    drawn = web.words(re.split('class="upright"|Observations', picture)[0])
    for name in ("CSV reader", "Upload endpoint", "Get the tax tests", "Lesson", "depends on", "improved by"):
        assert name in drawn


def test_a_failed_step_of_a_loop_is_named_in_full(ui):
    assert "Ran the load test Out of memory at 900 MB" in ui.read("errors/failures")


def test_a_task_too_long_for_the_heading_is_shown_in_full(ui, tools):
    task = "Move the invoices " + "and the receipts " * 30 + "to the archive"
    assert task in ui.read(f"traces/{tools.call('mem_start_task', d=task)['tid']}")


def test_a_choice_of_rule_file_that_does_not_exist_can_be_changed_in_place(ui):
    page = ui.read("review/rules", target="cursor", personal=1)
    assert "no file for all projects" in page and "Preview" in page
