import json
import os
import subprocess
import tomllib

import pytest
from support.hooks import Claude
from support.machine import executable

from hardwon import clients
from hardwon.clients.setup import jsonc
from hardwon.model.lessons import Entry, Identity
from hardwon.store import ledger

ALL = [word for name in clients.names() for word in ("--client", name)]
SERVE = ["serve", "--tools", "core"]
GEMINI = """\
// my settings
{
    "theme": "dark", /* easy on the eyes */
    "mcpServers": {
        "other": {"command": "other"} // keep
    },
    "hooks": {"AfterTool": [{"hooks": [{"type": "command", "command": "mine"}]}], "BeforeModel": []},
}
"""
CODEX = """\
# my settings
model = "large"   # the good one
mcp_optional_startup_grace_ms = 500

[mcp_servers.other]
command = "other"

# last
[profiles.fast]
model = "small"
"""


def files(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and ".hardwon" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def load(path):
    return jsonc.parse(path.read_text()).value


@pytest.mark.parametrize("scope", ["user", "project"])
def test_a_second_run_changes_nothing_and_uninstall_leaves_nothing(machine, hardwon, scope):
    project = machine.repo("shop")
    before = files(machine.home)
    hardwon("init", *ALL, "--scope", scope, "--yes", cwd=project)
    installed = files(machine.home)
    assert all(name.startswith("shop/") == (scope == "project") for name in installed.keys() - before.keys())
    assert "already set up" in hardwon("init", *ALL, "--scope", scope, cwd=project).output
    assert files(machine.home) == installed != before
    hardwon("uninstall", "--scope", scope, "--yes", cwd=project)
    assert files(machine.home) == before


@pytest.mark.parametrize(
    ("client", "name"),
    [
        ("claude-code", ".claude.json"),
        ("gemini-cli", ".gemini/settings.json"),
        ("antigravity", ".gemini/config/mcp_config.json"),
        ("antigravity", ".gemini/antigravity/mcp_config.json"),
        ("cursor", ".cursor/mcp.json"),
        ("copilot", ".copilot/mcp-config.json"),
        ("windsurf", ".codeium/windsurf/mcp_config.json"),
    ],
)
def test_the_server_is_registered_by_its_absolute_path(machine, hardwon, client, name):
    hardwon("init", "--client", client, "--yes")
    entry = load(machine.home / name)["mcpServers"]["hardwon"]
    project = ["--project", "${workspaceFolder}"] if client == "cursor" else []
    assert (entry["command"], entry["args"]) == (executable("hardwon"), [*SERVE, *project])


def test_opencode_gets_its_own_shape_in_the_file_that_it_has(hardwon, write):
    config = write(".config/opencode/opencode.jsonc", "{\n  // mine\n}\n")
    hardwon("init", "--tools", "all", "--yes")
    assert load(config)["mcp"]["hardwon"] == {"type": "local", "command": [executable("hardwon"), *SERVE[:2], "all"]}


def test_the_schema_that_opencode_adds_keeps_no_file_of_ours_alive(machine, hardwon):
    hardwon("init", "--client", "opencode", "--yes")
    config = machine.home / ".config/opencode/opencode.json"
    config.write_text(json.dumps({"$schema": "https://opencode.ai/config.json"} | load(config)))
    hardwon("uninstall", "--yes")
    assert files(machine.home) == {}


def test_antigravity_gets_its_guide_and_its_two_shapes_of_hook(machine, hardwon):
    hardwon("init", "--client", "antigravity", "--yes")
    assert "mem_get_briefing" in (machine.home / ".gemini/antigravity/mcp/hardwon/instructions.md").read_text()
    hooks = load(machine.home / ".gemini/config/hooks.json")["hardwon"]
    assert "hardwon-hook" in hooks["PostToolUse"][0]["hooks"][0]["command"]
    assert "hardwon-hook" in hooks["PreInvocation"][0]["command"]


def test_only_installed_clients_are_set_up(machine, hardwon):
    assert "--client" in hardwon("init", "--yes", status=1).output
    (machine.home / ".cursor").mkdir()
    (machine.home / ".gemini/antigravity").mkdir(parents=True)
    result = json.loads(hardwon("init", "--yes", "--json").stdout)
    assert [entry["client"] for entry in result["clients"]] == ["cursor", "antigravity"]


def test_nothing_is_written_in_a_dry_run_or_without_consent(machine, hardwon):
    assert "hooks.json" in hardwon("init", *ALL, "--dry-run").output
    assert "--yes" in hardwon("init", *ALL, status=2).output
    assert not list(machine.home.iterdir())


@pytest.mark.parametrize(
    "save",
    [
        str.encode,
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.rstrip().encode("utf-16"),
    ],
)
def test_settings_keep_their_comments_and_come_back_byte_for_byte(machine, hardwon, write, save):
    originals = {write(".gemini/settings.json", save(GEMINI)): GEMINI, write(".codex/config.toml", save(CODEX)): CODEX}
    before = files(machine.home)
    hardwon("init", "--yes")
    for path, text in originals.items():
        assert path.with_name(f"{path.name}.before-hardwon.bak").read_bytes() == save(text)
        now = path.read_bytes().decode("utf-16" if save("x")[0] == 0xFF else "utf-8-sig")
        assert "my settings" in now and "hardwon" in now and "other" in now
        assert now.count("\r\n") == (now.count("\n") if b"\r" in save(text) else 0)
    hardwon("uninstall", "--yes")
    assert files(machine.home) == before


def test_uninstall_keeps_what_was_changed_since(hardwon, write):
    gemini, codex = write(".gemini/settings.json", GEMINI), write(".codex/config.toml", CODEX)
    hardwon("init", "--yes")
    gemini.write_text(gemini.read_text().replace("dark", "light"))
    codex.write_text(codex.read_text().replace("small", "tiny") + "\n# added later\n[profiles.slow]\n")
    hardwon("uninstall", "--yes")
    assert gemini.read_text() == GEMINI.replace("dark", "light")
    assert codex.read_text() == CODEX.replace("small", "tiny") + "\n# added later\n[profiles.slow]\n"


@pytest.mark.parametrize(
    "content", ['mcp_servers = { other = { command = "x" } }\n', 'mcp_servers.other.command = "x"\n']
)
def test_other_ways_to_write_a_toml_table_are_edited_too(hardwon, write, content):
    config = write(".codex/config.toml", content)
    hardwon("init", "--yes")
    assert list(tomllib.loads(config.read_text())["mcp_servers"]) == ["other", "hardwon"]


def test_codex_waits_for_the_server_and_finds_the_same_store(machine, hardwon, write):
    config, elsewhere = write("codex/config.toml", CODEX), str(machine.home / "my memory")
    result = hardwon("init", "--yes", env={"CODEX_HOME": str(config.parent), "HARDWON_HOME": elsewhere})
    settings = tomllib.loads(config.read_text())
    assert settings["mcp_optional_startup_grace_ms"] >= 5_000
    assert settings["mcp_servers"]["hardwon"]["env"] == {"HARDWON_HOME": elsewhere}
    assert "/hooks" in result.output


def test_a_database_url_is_never_written_into_settings(machine, hardwon):
    hardwon("init", *ALL, "--yes", env={"HARDWON_DB": "postgresql://dev:hunter2@db.invalid/memory"})
    assert not any(b"hunter2" in content for content in files(machine.home).values())


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (".claude/settings.json", '{\n"a": 1\n"b": 2}', "line 3"),
        (".claude/settings.json", "{ // a comment\n}", "comment"),
        (".claude/settings.json", '{"hooks": []}', "should be an object"),
        (".claude.json", "[]", "one JSON object"),
        (".claude.json", b'{"caf\xe9": 1}', "UTF-8"),
        (".codex/config.toml", "model = ", "not valid TOML"),
        (".codex/hooks.json", "{}".encode("utf-8-sig"), "byte order mark"),
        (".pi/agent/mcp.json", '{\n// mine\n"mcpServers": {}}', "line 2"),
        (".copilot/mcp-config.json", "{}".encode("utf-16"), "UTF-16"),
    ],
)
def test_a_client_with_a_broken_file_is_left_alone_and_the_others_are_served(
    machine, hardwon, write, name, content, cause
):
    write(name, content)
    before = files(machine.home)
    (machine.home / ".cursor").mkdir()
    result = hardwon("init", "--yes", status=1)
    assert cause in result.stderr and os.path.basename(name) in result.stderr
    assert {key: value for key, value in files(machine.home).items() if not key.startswith(".cursor")} == before
    assert (machine.home / ".cursor/mcp.json").exists()


