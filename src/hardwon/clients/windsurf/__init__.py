"""Windsurf, now Devin Desktop."""

from hardwon.clients import Client, RuleFile

_LIMIT = 12_000
_ALWAYS = "trigger: always_on"

CLIENT = Client(
    position=70,
    export_position=55,
    project_rules=(
        RuleFile(".windsurfrules", ("windsurf", "windsurfrules"), limit=_LIMIT),
        RuleFile(".windsurf/rules/hardwon.md", ("windsurf-rules",), front_matter=_ALWAYS, limit=_LIMIT),
        RuleFile(".devin/rules/hardwon.md", ("devin",), front_matter=_ALWAYS, limit=_LIMIT),
    ),
    user_rules=RuleFile(".codeium/windsurf/memories/global_rules.md", limit=6_000),
    also_loaded=("AGENTS.md",),
)
