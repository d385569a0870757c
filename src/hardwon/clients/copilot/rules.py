"""GitHub Copilot's rule files."""

from hardwon.clients.rule_files import RuleFile, Rules

_EVERY_FILE = 'applyTo: "**"'

RULES = Rules(
    project=(
        RuleFile(".github/copilot-instructions.md", ("copilot", "github-copilot")),
        RuleFile(".github/instructions/hardwon.instructions.md", ("copilot-instructions",), front_matter=_EVERY_FILE),
    ),
    user=RuleFile(".copilot/instructions/hardwon.instructions.md", front_matter=_EVERY_FILE),
    also_loaded=("AGENTS.md", "CLAUDE.md", ".claude/rules/hardwon.md"),
)