def test_an_old_registration_is_updated_in_place_and_keeps_what_the_person_added(hardwon, write):
    old, mine = ({"hooks": [{"type": "command", "command": text}]} for text in ("/old/hardwon-hook gemini-cli", "mine"))
    server = {"command": "/old/hardwon", "trust": True, "env": {"TZ": "UTC"}}
    path = write(
        ".gemini/settings.json", json.dumps({"mcpServers": {"hardwon": server}, "hooks": {"AfterTool": [old, mine]}})
    )
    hardwon("init", "--yes")
    settings = load(path)
    assert settings["mcpServers"]["hardwon"] == server | {"command": executable("hardwon"), "args": SERVE}
    ours, theirs = settings["hooks"]["AfterTool"]
    assert executable("hardwon-hook") in ours["hooks"][0]["command"] and theirs == mine


def test_a_team_server_under_our_name_is_left_as_it_is(hardwon, write):
    content = '{"mcpServers": {"hardwon": {"url": "https://memory.invalid/mcp"}}}'
    path = write(".cursor/mcp.json", content)
    hardwon("init", "--yes")
    hardwon("uninstall", "--yes")
    assert path.read_text() == content


@pytest.mark.skipif(os.name == "nt", reason="links and modes")
def test_a_linked_file_stays_linked_and_private(machine, hardwon, write):
    real = write("dotfiles/claude.json", "{}")
    real.chmod(0o600)
    (machine.home / ".claude.json").symlink_to(real)
    hardwon("init", "--yes")
    assert "hardwon" in real.read_text() and real.stat().st_mode & 0o777 == 0o600
    hardwon("uninstall", "--yes")
    assert (machine.home / ".claude.json").is_symlink() and real.read_text() == "{}"


