import json
from contextlib import closing

import pytest
from support.filled import state, take
from support.originals import LOOP, Database

from hardwon.exchange.originals import finding, instinct
from hardwon.model.errors import InvalidInput


@pytest.fixture
def original(machine):
    with closing(Database(machine.home / ".gemini" / "antigravity" / "self-learning-mcp" / "memory.db")) as db:
        db.add("traces", id="t1", description="Speed up the upload", project="shop", status="completed", outcome="Done")
        db.add("trace_steps", id="s2", trace_id="t1", step_index=1, action="Profiled the parser", success=0)
        db.add("trace_steps", id="s1", trace_id="t1", step_index=1, action="PGPASSWORD=tr0ub4dor psql")
        db.add("corrections", id="c1", trace_id="t1", wrong="Read the whole upload", fix="Stream the rows")
        when = json.dumps({"when": "files are large"})
        db.add("patterns", id="p1", description="Chunk each upload", project="shop", hit_count=11, conditions=when)
        later = "2026-03-03T09:00:00.000Z"
        db.add("patterns", id="p2", description="chunk each upload.", project="shop", confidence=0.85, updated_at=later)
        anti = json.dumps({"source": "synthesis", "trace_id": "t1", "cause": "Memory runs out"})
        db.add("entities", id="a1", type="E", name="Buffering an upload", metadata=anti)
        for entity in ("e1", "e2"):
            db.add("entities", id=entity, type="C", name="parser", metadata='{"project": "shop", "description": "CSV"}')
            db.add("observations", id=f"o-{entity}", entity_id=entity, content=f"Seen as {entity}")
            db.add("relationships", id=f"r-{entity}", source_id="a1", target_id=entity, rel_type="CB")
        for version in (2, 1):
            db.add(
                "wiki_pages", id=f"w{version}", section="pat", project="shop", content=f"v{version}", version=version
            )
        db.add("insights", id="i1", type="risk", severity="W", content="[risk] Open", entity_ids="t1")
        db.add("insights", id="i2", type="staleness", severity="W", content="[staleness] Shut", active=0)
        db.add("insight_dismissals", id="d1", insight_id="i2", reason="Still true")
        db.add("watches", id="x1", condition="parser changes", entity_id="e2")
        yield db


class TestSelfLearning:
    def test_every_id_still_works(self, machine, original, tools):
        assert take(machine, original.path).total("errors") == 0
        for old in ("t1", "s1", "c1", "p1", "a1", "e1", "o-e2", "r-e2", "w1", "i2", "x1"):
            assert "error" not in tools.call("mem_get_entity", id=old)
        assert tools.call("mem_get_entity", id="p2")["id"] == "p1"
        entity = tools.call("mem_get_entity", id="e2")
        assert (entity["id"], len(entity["obs"]), entity["eg"]) == ("e1", 2, ["a1>CB>e1"])

    def test_the_next_task_is_briefed_from_it(self, machine, original, tools):
        take(machine, original.path)
        briefing = tools.call("mem_get_briefing", d="Fix the upload", j="shop")
        assert [(pattern["id"], pattern["c"], pattern["h"]) for pattern in briefing["pat"]] == [("p1", 85, 11)]
        assert briefing["cor"][0]["fix"] == "Stream the rows"
        assert "Buffering" in json.dumps(briefing)
        assert [(page["x"], page["ver"]) for page in tools.call("mem_get_wiki", j="shop")["pages"]] == [("v2", 2)]
        assert {insight["id"] for insight in tools.call("mem_get_insights")["r"]} & {"i1", "i2"} == {"i1"}
        held = state(machine)
        assert [(step["id"], step["outcome"]) for step in held["steps"]] == [("s2", "failed"), ("s1", "passed")]
        assert (held["traces"][0]["outcome"], held["traces"][0]["summary"]) == ("success", "Done")
        assert "tr0ub4dor" not in json.dumps(held)

    def test_it_is_only_read_and_repeating_changes_nothing(self, machine, original):
        files = original.files()
        take(machine, original.path)
        once = state(machine)
        assert take(machine, original.path).total("imported") == 0
        assert (state(machine), original.files()) == (once, files)

    def test_what_was_forgotten_stays_gone(self, machine, original, tools):
        take(machine, original.path)
        for doomed in ("t1", "p2", "e1", "w2", "c1"):
            tools.call("forget", id=doomed)
        before = state(machine)
        assert take(machine, original.path).total("errors") == 0
        assert state(machine) == before

    def test_a_bad_row_is_reported_and_stops_no_other(self, machine, original):
        original.add("patterns", id="bad", description="Odd", confidence="high")
        original.add("trace_steps", id="orphan", trace_id="missing", action="ls")
        report = take(machine, original.path)
        assert report.notes == [
            "Skipped orphan in steps: its task is missing",
            "Skipped bad in patterns: 'high' is not a number",
        ]
        assert report.counts["patterns"]["imported"] == 2

    @pytest.mark.slow
    @pytest.mark.sqlite
    def test_a_server_takes_it_in_at_the_start_and_again_once_it_changes(self, machine, original):
        machine.env["SELF_LEARNING_MCP_DB"] = str(original.path)
        with machine.serve() as agent:
            assert agent.call("mem_recall", q="chunk")["r"][0]["id"] == "p1"
        with machine.context() as ctx:
            assert finding.is_imported(ctx, str(original.path))
        original.add("patterns", id="p3", description="Pin the toolchain")
        assert "p3" in [lesson["id"] for lesson in state(machine)["lessons"]]


