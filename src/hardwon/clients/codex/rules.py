"""Codex's rule files."""

from hardwon.clients.rule_files import RuleFile, Rules

_AGENTS = RuleFile(
    "AGENTS.md", ("codex", "agents", "agents-md"), override="AGENTS.override.md", limit=32 * 1024, unit="bytes"
)

RULES = Rules(project=(_AGENTS,), user=_AGENTS._replace(path=".codex/AGENTS.md"))
