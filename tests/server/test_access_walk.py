"""Every route, tool, prompt and resource, as the server lists them, with each kind of token that must not open it."""

import json
from itertools import product

import pytest
from support.http import serving

from hardwon.operations import tokens
from hardwon.server.access import PROBES
from hardwon.server.http import other_routes

pytestmark = pytest.mark.slow

SECRET = "zanzibar"
"""In all of the project `vault`'s text, and in no request."""
HABIT = "seq:unseal->audit"
_TABLES = ("traces", "steps", "lessons", "evidence", "entities", "observations", "edges", "wiki_pages", "watches")
_TABLES += ("insights", "loops", "aliases", "tombstones", "project_keys")
_REFERENCES = ("id", "tid", "src", "tgt", "entity_id", "pattern", "target", "session_id")
_PROJECTS = ("", "vault", "*", "shop")


class Team:
    def __init__(self, machine, server):
        self.machine, self.server = machine, server
        with machine.context() as ctx:
            self.full = tokens.create_token(ctx, "admin")["token"]
            self.read_only = tokens.create_token(ctx, "reader", read_only=True)["token"]
            self.outsider = tokens.create_token(ctx, "outsider", limited_to=["shop"])["token"]
            self.revoked = tokens.create_token(ctx, "former")["token"]
            tokens.revoke_token(ctx, "former")
        self.references = self._fill_the_vault()
        self.tools = server.rpc("tools/list", token=self.full).result["tools"]

    def _fill_the_vault(self):
        def call(tool, **arguments):
            return json.loads(self.server.call(tool, self.full, **arguments))

        words = f"unseal the {SECRET} ledger"
        tid = call("mem_start_task", d=words, j="vault")["tid"]
        step = call("mem_record_step", tid=tid, action=words, result=words, ok=False)["id"]
        correction = call("mem_record_correction", tid=tid, wrong=words, fix=f"{words} twice")["id"]
        [pattern] = call("mem_commit_synthesis", tid=tid, patterns=[{"d": words}])["ids"]
        entity = call("mem_store_entity", t="C", nm=words, j="vault", obs=[words])["id"]
        call("mem_add_relationship", src=entity, tgt=pattern, rel="depends_on")
        watch = call("mem_set_watch", condition=words, j="vault")["id"]
        call("mem_commit_wiki", sections=[{"sec": "overview", "content": words, "j": "vault"}])
        call("import_patterns", patterns=[{"pattern": HABIT, "project": "vault", "explain": words, "confidence": 12}])
        self.server.call("init_loop", self.full, session_id="unsealing", objective=words, project="vault")
        with self.machine.context() as ctx:
            insights = ctx.db.column("SELECT id FROM insights")
        return [tid, step, correction, pattern, entity, watch, *insights[:1], "unsealing", HABIT]

    def requests(self):
        """The method and parameters of each, with whether it claims to write."""
        for method in ("tools/list", "prompts/list", "resources/list", "resources/templates/list"):
            yield method, {}, False
        for resource in self.server.rpc("resources/list", token=self.full).result["resources"]:
            yield "resources/read", {"uri": resource["uri"]}, False
        for prompt, project in product(self.server.rpc("prompts/list", token=self.full).result["prompts"], _PROJECTS):
            yield "prompts/get", {"name": prompt["name"], "arguments": {"project": project}}, False
        # Readers first, so that there is still something to read.
        for tool in sorted(self.tools, key=_writes):
            calls = (self._value("", tool["inputSchema"], *aim) for aim in product(self.references, _PROJECTS))
            for arguments in {json.dumps(call): call for call in calls}.values():
                yield "tools/call", {"name": tool["name"], "arguments": arguments}, _writes(tool)

    def _value(self, name, schema, reference, project):
        if "enum" in schema:
            return schema["enum"][0]
        if schema["type"] == "array":
            return [self._value(name, schema["items"], reference, project)]
        if schema["type"] == "object":
            wanted = (*schema.get("required", ()), *_REFERENCES, "j", "project", "patterns")
            fields = {name: field for name, field in schema.get("properties", {}).items() if name in wanted}
            return {name: self._value(name, field, reference, project) for name, field in fields.items()}
        known = {"j": project, "project": project, "t": "C", "rel": "depends_on", "sec": "overview"}
        known |= dict.fromkeys(_REFERENCES, reference) | {"path": str(self.machine.home / "CLAUDE.md")}
        return known.get(name, "unseal the ledger") if schema["type"] == "string" else schema["type"] == "boolean" or 1

    def rows(self):
        with self.machine.context() as ctx:
            rows = {(table, *row) for table in _TABLES for row in ctx.db.all(f"SELECT * FROM {table}")}
        return {row for row in rows if row[:2] != ("evidence", "shown")}

    def sync(self, token, project, lessons=()):
        return self.server.request("POST", "/sync", {"format": 1, "project": project, "lessons": lessons}, token)


