"""All that is particular to one coding client: a package each, whose parts load separately.

A `hooks` part has `EVENTS` and `GUARD_EVENT` (what to register), `read(payload, name)` and `reply(name, speech)`.
A `transcripts` part has `find(user_home, environ)`, `recognises(record)` and `events(recording)`.
"""

from types import ModuleType

HOOKED = ("claude-code", "codex", "gemini-cli", "cursor", "antigravity", "copilot")
TRANSCRIBED = ("claude-code", "codex", "gemini-cli", "cursor", "opencode")


def part(client: str, name: str) -> ModuleType:
    """`part("claude-code", "hooks")` is the module `hardwon.clients.claude_code.hooks`."""
    return __import__(f"{__name__}.{client.replace('-', '_')}.{name}", fromlist=["*"])
