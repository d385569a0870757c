"""pi."""

from hardwon.clients import Client, RuleFile

_OVERRIDE = "AGENTS.override.md"

CLIENT = Client(
    position=100,
    project_rules=(RuleFile("AGENTS.md", ("pi",), fallbacks=("CLAUDE.md",), override=_OVERRIDE),),
    user_rules=RuleFile(".pi/agent/AGENTS.md", override=_OVERRIDE, moved_by="PI_CODING_AGENT_DIR", moved_folders=2),
)
