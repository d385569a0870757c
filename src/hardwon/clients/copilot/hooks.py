"""Copilot's hooks, under its own event names or under Claude Code's, as VS Code sends them."""

import time

from hardwon.clients import HookAdapter, calls, fields, hook_dialect, prompts
from hardwon.clients.copilot import results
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
    "subagentStart": "subagent_start",
    "preToolUse": "before_step",
}

_OWN_NAMES = {"userPromptSubmit": "userPromptSubmitted", "stop": "agentStop"}
_HEARD = ("start", "subagent_start", "prompt", "step")
_ANSWER_BYTES = 256 * 1024
_PAUSES = (0, 0.05, 0.05, 0.03, 0.05, 0.07)
"""The CLI writes its history, and first creates the file, once nothing has happened for a tenth of a second."""


def read(payload: Json, name: str) -> Event | None:
    moment = _moment(name)
    agent = fields.text(payload, "agentId", "agent_id")
    # A subagent's brief is not the person's prompt, and its report comes as the result of the parent's call.
    if not moment or (agent and moment in ("prompt", "stop")):
        return None
    event = Event(
        # A start comes twice if the user's hooks and the project's both run, and a new conversation has a new id.
        "resume" if moment == "start" else moment,
        "copilot",
        fields.text(payload, "parentAgentId", "parent_agent_id", "sessionId", "session_id"),
        folder=fields.text(payload, "cwd"),
        transcript=fields.text(payload, "transcriptPath", "transcript_path"),
        agent=agent,
        call=fields.text(payload, "tool_use_id"),
        # The two styles write one moment as a number and as text.
        stamp=str(fields.time(payload.get("timestamp")) or ""),
        can_hold=moment == "stop" and not payload.get("stop_hook_active"),
        # VS Code, which names its events, takes no context with a prompt.
        listeners=("agent",) if moment in _HEARD and (moment != "prompt" or name[:1].islower()) else (),
    )
    if moment == "prompt":
        return event._replace(action=prompts.typed(fields.text(payload, "prompt")))
    if moment == "stop":
        return event._replace(action=_last_answer(event.transcript, fields.time(payload.get("timestamp"))))
    if moment not in ("before_step", "step"):
        return event
    arguments = results.arguments(payload.get("toolArgs") or payload.get("tool_input"))
    call = calls.asked(event, fields.text(payload, "toolName", "tool_name"), arguments)
    if moment == "before_step":
        return call
    if name.endswith("Failure"):
        return results.failed(call, fields.text(payload, "error"))
    result = fields.record(payload.get("toolResult") or payload.get("tool_result"))
    output = fields.text(result, "textResultForLlm", "text_result_for_llm") or fields.text(payload, "tool_response")
    if call.kind == "command" and (arguments.get("isBackground") or arguments.get("mode") == "async"):
        return calls.ended(call, "unknown", output)
    return results.of(call, output, fields.text(result, "resultType", "result_type"))


def reply(name: str, speech: Speech) -> Json:
    answer: Json = {"additionalContext": speech.to_agent} if speech.to_agent else {}
    if speech.refusal and _moment(name) == "stop":
        answer = {"decision": "block", "reason": speech.refusal}
        # VS Code reads this one nested too.
        return answer | {"hookSpecificOutput": {"hookEventName": name} | answer} if name[:1].isupper() else answer
    if speech.refusal:
        answer = {"permissionDecision": "deny", "permissionDecisionReason": speech.refusal}
    # Under Claude Code's names the caller may be the CLI or VS Code, and each reads its own keys.
    return answer | hook_dialect.reply(name, speech) if name[:1].isupper() else answer


def _moment(name: str) -> Moment | None:
    name = name[:1].lower() + name[1:]
    return EVENTS.get(_OWN_NAMES.get(name, name))


def _last_answer(path: str, stopped: int) -> str:
    """Return the turn's answer, which the payload leaves out. It reaches the history just after the hook starts."""
    from hardwon.clients.transcript import tail

    for pause in _PAUSES if path else ():
        time.sleep(pause)
        try:
            lines = tail(path, _ANSWER_BYTES)[1].decode(errors="replace").split("\n")
        except FileNotFoundError:
            continue
        except (OSError, ValueError):
            return ""
        records = (record for record in map(fields.record, reversed(lines)) if not record.get("agentId"))
        last = next((record for record in records if _is_message(record) or _is_stop_before(record, stopped)), {})
        message = fields.record(last.get("data"))
        if last.get("type") == "assistant.message" and not message.get("toolRequests"):
            return fields.text(message, "content").strip()
    return ""


def _is_message(record: Json) -> bool:
    return record.get("type") in ("assistant.message", "user.message")


def _is_stop_before(record: Json, stopped: int) -> bool:
    """Whether an earlier stop began here, and so has had the answer above."""
    is_stop = fields.record(record.get("data")).get("hookType") == "agentStop"
    return is_stop and fields.time(record.get("timestamp")) < stopped


ADAPTER = HookAdapter(EVENTS, read, reply)
