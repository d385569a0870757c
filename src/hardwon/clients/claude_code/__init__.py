"""Claude Code."""

from hardwon.clients import Client, RuleFile, fields
from hardwon.model.records import Json


def _sent(payload: Json) -> bool:
    return "prompt_id" in payload or "/.claude" in fields.text(payload, "transcript_path").replace("\\", "/")


CLIENT = Client(
    position=10,
    agent_variables=("CLAUDECODE",),
    project_rules=(
        RuleFile("CLAUDE.md", ("claude", "claude-md", "claude-code"), fallbacks=(".claude/CLAUDE.md", "AGENTS.md")),
        RuleFile(".claude/rules/hardwon.md", ("claude-rules",)),
    ),
    user_rules=RuleFile(".claude/CLAUDE.md", moved_by="CLAUDE_CONFIG_DIR"),
    also_loaded=("CLAUDE.local.md",),
    other_user_rules=("*.md", "rules/*.md"),
    hook_files=(".claude/settings.json", ".claude/settings.json"),
    shares_hooks=True,
    sent=_sent,
)
