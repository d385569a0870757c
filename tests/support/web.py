"""`hardwon ui` in this process or as the real command, and a store with something on each page."""

import html
import re
import subprocess
from contextlib import closing, contextmanager
from functools import partial
from html.parser import HTMLParser
from itertools import islice, pairwise
from types import SimpleNamespace
from urllib.parse import urljoin

from starlette.testclient import TestClient

from hardwon.clients.recordings import Recording
from hardwon.events import flow
from hardwon.model import clock
from hardwon.model.events import Event
from hardwon.model.lessons import Entry, Identity
from hardwon.model.records import Insight
from hardwon.operations.session import current_place
from hardwon.operations.tools import instinct_habits, loops, memory_graph, memory_wiki
from hardwon.store import insights, ledger, lessons, projects
from hardwon.store.opening import Store
from hardwon.web import app
from support.machine import executable

KEY = "key-for-tests"
ORIGIN = "http://127.0.0.1:3778"
MARKUP = '<script>window.ran=1</script><img src="/loaded" onerror="window.ran=1">'
MARKDOWN = f"{MARKUP}\n\n![picture](/loaded) [link](javascript:window.ran=1) <http://127.0.0.1/loaded>"


class Reader:
    """Reads pages and sends their forms, as a browser without scripts would."""

    def __init__(self, client):
        self.client = client
        self.last = ""
        """The page that the last form led to."""

    def get(self, path, status=200, **query):
        response = self.client.get(self.address(path), params=query or None)
        assert response.status_code == status, words(response.text)
        return response.text

    def read(self, path, status=200, **query):
        return words(self.get(path, status, **query))

    def post(self, path, status=200, **fields):
        response = self.client.post(self.address(path), data=fields, headers={"Origin": ORIGIN})
        assert response.status_code == status, words(response.text)
        self.last = response.text
        return words(response.text)

    def press(self, page, label, status=200, **typed):
        """Send the first form of `page` that has this button."""
        form = next(form for form in re.findall(r"(?s)<form.*?</form>", page) if f">{label}</button>" in form)
        fields = {name: html.unescape(value) for name, value in re.findall(r'name="(\w+)" value="([^"]*)"', form)}
        return self.post(html.unescape(re.search(r'action="([^"]+)"', form)[1]), status, **fields | typed)

    def follow(self, page, label):
        """Open the first link of `page` that has these words."""
        return self.get(html.unescape(re.search(rf'href="([^"]+)"[^>]*>{re.escape(label)}</a>', page)[1]))

    def address(self, path):
        return urljoin(f"/{KEY}/", path)


def words(page):
    """What a person reads on it."""
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", page)).split())


class _Sight(HTMLParser):
    """Collects the text that no closed fold hides, or only that of the element with an id."""

    def __init__(self, only):
        super().__init__()
        self.only, self.open, self.seen = only, [], []

    def handle_starttag(self, tag, attributes):
        if tag not in ("br", "hr", "img", "input", "link", "meta"):
            self.open.append((tag, dict(attributes)))

    def handle_endtag(self, tag):
        if self.open[-1][0] == tag:
            self.open.pop()

    def handle_data(self, data):
        nesting = pairwise([*self.open, ("", {})])
        is_hidden = any(
            tag == "details" and "open" not in its and inner != "summary" for (tag, its), (inner, _) in nesting
        )
        if not is_hidden and (not self.only or any(its.get("id") == self.only for _, its in self.open)):
            self.seen += data.split()


def in_sight(page, only=""):
    """What a person reads on it without unfolding anything."""
    parser = _Sight(only)
    parser.feed(page)
    return " ".join(parser.seen)


def opened(ui, link, *, only_the_place=False):
    """What is in sight after following a link into a conversation."""
    response = ui.client.get(ui.address(link)).raise_for_status()
    return in_sight(response.text, response.url.fragment if only_the_place else "")


def in_order(text, *parts):
    places = [text.index(part) for part in parts]
    return places == sorted(places)


def links(page):
    return [html.unescape(address) for address in re.findall(r'<a [^>]*href="(/[^"#]+)', page)]


@contextmanager
def reader(machine, cwd=None):
    with closing(Store(machine.settings)) as store:
        web = app.build(store, KEY, partial(current_place, machine.settings, str(cwd or machine.home)))
        with closing(TestClient(web, ORIGIN)) as client:
            yield Reader(client)


@contextmanager
def running(machine, *arguments, cwd=None):
    """The real command. Gives the process, with the `address` that it printed."""
    command = [executable("hardwon"), "ui", "--no-browser", *arguments]
    with subprocess.Popen(command, cwd=cwd or machine.home, env=machine.env, stdout=subprocess.PIPE, text=True) as ui:
        try:
            ui.address = ui.stdout.readline().strip()
            yield ui
        finally:
            ui.kill()


def replay(machine, path, events):
    """The start of a recording, by the path that live hooks take, so that hints are given and judged."""
    with machine.context() as ctx, ctx.db.write():
        for event in flow.in_their_time(islice(Recording(str(path)).events(), events)):
            flow.handle(flow.away_from_disk(ctx), event)


