"""The MCP server: the declared operations on the official SDK."""
