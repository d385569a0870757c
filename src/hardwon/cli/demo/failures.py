"""Three conversations through the hook: a trap is met, then recovered from at once, then warned of."""

import json

from hardwon.cli import output
from hardwon.cli.demo.stage import Stage, expect, show
from hardwon.model.ids import new_id
from hardwon.parsing.shell import split

# On a busy machine a hook gives up rather than keep its agent waiting. A demo had better wait.
_HOOK = "from hardwon.hook import main; main.DEADLINE_SECONDS = 60; main.main()"
_CURE = "PYTHONPATH=src"


def tell(stage: Stage) -> None:
    output.heading("Conversation 1: a command fails, and the agent finds a way. It calls no memory tool")
    first = _Conversation(stage)
    first.run("python tests/test_cart.py")
    first.run(f"{_CURE} python tests/test_cart.py")

    output.say()
    output.heading("Conversation 2: the same error on another file, and the hook has the fix")
    second = _Conversation(stage)
    expect(f"{_CURE} python tests/test_tax.py", second.run("python tests/test_tax.py"))
    second.run(f"{_CURE} python tests/test_tax.py")

    output.say()
    output.heading("Conversation 3: met twice, the trap is in the briefing, before anything has failed")
    expect(_CURE, _Conversation(stage).briefing)


class _Conversation:
    """Sends the hook what Claude Code would."""

    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.id = new_id()
        self.briefing = self._hook("SessionStart", source="startup")

    def run(self, line: str) -> str:
        """Really run a Python command, and return what the hook says to it."""
        [command] = split(line)
        variables = dict(assignment.split("=") for assignment in command.env)
        done = self.stage.python(*command.words[1:], **{"PYTHONPATH": ""} | variables)
        printed = (done.stdout + done.stderr).strip()
        show("agent", f"$ {line}\n{printed.splitlines()[-1]}")
        call = {"tool_name": "Bash", "tool_input": {"command": line}, "tool_use_id": new_id()}
        if done.returncode:
            return self._hook("PostToolUseFailure", error=f"Exit code {done.returncode}\n{printed}", **call)
        return self._hook("PostToolUse", tool_response={"stdout": printed, "stderr": ""}, **call)

    def _hook(self, event: str, **fields: object) -> str:
        payload = {"hook_event_name": event, "session_id": self.id, "cwd": str(self.stage.project)} | fields
        reply = self.stage.python("-c", _HOOK, "claude-code", stdin=json.dumps(payload)).stdout
        said: str = json.loads(reply or "{}").get("hookSpecificOutput", {}).get("additionalContext", "")
        if said:
            show("hook", said)
        return said
