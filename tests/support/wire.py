"""MCP messages written by hand, for tests of what the SDK's client would never send or wait for."""

OPENING = [
    {
        "jsonrpc": "2.0",
        "id": 0,
        "method": "initialize",
        "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}},
    },
    {"jsonrpc": "2.0", "method": "notifications/initialized"},
]


def tool_call(number, tool, /, **arguments):
    # The id comes last, where the TypeScript SDK puts it.
    return {"method": "tools/call", "params": {"name": tool, "arguments": arguments}, "jsonrpc": "2.0", "id": number}
