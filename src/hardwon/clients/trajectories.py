"""Trajectories: one task a line, as `{id, project, task, agent, started, steps: [{tool, action, output, …}]}`."""

import re
from collections.abc import Iterator

from hardwon.clients import calls, fields, prompts
from hardwon.clients.claude_code import results
from hardwon.clients.transcript import Transcript
from hardwon.model import clock
from hardwon.model.events import Event
from hardwon.model.records import Json, Place

_UNDATED_FROM = 1_735_689_600_000
"""Tasks without a time are placed an hour apart from the start of 2025, the same in every run."""


def recognises(record: Json) -> bool:
    return "id" in record and isinstance(record.get("steps"), list)


def events(transcript: Transcript) -> Iterator[Event]:
    """Yield each task as a prompt, its steps and a stop. A step's `call` is its index in the task."""
    started = _UNDATED_FROM
    for task in transcript:
        if not recognises(task):
            transcript.skipped += 1
            continue
        started = fields.time(task.get("started")) or started + clock.HOUR
        project = fields.text(task, "project")
        place = Place(project, remote=project) if project else None
        base = Event("prompt", fields.text(task, "agent"), str(task["id"]), started, place=place, stamp="task")
        yield base._replace(action=prompts.typed(fields.text(task, "task")))
        steps = fields.records(task["steps"])
        for index, step in enumerate(steps):
            yield _step(base._replace(call=str(index), time=started + (index + 1) * clock.SECOND), step)
        yield base._replace(moment="stop", time=started + (len(steps) + 1) * clock.SECOND)


def _step(base: Event, step: Json) -> Event:
    tool, action, output = fields.text(step, "tool"), fields.text(step, "action"), fields.text(step, "output")
    call = calls.asked(base, tool, _arguments(tool, action))
    exit_code = fields.number(step, "exit_code")
    if step.get("failed"):
        return calls.ended(call, "failed", output, exit_code)
    if (unfinished := results.failed(call, output)).outcome != "failed":
        return unfinished
    passed = exit_code == 0 or (exit_code is None and call.kind != "command")
    return calls.ended(call, "passed" if passed else "unknown", output, exit_code)


def _arguments(tool: str, action: str) -> Json:
    if calls.kind_of(tool) == "command" or not action.startswith("{"):
        return {"command": action}
    if arguments := fields.record(action):
        return arguments
    # A long input was clipped in the middle, but its path may be left.
    path = re.search(r'"(?:file_path|filePath)": "([^"]+)"', action)
    return {"path": path[1]} if path else {"patch": action.replace("\\n", "\n")}
