"""Antigravity: the app, the IDE and `agy`."""

from hardwon.clients import Client, RuleFile

_LIMIT = 12_000

CLIENT = Client(
    position=50,
    export_position=35,
    project_rules=(
        RuleFile(".agents/rules/hardwon.md", ("antigravity",), front_matter="trigger: always_on", limit=_LIMIT),
    ),
    user_rules=RuleFile(".gemini/GEMINI.md", limit=_LIMIT),
    also_loaded=("AGENTS.md", "GEMINI.md"),
)
