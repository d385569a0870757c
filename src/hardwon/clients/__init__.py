"""All that is particular to one coding client: a package each, whose parts load separately.

A `hooks` part has `EVENTS` (what to register, each with its moment), `read(payload, name)`, `reply(name, speech)` and
`UNHOOKED` (what no hook reports, of `rejection`, `plan` and `compaction`, and the bytes that show it in a transcript).
A `transcripts` part has `whereabouts(user_home, environ)`, `recognises(record)` and `events(transcript)`.
"""

from types import ModuleType

HOOKED = ("claude-code", "codex", "gemini-cli", "cursor", "antigravity", "copilot")
TRANSCRIBED = ("claude-code", "codex", "gemini-cli", "cursor", "opencode")


def part(client: str, name: str) -> ModuleType:
    """`part("claude-code", "hooks")` is the module `hardwon.clients.claude_code.hooks`."""
    return __import__(f"{__name__}.{client.replace('-', '_')}.{name}", fromlist=["*"])
