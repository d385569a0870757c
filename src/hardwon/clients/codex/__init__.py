"""Codex CLI."""

from hardwon.clients import Client, RuleFile

_AGENTS = RuleFile(
    "AGENTS.md", ("codex", "agents", "agents-md"), override="AGENTS.override.md", limit=32 * 1024, unit="bytes"
)

CLIENT = Client(
    position=20,
    project_rules=(_AGENTS,),
    user_rules=_AGENTS._replace(path=".codex/AGENTS.md", moved_by="CODEX_HOME"),
)
