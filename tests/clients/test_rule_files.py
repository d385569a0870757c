"""Rule files are written where each client reads them, and the briefing leaves out only what is sure to be read."""

import pytest
from support.hooks import send

RULE = "Run the migrations before the seed script"


@pytest.mark.parametrize(
    ("target", "variable", "inside"),
    [
        ("gemini", "GEMINI_CLI_HOME", ".gemini/GEMINI.md"),
        ("opencode", "XDG_CONFIG_HOME", "opencode/AGENTS.md"),
        ("pi", "PI_CODING_AGENT_DIR", "AGENTS.md"),
        ("codex", "CODEX_HOME", "AGENTS.md"),
    ],
)
def test_a_users_own_file_moves_with_the_clients_folder(machine, target, variable, inside):
    moved = machine.home / "moved"
    written = machine.json("export-platform", target, "--write", "--user", env={variable: str(moved)})
    assert written["path"] == str(moved / inside)


def test_cursors_legacy_file_keeps_its_path_but_spares_the_briefing_nothing(machine, shop):
    with machine.connect(cwd=shop) as tools:
        for _ in range(10):
            tools.call("observe", pattern="seq:migrate->seed", explain=RULE)

    def briefing(conversation):
        payload = {"conversation_id": conversation, "cursor_version": "3", "workspace_roots": [str(shop)]}
        return str(send(machine, "cursor", payload, "sessionStart"))

    assert "cursor-mdc" in machine.run("export-platform", "cursor", cwd=shop).stderr
    assert "cursor-mdc" in machine.run("export-platform", "cursor", "--write", cwd=shop).stderr
    assert RULE in (shop / ".cursorrules").read_text() and RULE in briefing("a")
    assert not machine.run("export-platform", "cursor-mdc", "--write", cwd=shop).stderr
    assert RULE not in briefing("b")
