"""Claude Code's rule files."""

from hardwon.clients.rule_files import RuleFile, Rules

RULES = Rules(
    project=(
        RuleFile("CLAUDE.md", ("claude", "claude-md", "claude-code"), fallbacks=(".claude/CLAUDE.md", "AGENTS.md")),
        RuleFile(".claude/rules/hardwon.md", ("claude-rules",)),
    ),
    user=RuleFile(".claude/CLAUDE.md"),
    also_loaded=("CLAUDE.local.md",),
)
