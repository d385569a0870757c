"""Copilot's hooks, under its own event names or under Claude Code's, as VS Code sends them."""

import re

from hardwon.clients import HookAdapter, calls, fields, hook_dialect, prompts
from hardwon.model.events import Event, Moment
from hardwon.model.records import Json
from hardwon.model.remarks import Speech

EVENTS: dict[str, Moment] = {
    "sessionStart": "start",
    "userPromptSubmitted": "prompt",
    "postToolUse": "step",
    "postToolUseFailure": "step",
    "preCompact": "compaction",
    "agentStop": "stop",
    "sessionEnd": "end",
    "preToolUse": "before_step",
}

_OWN_NAMES = {"userPromptSubmit": "userPromptSubmitted", "stop": "agentStop"}
# After a failure only exit code 2 is heard, and this hook always exits with 0.
_HEARD = ("sessionStart", "postToolUse")


def read(payload: Json, name: str) -> Event | None:
    name = name[:1].lower() + name[1:]
    name = _OWN_NAMES.get(name, name)
    moment = EVENTS.get(name)
    if not moment:
        return None
    event = Event(
        "resume" if moment == "start" and payload.get("source") == "resume" else moment,
        "copilot",
        fields.text(payload, "sessionId", "session_id"),
        folder=fields.text(payload, "cwd"),
        call=fields.text(payload, "tool_use_id"),
        # The two styles write one moment as a number and as text.
        stamp=str(fields.time(payload.get("timestamp")) or ""),
        listeners=("agent",) if name in _HEARD else (),
    )
    if moment == "prompt":
        return event._replace(action=prompts.typed(fields.text(payload, "prompt")))
    if moment not in ("before_step", "step"):
        return event
    arguments = fields.record(payload.get("toolArgs") or payload.get("tool_input"))
    call = calls.asked(event, fields.text(payload, "toolName", "tool_name"), arguments)
    if name == "postToolUseFailure":
        return calls.errored(call, fields.text(payload, "error"))
    return _result(call, payload) if moment == "step" else call


def reply(name: str, speech: Speech) -> Json:
    answer: Json = {"additionalContext": speech.to_agent} if speech.to_agent else {}
    if speech.refusal:
        answer = {"permissionDecision": "deny", "permissionDecisionReason": speech.refusal}
    # Under Claude Code's names the caller may be the CLI or VS Code, and each reads its own keys.
    return answer | hook_dialect.reply(name, speech) if name[:1].isupper() else answer


def _result(call: Event, payload: Json) -> Event:
    result = fields.record(payload.get("toolResult") or payload.get("tool_result"))
    output = fields.text(result, "textResultForLlm", "text_result_for_llm") or fields.text(payload, "tool_response")
    verdict = fields.text(result, "resultType", "result_type")
    if call.kind == "command" and (ending := re.search(r"<[^<>\n]*with exit code (\d{1,10})>\s*$", output[-200:])):
        return calls.exited(call, int(ending[1]), output.removesuffix(ending[0]).rstrip())
    if verdict == "failure":
        return calls.ended(call, "failed", output)
    # The tool's success does not say that its command exited with 0.
    return calls.ended(call, "unknown" if call.kind == "command" or verdict == "denied" else "passed", output)


ADAPTER = HookAdapter(EVENTS, read, reply)
