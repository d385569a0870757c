"""A conversation's page, as a browser without scripts reads it."""

import re

import pytest
from support import web
from support.conversation import Conversation

from hardwon.clients import reports
from hardwon.model.events import trace_id
from hardwon.model.records import Step
from hardwon.operations.tools import instructions, memory_graph
from hardwon.store import expiry, forgetting, passages, traces

REQUEST = "Make the invoice uploader retry after a timeout"


@pytest.fixture
def shop(machine):
    return machine.repo("shop")


@pytest.fixture
def ctx(machine, shop):
    with machine.context(shop) as ctx:
        yield ctx


@pytest.fixture
def talk(ctx, shop, clock):
    return Conversation(ctx, shop, clock)


@pytest.fixture
def ui(machine, shop):
    with web.reader(machine, shop) as reader:
        yield reader


def address(talk):
    return f"traces/{trace_id(talk.id)}"


def steps(talk):
    return traces.steps(talk.ctx, trace_id(talk.id))


def delegate(talk, task, report):
    talk.send("step", tool="Task", action=f"Task {task}", outcome="passed", intent=task, report=report)


def run_in(talk, agent, command, **fields):
    talk.send("step", kind="command", tool="Bash", action=command, outcome="passed", agent=agent, **fields)


def test_answers_are_rendered_and_all_else_is_literal(talk, ui):
    talk.ask("Clean up **all** of *it*")
    talk.send("step", kind="command", action="rm build/*.o dist/*.o", output="# gone `a` <b>", said="First **this**.")
    talk.answer("## Result\n\nIt is **clean**.")
    talk.ask("Thanks")
    page = ui.get(address(talk))
    assert page.count('class="card turn"') == 2
    assert "<h3>Result</h3>" in page and "<strong>clean</strong>" in page and "<strong>this</strong>" in page
    assert web.in_order(
        web.words(page), "Clean up **all** of *it*", "rm build/*.o dist/*.o", "# gone `a` <b>", "Thanks"
    )
    assert "1 command" in (seen := web.in_sight(page)) and "rm build" not in seen and "clean" in seen


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("Run rm build/*.o dist/*.o *now*", "Run rm build/*.o dist/*.o <em>now</em>"),
        ("See __init__ and **(*this*)**", "See __init__ and <strong>(<em>this</em>)</strong>"),
        ("In [the **docs**](https://example.com/?a&b)", "In the <strong>docs</strong> (https://example.com/?a&amp;b)"),
        ("In [src/a.py](src/a.py), [b]()", "In src/a.py, b"),
    ],
)
def test_an_answer_keeps_its_globs_and_has_no_links(talk, ui, written, shown):
    talk.answer(written)
    assert f"<p>{shown}</p>" in ui.get(address(talk))


def test_a_long_answer_is_whole_though_its_step_keeps_only_the_ends(talk, ui):
    talk.ask(REQUEST)
    talk.answer("\n\n".join(f"Point {n} of the review, which goes on for a while." for n in range(150)))
    assert re.findall(r"Point (\d+)", ui.read(address(talk))) == [str(n) for n in range(150)]


def test_a_conversation_is_named_by_its_first_request_of_substance(talk, ui):
    for prompt in ("/init", "/review:everything-twice-over", REQUEST):
        talk.ask(prompt)
    assert f">{REQUEST}</h1>" in ui.get(address(talk))
    assert REQUEST in (listed := ui.read("traces")) and "/init" not in listed


@pytest.mark.parametrize(
    ("prompt", "title"),
    [
        ("Implement the following plan:\n\n# Stream the uploads\n\n## Context\nThey are slow.", "Stream the uploads"),
        ("Why does this fail?\n# build the docs\nmake docs", "Why does this fail? # build the docs make docs"),
    ],
)
def test_a_pasted_document_is_named_by_its_heading(talk, ui, prompt, title):
    talk.ask(prompt)
    assert f">{title}</h1>" in ui.get(address(talk))


def test_a_conversation_of_few_words_is_named_with_its_answer(talk, ui):
    talk.ask("/init")
    talk.answer("Done. I wrote **notes** on how the uploader is built.")
    assert "/init — I wrote notes on how the uploader is built." in ui.read("traces")


def test_files_of_one_name_are_told_apart(talk, shop, ui):
    talk.ask(REQUEST)
    for package in ("api", "web"):
        talk.send("step", kind="edit", action="edit", folder=f"{shop}/packages/{package}", paths=("src/index.ts",))
    for page in (ui.read(address(talk)), ui.read("work")):
        assert "packages/api/src/index.ts" in page and "packages/web/src/index.ts" in page


def test_the_graph_tells_long_paths_apart(ctx, ui):
    paths = [f"services/billing-platform/internal-packages/invoices/{name}/src/index.ts" for name in ("api", "web")]
    api, site = (memory_graph.mem_store_entity(ctx, "C", path)["id"] for path in paths)
    memory_graph.mem_add_relationship(ctx, site, api, "DP")
    drawn = re.findall(r"<text y=[^>]*>(.*?)</text>", ui.get(f"knowledge/graph/{site}"))
    assert {line[-16:] for line in drawn} >= {"api/src/index.ts", "web/src/index.ts"}


def test_a_subagent_is_nested_under_its_call_even_if_it_is_recorded_last(talk, ui):
    talk.ask(REQUEST)
    began = steps(talk)[0].time
    delegate(talk, "Explore the uploader", "It has **no** retries.")
    talk.answer("I will add them.")
    talk.ask("Go ahead")
    run_in(talk, "explorer", "rg timeout", time=began + 1)
    page = ui.get(address(talk))
    assert web.in_order(
        web.words(page), "Explore the uploader", "rg timeout", "It has no retries", "I will add", "Go ahead"
    )
    assert "retries" not in web.in_sight(page) and "Explore the uploader 1 command" in web.in_sight(page)