def instinct_database(machine, patterns, log, aliases):
    schema = f"""
        CREATE TABLE {patterns} (pattern TEXT PRIMARY KEY, category TEXT, confidence INTEGER, promoted INTEGER,
            project TEXT, source TEXT, metadata TEXT, explain TEXT, first_seen TEXT, last_seen TEXT);
        CREATE TABLE {log}; CREATE TABLE {aliases};
        CREATE TABLE suggestion_log (pattern TEXT, suggested_at TEXT);
        CREATE VIRTUAL TABLE patterns_fts USING fts5 (pattern, category, confidence);
    """
    seen = {"first_seen": "2026-03-01T08:00:00+00:00", "last_seen": "2026-03-04T08:00:00+00:00"}
    with closing(Database(machine.home / ".instinct" / "instinct.db", schema)) as db:
        db.add(patterns, pattern="pref:quotes=double", confidence=12, project="f1", explain="Formatter", **seen)
        db.add(patterns, pattern="fix:cache", confidence=10, promoted=3, project="f1", metadata='{"a": 1}', **seen)
        db.add(patterns, pattern="seq:a->b", confidence=11, project="f1", **seen)
        db.add(patterns, pattern="", confidence=1)
        for day, project in ((2, "f1"), (3, "f2")):
            row = ("seq:a->b", f"2026-03-0{day}T08:00:00+00:00", project)
            db.connection.execute(f"INSERT INTO {log.split()[0]} VALUES (?, ?, ?)", row)
        pairs = [("fix:stale", "fix:old-cache"), ("fix:old-cache", "fix:cache")]
        db.connection.executemany(f"INSERT INTO {aliases.split()[0]} VALUES (?, ?)", pairs)
    return db.path


class TestInstinct:
    LAYOUTS = (
        ("instincts", "confidence_log (pattern, timestamp, project)", "aliases (alias, target)"),
        ("patterns", "history (pattern, observed_at, project)", "pattern_alias (a, b)"),
    )

    @pytest.mark.parametrize("layout", LAYOUTS)
    def test_its_tables_are_found_by_their_columns(self, machine, tools, layout):
        path = instinct_database(machine, *layout)
        report = take(machine, path)
        assert report.total("errors") == 1
        assert report.notes[-1] == "Left out: the table suggestion_log, which is not understood."
        listed = {r["pattern"]: (r["confidence"], r["level"]) for r in tools.call("list_instincts")["instincts"]}
        assert listed == {
            "pref:quotes=double": (12, "rule"),
            "seq:a->b": (11, "universal"),
            "fix:cache": (10, "universal"),
        }
        record = tools.call("get_instinct", pattern="fix:stale")
        assert (record["metadata"], record["first_seen"][:10]) == ({"a": 1}, "2026-03-01")
        once = state(machine)
        take(machine, path.parent)
        assert state(machine) == once

    @pytest.mark.parametrize("change", ["delta", "confidence_delta", "change"])
    def test_a_decay_in_its_log_is_no_sighting(self, machine, tools, change):
        schema = "CREATE TABLE a (pattern, confidence, category, project);"
        schema += f"CREATE TABLE b (pattern, ts, project, {change})"
        with closing(Database(machine.home / "instinct.db", schema)) as db:
            db.add("a", pattern="fix:cache", confidence=11, project="shop")
            db.add("b", pattern="fix:cache", ts="2026-03-02", project="blog", **{change: -1})
            take(machine, db.path)
        assert tools.call("get_instinct", pattern="fix:cache")["projects"] == ["shop"]

    def test_its_history_shows_each_sighting_once_with_its_source(self, machine, tools):
        schema = "CREATE TABLE a (pattern, confidence, category, source, first_seen, last_seen);"
        schema += "CREATE TABLE b (pattern, timestamp, source, delta)"
        seen = {"2026-03-01T08:00:00Z": "cursor", "2026-03-02T08:00:00Z": "codex", "2026-03-03T08:00:00Z": "claude"}
        with closing(Database(machine.home / "instinct.db", schema)) as db:
            db.add("a", pattern="fix:cache", confidence=3, source="claude", first_seen=min(seen), last_seen=max(seen))
            for time, source in seen.items():
                db.add("b", pattern="fix:cache", timestamp=time, source=source, delta=1)
            take(machine, db.path)
            take(machine, db.path)
        history = tools.call("history", pattern="fix:cache", days=36_500)["history"]
        assert [(point["source"], point["delta"]) for point in history] == [(source, 1) for source in seen.values()]

    def test_a_fingerprint_can_be_given_its_project_afterwards(self, machine):
        path, repo = instinct_database(machine, *self.LAYOUTS[0]), machine.repo("shop")
        take(machine, path)
        machine.run("import", path, "--map", "f1=.", cwd=repo)
        with machine.connect(repo) as agent:
            record = agent.call("suggest")["suggestions"][0]
        assert (record["pattern"], record["projects"], record["level"]) == ("pref:quotes=double", ["shop"], "rule")
        with machine.context() as ctx, pytest.raises(InvalidInput, match="another project"):
            instinct.assign_fingerprint(ctx, "f1", "elsewhere")

    @pytest.mark.parametrize("wrap", [lambda rows: rows, lambda rows: {"instincts": rows, "count": 1}])
    def test_its_listing_is_read_too(self, machine, tools, wrap):
        path = machine.home / "listing"
        path.write_text(json.dumps(wrap([{"pattern": "fix:cache", "confidence": 6}]), indent=1), encoding="utf-16")
        take(machine, path)
        assert tools.call("get_instinct", pattern="fix:cache")["level"] == "mature"


