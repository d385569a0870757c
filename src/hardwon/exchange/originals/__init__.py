"""Moving in from Self-Learning MCP, instinct and Agent Loop. Their files are only ever read."""
