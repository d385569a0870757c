"""OpenCode."""

from hardwon.clients import Client, RuleFile

CLIENT = Client(
    position=90,
    agent_variables=("OPENCODE",),
    project_rules=(RuleFile("AGENTS.md", ("opencode",), fallbacks=("CLAUDE.md",)),),
    user_rules=RuleFile(".config/opencode/AGENTS.md", moved_by="XDG_CONFIG_HOME"),
)
