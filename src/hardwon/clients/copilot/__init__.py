"""GitHub Copilot: the CLI and VS Code."""
