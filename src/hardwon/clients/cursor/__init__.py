"""Cursor. It also runs Claude Code's hooks. A user's own rules live in its settings, not in a file."""

from hardwon.clients import Client, RuleFile

CLIENT = Client(
    position=40,
    agent_variables=("CURSOR_AGENT",),
    project_rules=(
        RuleFile(".cursorrules", ("cursor", "cursorrules"), successor="cursor-mdc"),
        RuleFile(
            ".cursor/rules/hardwon.mdc",
            ("cursor-mdc", "mdc", "cursor-rules"),
            front_matter="description: Rules learned in this project\nglobs:\nalwaysApply: true",
        ),
    ),
    also_loaded=("AGENTS.md",),
    hook_files=(".cursor/hooks.json", ".cursor/hooks.json"),
    sent=lambda payload: "cursor_version" in payload,
)