def furnish(machine, text=""):
    """The project `shop`, with `text` in each kind of record."""
    shop = machine.repo("shop")
    (shop / "tests").mkdir()
    with machine.context(shop) as ctx:
        for name in ("cart", "tax"):
            (shop / "tests" / f"test_{name}.py").touch()
            trace = _converse(ctx, name, text)
        [fix] = lessons.select(ctx, projects.only(ctx, "shop"), kinds=["fix"])
        ids = _lessons(ctx, text) | _knowledge(ctx, fix, trace, text)
        loops.init_loop(ctx, "upload/v2", f"Handle uploads of 2 GB {text}")
        loops.log_step(
            ctx, "upload/v2", f"Ran the load test {text}", "Out of memory at 900 MB", True, "Stream the rows"
        )
        loops.report_blocker(ctx, "upload/v2", f"Which bucket may the load test use? {text}")
    return SimpleNamespace(folder=shop, fix=fix.id, trace=trace, **ids)


def _converse(ctx, name, text):
    """Not through the hook, which never writes to PostgreSQL."""
    base = Event("step", "claude-code", name, place=ctx.place, folder=ctx.place.folder, listeners=("agent",))

    def ran(command, output, status=0):
        result = {"output": output, "exit_code": status, "outcome": "failed" if status else "passed"}
        return base._replace(kind="command", tool="Bash", action=command, call=command, **result)

    for event in (
        base._replace(moment="prompt", action=f"Get the {name} tests to pass {text}", stamp="1"),
        ran(f"python tests/test_{name}.py", "ModuleNotFoundError: No module named 'shop'", 1),
        ran(f"PYTHONPATH=src python tests/test_{name}.py", "1 passed"),
        ran(f"echo '{text}'", text),
        ran("make docs", f"make: *** No rule to make target 'docs'.  Stop.\n{text}", 2),
        base._replace(moment="stop", action=f"The {name} tests pass now. {text}", stamp="2"),
    ):
        flow.handle(ctx, event._replace(time=clock.now()))
    return base.trace


def _lessons(ctx, text):
    project = projects.for_write(ctx)
    for key in ("pref:pm=npm", "pref:pm=pnpm", "fix:stale-lockfile", "fix:stale-lockfiles", *["seq:lint->test"] * 10):
        instinct_habits.observe(ctx, key, explain=f"It is what CI does {text}")

    def stated(kind, words, *more, time=0, **content):
        seen = Entry("observed", project, content={"text": f"{words} {text}".strip(), **content}, time=time)
        return ledger.record(ctx, Identity(kind, words, project), seen, *more).id

    held = stated("pattern", "Force the push after a rebase", Entry("held", project, note="it forces"))
    insights.raise_one(
        ctx, Insight("insight00001", "risk", "W", project, f"Uploads keep failing {text}", [held], "test")
    )
    return {
        "held": held,
        "stale": stated("pattern", "Deploy from the release branch", time=clock.now() - 400 * clock.DAY),
        "personal": stated("preference", "Keep commit subjects short", audience="me"),
    }


def _knowledge(ctx, fix, trace, text):
    def entity(kind, name, *facts):
        return memory_graph.mem_store_entity(ctx, kind, f"{name} {text}", text, obs=[f"{x} {text}" for x in facts])[
            "id"
        ]

    parser = entity("C", "Invoice parser", "Reads the whole file at once")
    for source, relation, target in (
        (parser, "DP", entity("C", "CSV reader")),
        (parser, "UI", trace),
        (parser, "IB", fix.id),
        (entity("C", "Upload endpoint"), "DP", parser),
        (entity("T", "Speed up the monthly import"), "DP", parser),
    ):
        memory_graph.mem_add_relationship(ctx, source, target, relation)
    first = "# Uploads\n\n- Read the whole file\n- Keep money in whole cents\n"
    second = (
        first.replace("Read the whole file", "**Stream** the rows") + "\n| Size | Time |\n|---|--:|\n| 1 GB | 9 s |\n"
    )
    pages = [{"sec": "pat", "x": first}, {"sec": "pat", "x": f"{second}\n{text}"}]
    old_page, page = memory_wiki.mem_commit_wiki(ctx, pages)["ids"]
    return {"entity": parser, "page": page, "old_page": old_page}


def every_page(scene):
    return [
        *("", "lessons", f"lessons/{scene.fix}", f"lessons/{scene.stale}/merge", "review", "review/rules"),
        *(f"lessons/{scene.stale}/forget", f"lessons/{scene.stale}/merge?target={scene.held}"),
        *("instructions", f"instructions/{scene.personal}", f"instructions/{scene.personal}/change", "errors/failures"),
        *("search?q=tests", "traces", f"traces/{scene.trace}", "work", "work/loop?session_id=upload%2Fv2", "knowledge"),
        *(f"knowledge/wiki/{scene.page}", f"knowledge/wiki/{scene.page}?changes=1", f"knowledge/graph/{scene.entity}"),
    ]
