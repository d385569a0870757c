"""The JavaScript for OpenCode and pi, in a host that only calls its handlers. tests/realclient runs the real hosts."""

import json
import shutil
import subprocess

import pytest
from support.hooks import steps_of

FILES = {"opencode": ".config/opencode/plugins/hardwon.js", "pi": ".pi/agent/extensions/hardwon.js"}
HOST = """
const script = (await import(process.argv[1])).default
const handlers = []
const hook = (_, handler) => handlers.push(handler)
if (script.id) {
  handlers.push(...Object.values(await script.server({})))
  await script.setup({})
  await script.setup({ location: {}, session: { hook }, tool: { hook } })
} else script({ on: hook })
const event = { sessionID: "s", toolName: "bash", content: [], input: { command: "x".repeat(300000) } }
const ctx = { sessionManager: { getSessionId: () => "s", getSessionFile() {} } }
const calls = handlers.flatMap((handler) => [handler(), handler({}, {}), handler(event, ctx)])
console.log(JSON.stringify([handlers.length, (await Promise.all(calls)).filter(Boolean)]))
"""
BROKEN_HOOKS = {
    "gone": None,
    "failing": "echo oops; echo oops >&2; exit 2",
    "null": "echo null",
    "hanging": pytest.param("exec sleep 60", marks=pytest.mark.slow),
}


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
@pytest.mark.parametrize("client", FILES)
@pytest.mark.parametrize("hook", BROKEN_HOOKS.values(), ids=BROKEN_HOOKS)
def test_neither_a_broken_hook_nor_an_odd_event_fails_or_changes_the_host(machine, write, client, hook):
    machine.run("init", "--client", client, "--yes")
    heading, settings, rest = (machine.home / FILES[client]).read_text().split("\n", 2)
    assert heading.startswith("//") and settings.startswith("const HOOK = ")
    if hook:
        write("hook", f"#!/bin/sh\n{hook}\n").chmod(0o755)
    script = write("script.mjs", f"const HOOK = {json.dumps({'program': str(machine.home / 'hook')})}\n{rest}")
    command = ["node", "--input-type=module", "--eval", HOST, str(script)]
    done = subprocess.run(command, env=machine.env, capture_output=True, text=True, timeout=50)
    assert (done.returncode, done.stderr) == (0, "")
    handlers, changes = json.loads(done.stdout)
    assert handlers > 5 and changes == []


TWO_COPIES = """
const handlers = []
for (const file of process.argv.slice(1)) (await import(file)).default({ on: (...pair) => handlers.push(pair) })
const ctx = { cwd: process.cwd(), sessionManager: { getSessionId: () => "s", getSessionFile() {} } }
for (const [name, handler] of handlers) if (name === "input") await handler({ text: "Add the tax" }, ctx)
"""


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
@pytest.mark.sqlite
def test_a_prompt_counts_once_where_the_user_and_the_project_are_both_set_up(machine, hardwon, write):
    shop = machine.repo("shop")
    for scope in ("user", "project"):
        hardwon("init", "--client", "pi", "--scope", scope, "--yes", cwd=shop)
    copies = [machine.home / FILES["pi"], shop / ".pi/extensions/hardwon.js"]
    modules = [write(f"{number}.mjs", copy.read_bytes()) for number, copy in enumerate(copies)]
    command = ["node", "--input-type=module", "--eval", TWO_COPIES, *modules]
    subprocess.run(command, cwd=shop, env=machine.env, check=True, timeout=50)
    assert [step.action for step in steps_of(machine, "s")] == ["Add the tax"]


@pytest.mark.parametrize("client", FILES)
def test_a_file_of_the_persons_own_under_that_name_comes_back(hardwon, write, client):
    own = write(FILES[client], "// mine\n")
    hardwon("uninstall", "--client", client, "--yes")
    hardwon("init", "--client", client, "--yes")
    assert "hardwon-hook" in own.read_text()
    hardwon("uninstall", "--client", client, "--yes")
    assert [(path, path.read_text()) for path in own.parent.iterdir()] == [(own, "// mine\n")]


@pytest.mark.parametrize("client", FILES)
def test_doctor_sees_a_script_that_is_missing_or_leads_to_another_store(machine, hardwon, client):
    def verdict(**options):
        checks = json.loads(hardwon("doctor", "--client", client, "--json", **options).stdout)["checks"]
        return next(check["verdict"] for check in checks if check["topic"] == "hooks")

    hardwon("init", "--client", client, "--yes", env={"HARDWON_HOME": str(machine.home / "other")})
    assert verdict() == "warning"
    (machine.home / FILES[client]).unlink()
    assert verdict(status=1) == "fault"