def test_loops_are_taken_from_a_folder_or_a_file(machine, tools):
    folder = machine.home / ".agent-loop-mcp"
    folder.mkdir()
    (folder / "invoice_export.md").write_text(LOOP)
    (folder / "crashed.md").touch()
    assert take(machine, folder).counts["loops"] == {"imported": 1, "errors": 1}
    assert take(machine, folder / "invoice_export.md").counts["loops"] == {"updated": 1}
    assert "Listed the ledger columns" in tools.read("loop://invoice.export")


def test_a_newer_loop_is_reported_and_a_forgotten_one_is_no_error(machine, tools):
    file = machine.home / "invoice_export.md"
    file.write_text(LOOP)
    take(machine, file)
    file.write_text(LOOP.replace("09:40", "10:40"))
    assert take(machine, file).notes == ["Took the newer notes of the loop invoice.export."]
    tools.call("forget", id=state(machine)["loops"][0]["trace"])
    assert take(machine, file).counts["loops"] == {"forgotten": 1}


def test_a_loop_with_broken_front_matter_is_reported_and_not_taken_for_rules(machine):
    (machine.home / "loop.md").write_text(LOOP.replace("---\n# Objective", "# Objective"), encoding="utf-16")
    for path in (machine.home / "loop.md", machine.home):
        report = take(machine, path)
        assert report.counts == {"loops": {"errors": 1}}
        assert "not closed" in report.notes[0]


def test_the_originals_are_found_where_they_keep_their_data(machine, original):
    (machine.home / ".agent-loop-mcp").mkdir()
    (machine.home / ".contextengine.json").write_text('{"root": "~/engine"}')
    (machine.home / "engine" / "sessions").mkdir(parents=True)
    (machine.home / "engine" / "sessions" / "one.md").write_text(LOOP)
    assert finding.find_originals(machine.settings, {}) == [
        ("Self-Learning MCP", str(original.path)),
        ("ContextEngine", str(machine.home / "engine" / "sessions")),
    ]
    take(machine, machine.home / "engine")
    with machine.context() as ctx:
        assert finding.is_imported(ctx, str(machine.home / "engine" / "sessions"))


def test_what_is_none_of_these_is_refused_with_the_cause(machine):
    Database(machine.home / "other.db", "CREATE TABLE orders (id)").close()
    (machine.home / "package.json").write_text('{"name": "shop"}')
    (machine.home / "photo.png").write_bytes(b"\x89PNG\r\n\0\0")
    (machine.home / "main.py").write_text("# Never run this\n")
    (machine.home / "empty").mkdir()
    causes = {
        "other.db": "orders",
        "package.json": "no list of patterns",
        "photo.png": "rule file",
        "main.py": "rule file",
        "empty": "no loop files",
        "missing": "no file or folder",
    }
    for name, cause in causes.items():
        with pytest.raises(InvalidInput, match=cause):
            take(machine, machine.home / name)
