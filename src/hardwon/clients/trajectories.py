"""Trajectories: one task a line, as `{id, project, task, agent, started, steps: [{tool, action, output, …}]}`.

A whole conversation also has `cwd`, `turns: [{step, time, branch, prompt, answer}]`, and steps' `time` and `said`.
"""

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
        if recognises(task):
            started = fields.time(task.get("started")) or started + clock.HOUR
            yield from _task(task, started)
        else:
            transcript.skipped += 1


def _task(task: Json, started: int) -> Iterator[Event]:
    project, folder = fields.text(task, "project"), fields.text(task, "cwd")
    steps = fields.records(task["steps"])
    turns = fields.records(task.get("turns")) or [{"prompt": fields.text(task, "task")}]
    bounds = [0, *(fields.number(turn, "step") or 0 for turn in turns[1:]), len(steps)]
    event = Event("prompt", fields.text(task, "agent"), str(task["id"]), started, folder)
    for number, turn in enumerate(turns):
        place = Place(project, folder, remote=project, branch=fields.text(turn, "branch")) if project else None
        event = event._replace(place=place, time=fields.time(turn.get("time")) or event.time, stamp=_stamp(number))
        # The client's own notices come as prompts too, and leave no words.
        yield event._replace(action=prompts.typed(fields.text(turn, "prompt")))
        for index in range(len(steps))[bounds[number] : bounds[number + 1]]:
            event = event._replace(time=fields.time(steps[index].get("time")) or event.time + clock.SECOND)
            yield _step(event._replace(call=str(index), said=fields.text(steps[index], "said")), steps[index])
        event = event._replace(time=event.time + clock.SECOND)
        yield event._replace(moment="stop", action=fields.text(turn, "answer"))


def _stamp(turn: int) -> str:
    """The first turn's is the one that stores already hold."""
    return f"turn {turn}" if turn else "task"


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
