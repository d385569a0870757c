"""Sending payloads to the hook: in this process, where no deadline runs and a test's clock holds."""

import io
import json

from hardwon.clients import recordings
from hardwon.events import history
from hardwon.hook.run import Run
from hardwon.model.events import trace_id
from hardwon.model.ids import new_id
from hardwon.store import traces


def send(machine, client, payload, name="", env=None):
    """The hook's reply. Any trouble fails the test, where the real hook would only log it."""
    run, stdout = Run([client, name], machine.env | (env or {})), io.BytesIO()
    if trouble := run.attempt(io.BytesIO(json.dumps(payload).encode())):
        raise trouble
    run.finish(stdout, None)
    return json.loads(stdout.getvalue())


def learn(machine, *paths):
    with machine.context() as ctx:
        return history.learn(ctx, recordings.under(map(str, paths)))


def steps_of(machine, conversation):
    with machine.context() as ctx:
        return traces.steps(ctx, trace_id(conversation))


class Claude:
    """A conversation of Claude Code. Each method returns what the agent was told."""

    def __init__(self, machine, folder, conversation=None):
        self.machine = machine
        self.id = conversation or new_id()
        self.folder = folder
        self.transcript = machine.home / f"{self.id}.jsonl"

    def payload(self, event, **fields):
        common = {"session_id": self.id, "cwd": str(self.folder), "transcript_path": str(self.transcript)}
        return common | {"hook_event_name": event} | fields

    def send(self, event, **fields):
        self.reply = send(self.machine, "claude-code", self.payload(event, **fields))
        return self.reply.get("hookSpecificOutput", {}).get("additionalContext", "")

    def start(self, source="startup"):
        return self.send("SessionStart", source=source)

    def prompt(self, words, **fields):
        return self.send("UserPromptSubmit", prompt=words, **{"prompt_id": new_id()} | fields)

    def tool(self, name, arguments, response=None, **fields):
        call = {"tool_name": name, "tool_input": arguments, "tool_use_id": new_id()} | fields
        return self.send("PostToolUseFailure" if "error" in fields else "PostToolUse", tool_response=response, **call)

    def run(self, command, output="", exit_code=0, **fields):
        if exit_code:
            return self.tool("Bash", {"command": command}, error=f"Exit code {exit_code}\n{output}", **fields)
        return self.tool("Bash", {"command": command}, {"stdout": output, "stderr": ""}, **fields)

    def stop(self, answer="Done."):
        return self.send("Stop", last_assistant_message=answer, prompt_id=new_id())

    def write(self, role, content, **fields):
        """Add a line to the transcript."""
        line = {"type": role, "sessionId": self.id, "cwd": str(self.folder), "uuid": new_id()} | fields
        with self.transcript.open("a", encoding="utf-8") as file:
            file.write(json.dumps(line | {"message": {"role": role, "content": content}}) + "\n")

    def write_call(self, command, result, call=None, is_error=False, **fields):
        call = call or new_id()
        use = {"type": "tool_use", "id": call, "name": "Bash", "input": {"command": command}}
        self.write("assistant", [use], **fields)
        self.write(
            "user", [{"type": "tool_result", "tool_use_id": call, "content": result, "is_error": is_error}], **fields
        )

    def write_rejection(self, command, words="", **fields):
        text = "The user doesn't want to proceed with this tool use. The tool use was rejected."
        self.write_call(command, f"{text} To tell you how to proceed, the user said:\n{words}", is_error=True, **fields)

    @property
    def steps(self):
        return steps_of(self.machine, self.id)
