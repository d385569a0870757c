"""Antigravity's rule files."""

from hardwon.clients.rule_files import RuleFile, Rules

_LIMIT = 12_000

RULES = Rules(
    project=(RuleFile(".agents/rules/hardwon.md", ("antigravity",), front_matter="trigger: always_on", limit=_LIMIT),),
    user=RuleFile(".gemini/GEMINI.md", limit=_LIMIT),
    also_loaded=("AGENTS.md", "GEMINI.md"),
)
