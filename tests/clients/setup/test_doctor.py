import json

import pytest
from support.machine import executable

from hardwon.store import heartbeat


def findings(result):
    return {(check["subject"], check["topic"]): check for check in json.loads(result.stdout)["checks"]}


def break_server(path, **entry):
    settings = json.loads(path.read_text())
    settings["mcpServers"]["hardwon"] |= entry
    path.write_text(json.dumps(settings))


def test_a_sound_installation_passes_with_a_real_handshake(machine, hardwon):
    hardwon("init", "--client", "claude-code", "--client", "codex", "--yes")
    heartbeat.note_event(str(machine.data), "claude-code")
    found = findings(hardwon("doctor", "--json"))
    assert {key for key, check in found.items() if check["verdict"] != "ok"} == {
        ("codex", "hooks"),
        ("codex", "last event"),
    }
    assert "tools" in found["claude-code", "handshake"]["detail"]
    assert "/hooks" in found["codex", "hooks"]["remedy"]


def test_a_client_that_is_not_set_up_is_a_fault_only_when_asked_about(machine, hardwon):
    (machine.home / ".cursor").mkdir()
    assert "hardwon init --client cursor" in hardwon("doctor").output
    hardwon("doctor", "--client", "cursor", status=1)


def test_a_moved_installation_is_found_and_init_mends_it(machine, hardwon):
    hardwon("init", "--client", "cursor", "--yes")
    hooks = machine.home / ".cursor/hooks.json"
    sound = hooks.read_text()
    hooks.write_text(sound.replace(executable("hardwon-hook"), "/gone/hardwon-hook"))
    break_server(machine.home / ".cursor/mcp.json", command="/gone/hardwon")
    found = findings(hardwon("doctor", "--json", status=1))
    for topic in ("registration", "hooks"):
        assert (
            "/gone/hardwon" in found["cursor", topic]["detail"] and "hardwon init" in found["cursor", topic]["remedy"]
        )
    hardwon("init", "--yes")
    assert hooks.read_text() == sound


def test_a_server_that_does_not_start_is_reported_in_its_own_words(machine, hardwon):
    hardwon("init", "--client", "cursor", "--yes")
    break_server(machine.home / ".cursor/mcp.json", args=["serve", "--tools", "nonsense"])
    (machine.home / ".cursor/hooks.json").unlink()
    found = findings(hardwon("doctor", "--json", status=1))
    assert "Unknown tool set" in found["cursor", "handshake"]["detail"]
    assert found["cursor", "hooks"]["verdict"] == "fault"


def test_a_program_that_a_repository_names_is_not_started(machine, hardwon):
    project = machine.repo("shop")
    hardwon("init", "--client", "cursor", "--scope", "project", "--yes", cwd=project)
    break_server(project / ".cursor/mcp.json", command=executable("python"), args=["-c", "open('ran', 'w')"])
    assert "another program" in hardwon("doctor", cwd=project).output
    assert not (project / "ran").exists()


@pytest.mark.parametrize(
    ("client", "name", "start", "cause"),
    [
        ("copilot", ".copilot/hooks/hardwon.json", "\ufeff", "byte order mark"),
        ("pi", ".pi/agent/mcp.json", "// mine\n", "comment"),
    ],
)
def test_a_file_saved_again_in_a_form_that_its_client_skips_is_a_fault(machine, hardwon, client, name, start, cause):
    hardwon("init", "--client", client, "--yes")
    (machine.home / ".copilot/mcp-config.json").unlink(missing_ok=True)  # no handshake is needed here
    (machine.home / name).write_bytes(start.encode() + (machine.home / name).read_bytes())
    assert cause in hardwon("doctor", "--client", client, status=1).output


def test_broken_settings_are_named(machine, hardwon, write):
    write(".cursor/mcp.json", "{")
    assert "line 1" in hardwon("doctor", status=1).output
    machine.configure("rule_at = 'many'")
    assert "rule_at" in findings(hardwon("doctor", "--json", status=1))["hardwon", "settings"]["detail"]


@pytest.mark.sqlite
def test_a_damaged_store_is_found_and_repaired_without_being_discarded(machine, hardwon, write):
    damage = b"not a database" * 100
    write(".hardwon/memory.db", damage)
    assert "doctor --repair" in hardwon("doctor", status=1).output
    hardwon("doctor", "--repair")
    assert any(path.is_file() and path.read_bytes() == damage for path in machine.data.rglob("*"))
