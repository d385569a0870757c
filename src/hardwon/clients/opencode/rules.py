"""OpenCode's rule files."""

from hardwon.clients.rule_files import RuleFile, Rules

RULES = Rules(
    project=(RuleFile("AGENTS.md", ("opencode",), fallbacks=("CLAUDE.md",)),),
    user=RuleFile(".config/opencode/AGENTS.md"),
)
