import html
import re

import pytest
from support import web
from support.instructed import instruct

from hardwon.events import flow
from hardwon.model.clock import now
from hardwon.model.events import Event


def section(page, name):
    return page.partition(f'id="{name}"')[2].partition("</section>")[0]


def figures_on(page):
    """Each link whose text holds a number, with that number."""
    for address, text in re.findall(r'(?s)<a [^>]*href="([^"]+)"[^>]*>(.*?)</a>', page.partition("<main")[2]):
        is_figure = re.search(r"/(record|failures|hints|traces\?|review\?)", address) and "<title>" not in text
        if is_figure and (number := re.match(r"(?:kept |stopped |broken )?(\d+)\b", web.words(text))):
            yield html.unescape(address), int(number[1])


@pytest.mark.parametrize("query", [{}, {"days": 7}, {"days": 90}, {"project": "*"}])
def test_each_figure_is_the_length_of_the_list_that_it_links_to(machine, ui, scene, clock, query):
    instruct(machine, scene.folder)
    clock.advance(days=20)
    rule = instruct(machine, scene.folder, "later")
    pages = [ui.get(path, **query) for path in ("", "errors", "instructions")] + [ui.get(f"instructions/{rule}")]
    found = {figure for page in pages for figure in figures_on(page)}
    assert len(found) > 20
    for address, number in found:
        counts = re.findall(r'<h[12]>[^<]*<span class="count">(\d+)', ui.get(address))
        assert int(counts[0]) == number, address


def test_instructions_are_counted_in_the_period(machine, ui, scene, clock):
    instruct(machine, scene.folder)
    clock.advance(days=20)
    instruct(machine, scene.folder, "later")
    assert "Work on a branch kept 2 stopped 2 broken 2" in ui.read("")
    assert "Work on a branch kept 1 stopped 1 broken 1" in ui.read("", days=7)
    assert "It runs git commit on main ." in ui.read("instructions/record", outcome="stopped")


def test_a_bar_leads_to_the_steps_of_its_day(machine, ui, scene, clock):
    instruct(machine, scene.folder)
    clock.advance(days=3)
    instruct(machine, scene.folder, "later")
    bars = re.findall(r'<a tabindex="-1" href="([^"]+)"', section(ui.get(""), "instructions"))
    assert ["check applied 3 On " in ui.read(html.unescape(bar)) for bar in bars] == [True, True]


@pytest.mark.parametrize("subagent", ["", "1"])
def test_the_briefing_is_word_for_word_what_the_next_start_says(machine, ui, scene, subagent):
    instruct(machine, scene.folder)
    told = re.search(r'(?s)<pre class="told">(.*?)</pre>', ui.get("", subagent=subagent))[1]
    shown = html.unescape(re.sub("</?span>", "", told))
    with machine.context(scene.folder) as ctx:
        start = Event("subagent_start" if subagent else "start", "claude-code", "next", place=ctx.place)
        said = flow.handle(
            ctx, start._replace(folder=ctx.place.folder, listeners=("agent",), agent=subagent, time=now(), live=True)
        )
    assert "Work on a branch" in shown and shown == said.to_agent


def test_for_all_projects_an_instruction_names_its_own(machine, ui, scene):
    instruct(machine, scene.folder)
    assert "Work on a branch For shop" in web.words(section(ui.get("", project="*"), "instructions"))


def test_for_all_projects_the_briefing_names_its_own(ui):
    assert "This is for shop, where you worked last" in ui.read("", project="*")


def test_errors_that_come_back_are_listed_with_or_without_a_fix_and_add_up(ui):
    page = web.words(section(ui.get(""), "errors"))
    assert "Of 5 failed commands : 2 Came back, no fix 2 Came back, has a fix 1 Other failures" in page
    assert re.search(r"No rule to make target.*? no fix make docs 2 failures in 2 conversations", page)
    assert re.search(r"ModuleNotFoundError.*? Fix: run PYTHONPATH=src .*? has a fix .*? in 2 conversations", page)
    assert "1 Helped 0 Did not help 0 Not seen to be used" in ui.read("errors")
    assert "ModuleNotFoundError" not in ui.read("errors", outcome="unfixed")


def test_an_error_that_reads_like_advice_is_shown_as_it_was_printed(machine, ui, scene):
    printed = 'Post "https://example.com/graphql": tls: failed to verify certificate'
    with machine.context(scene.folder) as ctx:
        step = Event("step", "claude-code", "offline", place=ctx.place, kind="command", tool="Bash", time=now())
        flow.handle(ctx, step._replace(action="gh pr create", output=printed, outcome="failed", exit_code=1))
    assert printed in ui.read("errors/failures")


def test_an_error_has_no_fix_once_that_is_retired(ui, scene):
    ui.post(f"lessons/{scene.fix}/settle", decision="retire")
    assert "4 Came back, no fix 0 Came back, has a fix" in ui.read("")


def test_old_conversations_stay_in_sight_beside_new_ones(machine, ui, clock):
    clock.advance(days=400)
    with machine.context(machine.repo("blog")) as ctx:
        prompt = Event("prompt", "claude-code", "blog", place=ctx.place, action="Build the site", time=now())
        failed = {"output": "make: *** No rule to make target 'site'.", "outcome": "failed", "exit_code": 2}
        flow.handle(ctx, prompt)
        flow.handle(ctx, prompt._replace(moment="step", kind="command", tool="Bash", action="make site", **failed))
    assert "Of 6 failed commands" in ui.read("", project="*")
    assert "Of 1 failed command " in ui.read("", project="*", days=30)
    assert "Of 1 failed command " in ui.read("", project="blog")
    assert "No command has failed in this period" in ui.read("", days=30)


def test_what_waits_includes_a_blocked_loop(ui):
    waiting = web.words(section(ui.get(""), "waiting"))
    assert "upload/v2 needs your answer : Which bucket may the load test use?" in waiting
    assert "1 contradiction to settle" in waiting
