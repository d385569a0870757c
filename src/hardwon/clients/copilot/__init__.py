"""GitHub Copilot: the CLI and VS Code. It also runs Claude Code's hooks."""

from hardwon.clients import Client, RuleFile

_EVERY_FILE = 'applyTo: "**"'

CLIENT = Client(
    position=60,
    project_rules=(
        RuleFile(".github/copilot-instructions.md", ("copilot", "github-copilot")),
        RuleFile(".github/instructions/hardwon.instructions.md", ("copilot-instructions",), front_matter=_EVERY_FILE),
    ),
    user_rules=RuleFile(
        ".copilot/instructions/hardwon.instructions.md", front_matter=_EVERY_FILE, moved_by="COPILOT_HOME"
    ),
    also_loaded=("AGENTS.md", "CLAUDE.md", ".claude/rules/hardwon.md"),
    hook_files=(".copilot/hooks/hardwon.json", ".github/hooks/hardwon.json"),
    sent=lambda payload: any(name in payload for name in ("timestamp", "sessionId", "tool_result")),
)
