"""A small sound file of each kind that hardwon reads. Each has a letter outside ASCII."""

import json

from support.originals import LOOP

TIME = "2026-03-02T09:15:00.000Z"


def lines(*records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


CONFIG = 'author = "Zoë"\nrule_at = 12\ncapture_off = [\n  "shop",\n]\n'
JSON_SETTINGS = '{\n  // Zoë likes it dark\n  "theme": "dark",\n  "servers": {"a": {"command": "x"}},\n}\n'
TOML_SETTINGS = 'model = "Zoë"\n# Mine\n[servers.a]\ncommand = "x"\n'
RULES = "---\ntitle: Shop\n---\n# Rules\n- Always ask Zoë first\n- `pref:pm=pnpm` (conf: 6) It is quick\n"
LOOP_FILE = LOOP.replace("nine", "nine, says Zoë")
LISTING = [
    {"pattern": "fix:cache", "confidence": 6, "promoted": 1, "explain": "Zoë's", "project": "3f9a", "last_seen": TIME},
    {"pattern": "seq:lint->test", "category": "sequence", "source": "cursor", "metadata": {"a": 1}},
]
SHARED = {
    "format": 1,
    "kind": "habit",
    "key": "pref:pm=pnpm",
    "evidence": [{"kind": "observed", "origin": "user", "time": TIME, "id": "e1", "content": {"text": "Zoë's"}}],
}
_PAGE = {"id": "w1", "section": "pat", "project": "", "content": "Zoë's", "version": 1, "created": 1}
ARCHIVE = [{"format": "hardwon-archive", "version": 1}, {"table": "wiki_pages", "row": _PAGE}, {"end": True}]

_CALL = {"type": "tool_use", "id": "c", "name": "Bash", "input": {"command": "make"}}
_RESULT = {"type": "tool_result", "tool_use_id": "c", "content": "Exit code 2\nno rule", "is_error": True}
_CLAUDE = {"sessionId": "s", "cwd": "/shop", "timestamp": TIME}
_GEMINI_CALL = {"id": "c", "name": "run_shell_command", "args": {"command": "make"}, "status": "error"}
_OPENCODE_STATE = {"status": "completed", "input": {"command": "make"}, "output": "no", "metadata": {"exit": 2}}
TRANSCRIPTS = {
    "claude-code": [
        _CLAUDE | {"type": "user", "message": {"content": "Ask Zoë"}},
        _CLAUDE | {"type": "assistant", "message": {"content": [_CALL]}},
        _CLAUDE | {"type": "user", "message": {"content": [_RESULT]}, "toolUseResult": {"stdout": ""}},
    ],
    "codex": [
        {"type": "session_meta", "payload": {"id": "s", "cwd": "/shop", "timestamp": TIME, "git": {"branch": "b"}}},
        {"timestamp": TIME, "payload": {"type": "user_message", "message": "Ask Zoë"}},
        {"payload": {"type": "function_call", "name": "shell", "call_id": "c", "arguments": {"command": ["make"]}}},
        {"payload": {"type": "function_call_output", "call_id": "c", "output": "Exit code: 2\nOutput:\nno rule"}},
    ],
    "gemini-cli": [
        {"sessionId": "s", "projectHash": "3f9a"},
        {"id": "1", "type": "user", "timestamp": TIME, "content": "Ask Zoë"},
        {"id": "2", "type": "gemini", "toolCalls": [_GEMINI_CALL | {"result": [{"functionResponse": {}}]}]},
    ],
    "cursor": [
        {"role": "user", "message": {"content": [{"type": "text", "text": "Ask Zoë"}]}},
        {"role": "assistant", "message": {"content": [_CALL]}},
    ],
    "opencode": [
        {
            "info": {"id": "s", "directory": "/shop", "time": {"created": 1772442900000}},
            "messages": [
                {"info": {"id": "1", "role": "user"}, "parts": [{"type": "text", "text": "Ask Zoë"}]},
                {"info": {"role": "assistant"}, "parts": [{"type": "tool", "tool": "bash", "state": _OPENCODE_STATE}]},
            ],
        }
    ],
    "trajectories": [
        {"id": "s", "task": "Ask Zoë", "started": TIME, "steps": [{"tool": "Bash", "action": "make", "exit_code": 2}]}
    ],
}
