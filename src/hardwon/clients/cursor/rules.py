"""Cursor's rule files. A user's own rules live in its settings, not in a file."""

from hardwon.clients.rule_files import RuleFile, Rules

RULES = Rules(
    project=(
        RuleFile(".cursorrules", ("cursor", "cursorrules")),
        RuleFile(
            ".cursor/rules/hardwon.mdc",
            ("cursor-mdc", "mdc", "cursor-rules"),
            front_matter="description: Rules learned in this project\nglobs:\nalwaysApply: true",
        ),
    ),
    also_loaded=("AGENTS.md",),
)
