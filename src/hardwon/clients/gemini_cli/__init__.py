"""Gemini CLI."""

from hardwon.clients import Client, RuleFile

CLIENT = Client(
    position=30,
    agent_variables=("GEMINI_CLI",),
    project_rules=(RuleFile("GEMINI.md", ("gemini", "gemini-cli", "gemini-md")),),
    user_rules=RuleFile(".gemini/GEMINI.md", moved_by="GEMINI_CLI_HOME", moved_folders=0),
    hook_files=(".gemini/settings.json", ".gemini/settings.json"),
)
