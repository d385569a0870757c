"""Codex CLI."""

from hardwon.clients import Client, RuleFile

_OVERRIDE = "AGENTS.override.md"
_LIMIT = 32 * 1024

CLIENT = Client(
    position=20,
    agent_variables=("CODEX_THREAD_ID", "CODEX_SANDBOX"),
    project_rules=(
        RuleFile("AGENTS.md", ("codex", "agents", "agents-md"), override=_OVERRIDE, limit=_LIMIT, unit="bytes"),
    ),
    user_rules=RuleFile(".codex/AGENTS.md", override=_OVERRIDE, limit=_LIMIT, unit="bytes", moved_by="CODEX_HOME"),
    hook_files=(".codex/hooks.json", ".codex/hooks.json"),
)
