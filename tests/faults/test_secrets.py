"""Made-up secrets of every kind, sent through every way in, reach no file that hardwon writes."""

import json
import sqlite3
from contextlib import closing

import pytest
from support.hooks import Claude, learn
from support.originals import Database
from support.secrets import PASSWORD_PLACES, PROVIDER_KEYS, TOKEN_PLACES, key_block, made_up

from hardwon.operations import catalog
from hardwon.operations.arguments import fields

pytestmark = pytest.mark.sqlite

PASSWORD, TOKEN = made_up(14), made_up(40)
SECRETS = [PASSWORD, TOKEN, key_block()[3], *(key[-16:] for key in PROVIDER_KEYS)]
TEXT = "\n".join(
    [
        *PROVIDER_KEYS,
        *(place.format(PASSWORD) for place in PASSWORD_PLACES),
        *(place.format(TOKEN) for place in TOKEN_PLACES),
        *key_block(),
    ]
)
LINE = f"PGPASSWORD={PASSWORD} deploy --token {TOKEN} {PROVIDER_KEYS[0]}"


def leaks(*folders):
    """The index folds case, so case is ignored."""
    files = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    assert files
    return [
        (path.name, secret)
        for path in files
        for content in [path.name.lower().encode() + path.read_bytes().lower()]
        for secret in SECRETS
        if secret.lower().encode() in content
    ]


@pytest.fixture
def shop(machine):
    """A repository, and afterwards the search of all that was written, exported and shared."""
    folder = machine.repo("shop", f"https://dev:{TOKEN}@example.com/acme/shop.git")
    # An open connection keeps the write-ahead log in place.
    with machine.context(folder):
        yield folder
        assert leaks(machine.data) == []
        out = machine.home / "out"
        out.mkdir()
        machine.run("export", out / "memory.jsonl")
        machine.run("backup", out / "memory.backup")
        machine.run("sync", "--init", cwd=folder)
        assert leaks(machine.data, out, folder / ".hardwon") == []


def test_through_each_text_argument_of_each_tool(machine, shop):
    with machine.connect(cwd=shop) as tools:
        tid = tools.call("mem_start_task", d=TEXT, conv=LINE)["tid"]
        for loop in ("job", "finished"):
            tools.text("init_loop", session_id=loop, objective=TEXT)
        (lesson,) = tools.call("mem_commit_synthesis", tid=tid, patterns=["Keep it"])["ids"]
        stated = {"d": TEXT, "cond": TEXT, "cause": TEXT, "j": LINE, "sec": LINE, "x": TEXT}
        habit = {
            "pattern": f"fix:{LINE}",
            "explain": TEXT,
            "source": LINE,
            "metadata": {LINE: TEXT, "password": PASSWORD},
        }
        fixed = {
            "tid": tid,
            "session_id": "job",
            "id": lesson,
            "t": "C",
            "failed": True,
            "helpful": True,
            "patterns": [stated | habit, stated | {"id": lesson}],
            **dict.fromkeys(("anti", "sections"), (stated,)),
            **dict.fromkeys(("obs", "tags"), (LINE,)),
            **dict.fromkeys(("entity_id", "category", "path"), ""),
            "metadata": habit["metadata"],
        }
        accepted = set()
        for text in (TEXT, LINE):
            for name, tool in sorted(catalog.load().tools.items(), reverse=text is LINE):
                arguments = {field.name: text for field in fields(tool.function) if field.type is str} | fixed
                if name == "complete_loop":  # A completed loop takes no blocker.
                    arguments["session_id"] = "finished"
                if name != "forget" and not tools.request("call_tool", name, arguments).is_error:
                    accepted.add(name)
        tools.request("call_tool", "init_loop", {"session_id": LINE, "objective": "Deploy"})
    assert accepted >= {
        *("mem_record_step", "mem_record_correction", "mem_commit_synthesis", "mem_store_entity", "mem_commit_wiki"),
        *("mem_set_watch", "mem_end_task", "observe", "import_patterns", "feedback"),
        *("log_step", "compact_memory", "report_blocker", "resume_loop", "complete_loop"),
    }


def test_through_hooks_and_transcripts(machine, shop):
    for _ in range(2):
        agent = Claude(machine, shop)
        agent.start()
        agent.prompt(f"remember: {LINE}")
        agent.prompt(TEXT)
        agent.run(f"deploy --token {TOKEN}", f"error: cannot log in with {LINE}\n{TEXT}", exit_code=1)
        agent.run(LINE, TEXT)
        agent.tool("TodoWrite", {"todos": [{"content": LINE, "status": "pending"}]})
        agent.tool("Edit", {"file_path": str(shop / PROVIDER_KEYS[0])})
        agent.write_rejection(LINE, TEXT)
        agent.stop(TEXT)
    past = Claude(machine, shop)
    past.write("user", TEXT)
    past.write_call(LINE, TEXT, is_error=True)
    learn(machine, past.transcript)
    assert len(past.steps) == 2


def test_through_the_spool_and_the_log(machine, shop):
    payload = Claude(machine, shop).payload(
        "PostToolUseFailure", tool_name="Bash", tool_input={"command": LINE}, error=TEXT
    )
    with closing(sqlite3.connect(machine.data / "memory.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        machine.run("claude-code", program="hardwon-hook", input=json.dumps(payload))
        machine.run("claude-code", program="hardwon-hook", input=TEXT)
    assert list((machine.data / "spool").iterdir()) and (machine.data / "hardwon.log").exists()


def test_through_commands_and_imports(machine, shop):
    machine.run("observe", f"fix:{LINE}", "--explain", TEXT, cwd=shop)
    (shop / "CLAUDE.md").write_text(f"# Rules\n\n- Always deploy with `{LINE}`\n")
    (shop / "instinct.json").write_text(json.dumps([{"pattern": "fix:login", "confidence": 12, "explain": TEXT}]))
    (shop / "loops").mkdir()
    (shop / "loops" / "job.md").write_text(f"---\nsession_id: job\n---\n# Objective\n{TEXT}\n")
    with closing(Database(shop / "original.db")) as original:
        original.add("traces", id="t", description=TEXT, outcome=TEXT, project=LINE)
        original.add("patterns", id="p", description=TEXT)
        original.add("entities", id="e", type="C", name=TEXT)
    for source in ("CLAUDE.md", "instinct.json", "loops", "original.db"):
        machine.run("import", source, cwd=shop)
