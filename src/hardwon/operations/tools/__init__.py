"""The operations that MCP offers. `catalog` finds every tool, resource and prompt declared in these modules."""