def _writes(tool):
    return not tool.get("annotations", {}).get("readOnlyHint")


def _retirement():
    entry = {"kind": "retired", "id": "abc", "origin": "user", "time": "2100-01-01T00:00:00Z"}
    return [{"kind": "habit", "key": HABIT, "evidence": [entry]}]


@pytest.fixture
def team(machine):
    machine.configure("analysis_minutes = 0")
    with serving(machine, "--rate-limit", "0") as server:
        yield Team(machine, server)


def test_nothing_is_served_with_no_token_or_a_revoked_one(team):
    distinct = {(method, str(params.get("name") or params)): params for method, params, _ in team.requests()}
    paths = ["/mcp", "/", "/healthz/../sync", *(route.path for route in other_routes(None))]
    for token in (None, team.revoked, "made-up"):
        for (method, _), params in distinct.items():
            assert team.server.rpc(method, params, token).status == 401
        for verb, path in product(("GET", "POST", "DELETE"), paths):
            answer = team.server.request(verb, path, token=token)
            assert answer.status == 401 or (path in PROBES and answer.text in ('{"status":"ok"}', "Method Not Allowed"))


def test_a_read_only_token_reads_and_changes_nothing(team):
    before, seen = team.rows(), set()
    for method, params, writes in team.requests():
        answer = team.server.rpc(method, params, team.read_only).text
        assert ("is read-only" in answer) == writes, params
        seen |= {method} if SECRET in answer else set()
    assert seen == {"tools/call", "resources/read", "prompts/get"}
    assert SECRET in team.sync(team.read_only, "vault").text
    assert team.sync(team.read_only, "vault", _retirement()).status == 403
    assert team.sync(team.read_only, "new").status == 400
    assert team.rows() == before


def test_another_projects_token_neither_sees_nor_changes_anything(team):
    before = team.rows()
    # Twice, since a write may open a way for the reads that came before it.
    requests = list(team.requests()) * 2
    leaks = [params for method, params, _ in requests if SECRET in team.server.rpc(method, params, team.outsider).text]
    assert leaks == []
    assert [team.sync(team.outsider, project).status for project in ("vault", "", "new")] == [403] * 3
    assert SECRET not in team.sync(team.outsider, "shop", _retirement()).text
    # A habit is one record, so observing it in `shop` raises its count. All else must stand.
    changed = before - team.rows()
    assert [row for row in changed if row[0] != "lessons" or HABIT not in row] == []
    habit = json.loads(team.server.call("get_instinct", team.full, pattern=HABIT))
    assert SECRET in str(habit)
    assert "retired" not in str(habit)


def test_no_token_makes_the_server_touch_a_file(team):
    rules = team.machine.home / "CLAUDE.md"
    rules.write_text("# Rules\n\n- Always paint the shed heliotrope\n")

    def files():
        found = (path for path in team.machine.home.rglob("*") if path.is_file() and "memory.db" not in path.name)
        return {path: path.read_bytes() for path in found}

    before = files()
    for method, params, _ in team.requests():
        assert "heliotrope" not in team.server.rpc(method, params, team.full).text
    assert files() == before
    assert "heliotrope" not in str(team.rows())