def test_a_backup_is_never_left_in_a_work_tree(machine, hardwon, write):
    project = machine.repo("shop")
    write("shop/.cursor/mcp.json", '{"mcpServers": {}}')
    hardwon("init", "--client", "cursor", "--scope", "project", "--yes", cwd=project)
    assert [name.split("/")[0] for name in files(project) if name.endswith(".bak")] == [".git"]


def test_a_file_that_two_clients_share_outlasts_the_first_to_go(machine, hardwon):
    project = machine.repo("shop")
    in_project = ("--scope", "project", "--yes")
    hardwon("init", "--client", "claude-code", "--client", "copilot", *in_project, cwd=project)
    hardwon("uninstall", "--client", "copilot", *in_project, cwd=project)
    assert "hardwon" in load(project / ".mcp.json")["mcpServers"]
    hardwon("uninstall", "--client", "claude-code", *in_project, cwd=project)
    assert not (project / ".mcp.json").exists()


@pytest.mark.skipif(os.name == "nt", reason="needs sh")
def test_a_hook_succeeds_once_hardwon_is_gone(machine, hardwon):
    hardwon("init", "--client", "gemini-cli", "--yes")
    command = load(machine.home / ".gemini/settings.json")["hooks"]["BeforeAgent"][0]["hooks"][0]["command"]
    gone = command.replace(executable("hardwon-hook"), str(machine.home / "gone"))
    assert subprocess.run(gone, shell=True, env=machine.env, capture_output=True).returncode == 0


@pytest.mark.sqlite
def test_an_older_set_up_is_told_that_it_lacks_the_pre_tool_hook_and_a_guard_adds_it(machine, hardwon):
    hardwon("init", "--client", "claude-code", "--yes")
    assert "pre-tool" not in hardwon("status").output
    file = machine.home / ".claude/settings.json"
    older = load(file)
    del older["hooks"]["PreToolUse"]
    file.write_text(json.dumps(older))

    for report in (hardwon("status").output, hardwon("doctor", "--client", "claude-code").output):
        assert "pre-tool hook" in report
        assert "hardwon init --client claude-code" in report

    with machine.context() as ctx:
        fix = ledger.record(ctx, Identity("fix", "example"), Entry("observed", content={"trigger": "command:make"}))
    assert "has the pre-tool hook now" in hardwon("guard", fix.id).output
    hardwon("guard", fix.id, "--off")
    assert "PreToolUse" in load(file)["hooks"]
    assert not (machine.home / ".codex").exists()


