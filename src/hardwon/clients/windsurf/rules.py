"""The rule files of Windsurf, which is also named Devin Desktop."""

from hardwon.clients.rule_files import RuleFile, Rules

_LIMIT = 12_000
_ALWAYS = "trigger: always_on"

RULES = Rules(
    project=(
        RuleFile(".windsurfrules", ("windsurf", "windsurfrules"), limit=_LIMIT),
        RuleFile(".windsurf/rules/hardwon.md", ("windsurf-rules",), front_matter=_ALWAYS, limit=_LIMIT),
        RuleFile(".devin/rules/hardwon.md", ("devin",), front_matter=_ALWAYS, limit=_LIMIT),
    ),
    user=RuleFile(".codeium/windsurf/memories/global_rules.md", limit=6_000),
    also_loaded=("AGENTS.md",),
)