def test_a_report_that_arrives_twice_is_shown_once_and_without_the_clients_frame(talk, ui):
    talk.ask(REQUEST)
    talk.send("pause", intent="Count the specs", report="There are twelve:\n- all pass")
    result = "  <tools>Bash</tools>\n[Subagent hand-back] The report follows:\n  There are twelve:\n  - all pass"
    delegate(talk, "Count the specs", reports.from_result(f"{result}\nagentId: a48d"))
    assert ui.read(address(talk)).endswith("Subagent Count the specs Its report There are twelve: all pass")


def test_subagents_that_ran_side_by_side_are_not_given_to_a_call_by_guessing(talk, ui):
    talk.ask(REQUEST)
    for agent in ("one", "two", "one"):
        run_in(talk, agent, f"echo {agent}")
    for task in ("Read the client", "Read the server"):
        delegate(talk, task, f"{task}: done")
    seen = web.in_sight(ui.get(address(talk)))
    assert "A subagent’s calls 2 commands A subagent’s calls 1 command Subagent Read the client Subagent Read" in seen


def test_what_hardwon_declined_stands_between_the_calls_where_it_happened(ctx, talk, ui):
    instructions.remember(ctx._replace(origin="user"), "Never deploy", check={"never_run": "./deploy"})
    talk.ask(REQUEST)
    talk.run("make")
    talk.send("before_step", kind="command", tool="Bash", action="./deploy")
    talk.touch("notes.md")
    talk.send("before_step", kind="command", tool="Bash", action="./deploy", call="again")
    talk.send("step", kind="command", tool="Bash", action="./deploy", call="again")
    talk.refuse("git push", "Not before the review")
    seen = web.in_sight(ui.get(address(talk)))
    stopped, broken = "stopped the agent, because it runs ./deploy Never deploy", "went against this"
    assert web.in_order(seen, "1 command", stopped, "1 edit", broken, "git push refused Not before the review")


@pytest.fixture
def handed_over(machine, ctx, shop, clock):
    """A conversation that worked on a branch, and the next one there."""
    machine.git(shop, "switch", "-c", "retries")
    first = Conversation(ctx, shop, clock)
    first.ask(REQUEST)
    first.touch("upload.py")
    return first, Conversation(ctx, shop, clock)


def test_a_handoff_is_shown_word_for_word(handed_over, ui):
    _, second = handed_over
    second.ask("Carry on")
    assert REQUEST in second.briefing
    assert web.in_order(ui.read(address(second)), " ".join(second.briefing.split()), " You ")


@pytest.mark.parametrize("record", ["trace", "step", "passage"])
def test_what_was_told_is_erased_with_what_it_quotes(ctx, handed_over, ui, record):
    first, second = handed_over
    prompt = steps(first)[0]
    [passage] = passages.of_step(ctx, prompt.trace, prompt.id)
    forgetting.forget(ctx, {"trace": traces.get(ctx, prompt.trace), "step": prompt, "passage": passage}[record])
    assert REQUEST not in ui.read(address(second))


def test_what_was_told_is_erased_with_its_lesson(machine, ctx, shop, clock, ui):
    machine.run("remember", "Write British spelling", cwd=shop)
    talk = Conversation(ctx, shop, clock)
    assert "British" in ui.read(address(talk))
    [rule] = machine.json("rules", cwd=shop)
    machine.run("forget", rule["id"], "--yes", cwd=shop)
    assert "British" not in ui.read(address(talk))


def test_the_answers_of_expired_steps_can_still_be_found_and_read(ctx, handed_over, clock, ui):
    first, _ = handed_over
    first.answer("The uploader now backs off exponentially.")
    clock.advance(days=ctx.settings.retention_days + 1)
    expiry.expire(ctx)
    assert not steps(first) and not ctx.db.value("SELECT count(*) FROM told")
    [link] = [link for link in web.links(ui.get("search", q="exponentially")) if "/records/" in link]
    assert "have expired" in (page := web.opened(ui, link)) and "backs off exponentially" in page


def test_a_long_conversation_comes_in_pages_through_which_every_failure_is_reached(ctx, talk, ui):
    trace = traces.require(ctx, trace_id(talk.id))
    with ctx.db.write():
        for turn, size in enumerate((230, 400)):
            talk.ask(f"Request number {turn}, about the uploader")
            for n in range(size):
                outcome = "failed" if n % 12 == 0 else "passed"
                traces.add_step(ctx, trace, Step(trace.id, f"job {turn}-{n}", "command", outcome=outcome))
    pages = [ui.get(address(talk), page=number) for number in (1, 2, 3)]
    assert re.findall(r'id="step-(\w+)"', "".join(pages)) == [step.id for step in steps(talk)]
    assert "Request number 1" not in pages[0] and "Continues from Request number 1" in web.words(pages[2])
    failed = [step.id for step in steps(talk) if step.outcome == "failed"]
    for label, wanted in (("Next", failed[1:]), ("Previous", failed[:-1])):
        assert re.findall(rf'#step-(\w+)">{label} failure', "".join(pages)) == wanted
    assert "job 1-396 failed" in web.opened(ui, f"steps/{failed[-1]}")
    assert "job 1-396 failed" in web.in_sight(ui.get(address(talk), step=629))