def test_past_transcripts_and_other_stores_are_offered_but_not_read(machine, hardwon, write):
    write(".claude/projects/shop/one.jsonl", "{}\n")
    write(".agent-loop-mcp/task.md", "---\nsession_id: task\n---\n# Objective\nShip\n")
    said = hardwon("init", "--yes").output
    assert "1 past transcript" in said and "hardwon import" in said
    assert not machine.data.exists()


@pytest.mark.sqlite
def test_init_ends_with_what_the_past_conversations_taught(machine, hardwon, shop):
    for n, folder in enumerate([shop, shop, *map(machine.repo, ("blog", "docs", "wiki"))]):
        past = Claude(machine, folder)
        past.transcript = machine.home / f".claude/projects/{folder.name}/{past.id}.jsonl"
        past.transcript.parent.mkdir(parents=True, exist_ok=True)
        past.write("user", "From now on leave the changelog alone")
        past.write_call(f"pytest tests/test_{n}.py", "Exit code 127\nbash: pytest: command not found", is_error=True)
        past.write_call(f"python -m pytest tests/test_{n}.py", "3 passed in 0.1s")
    hardwon("remember", "Leave the changelog alone", cwd=shop)
    said = hardwon("init", "--yes", "--learn", cwd=machine.home / "wiki").stdout
    wiki, _, rest = said.partition("wiki: 1 conversation")[2].partition("shop: 2 conversations")
    in_shop = rest.partition("\n\n")[0]
    assert "1 sentence of yours" in wiki and "sentence" not in in_shop
    assert '"pytest: command not found", in 2 conversations' in in_shop and "`python -m pytest ...`" in in_shop
    assert "Restart Claude Code" in rest.partition("Also read: docs.")[2] and "hardwon learn" not in rest

    assert "shop: 2 conversations" in hardwon("init", "--client", "cursor", "--yes", cwd=shop).stdout
    assert "--dry-run" in hardwon("init", "--learn", "--dry-run", status=2).stderr


def test_a_client_keeps_its_set_of_tools_unless_another_is_named(machine, hardwon):
    def tools_after(*options):
        hardwon("init", "--client", "claude-code", "--yes", *options)
        return load(machine.home / ".claude.json")["mcpServers"]["hardwon"]["args"][-1]

    assert [tools_after("--tools", "all"), tools_after(), tools_after("--tools", "core")] == ["all", "all", "core"]


def test_a_damaged_store_does_not_stop_the_set_up(machine, hardwon, write):
    write(".hardwon/memory.db", "not a database" * 100)
    result = hardwon("init", "--client", "claude-code", "--yes")
    assert "the memory is out of order" in result.stderr and "Restart Claude Code" in result.stdout


def test_uninstall_leaves_the_memory(machine, hardwon):
    hardwon("observe", "pref:indent=tabs")
    hardwon("init", *ALL, "--yes")
    hardwon("uninstall", "--yes")
    assert "pref:indent=tabs" in hardwon("list").output


@pytest.mark.parametrize("scope", ["user", "project"])
def test_uninstall_removes_the_folders_that_init_made_and_no_others(machine, hardwon, scope):
    project = machine.repo("shop")
    for name in (".cursor", ".config", ".claude/skills", "shop/.codex", "shop/.github/hooks"):
        (machine.home / name).mkdir(parents=True)

    def paths():
        return {path for path in machine.home.rglob("*") if ".hardwon" not in path.parts}

    before = paths()
    hardwon("init", *ALL, "--scope", scope, "--yes", cwd=project)
    assert ".empty" not in machine.git(project, "status", "--porcelain", "--untracked-files=all")
    hardwon("uninstall", "--scope", scope, "--yes", cwd=project)
    assert paths() == before
