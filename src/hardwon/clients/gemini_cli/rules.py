"""Gemini CLI's rule files."""

from hardwon.clients.rule_files import RuleFile, Rules

RULES = Rules(
    project=(RuleFile("GEMINI.md", ("gemini", "gemini-cli", "gemini-md")),),
    user=RuleFile(".gemini/GEMINI.md"),
)
