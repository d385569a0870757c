from itertools import count

from hardwon.events import flow
from hardwon.model import clock as the_clock
from hardwon.model.events import Event
from hardwon.store import places


class Conversation:
    """Sends the events that a client's hooks would. Each method returns what the agent is told."""

    numbers = count(1)

    def __init__(self, ctx, folder, clock):
        self.ctx, self.folder, self.clock = ctx, str(folder), clock
        self.id = f"conversation-{next(self.numbers)}"
        self.briefing = self.send("start")

    def send(self, moment, **fields):
        self.clock.advance(seconds=10)
        place = places.detect(self.folder, self.ctx.settings.user_home)
        event = Event(moment, "claude-code", self.id, the_clock.now(), self.folder, place, live=True)
        event = event._replace(listeners=("agent", "person"), call=f"call-{next(self.numbers)}")
        speech = flow.handle(self.ctx, event._replace(**fields))
        self.told_person = speech.to_person
        return speech.to_agent

    def ask(self, prompt):
        return self.send("prompt", action=prompt)

    def run(self, command, exit_code=0):
        outcome = "failed" if exit_code else "passed"
        return self.send("step", kind="command", tool="Bash", action=command, outcome=outcome, exit_code=exit_code)

    def refuse(self, command, words=""):
        return self.send("step", kind="command", tool="Bash", action=command, outcome="rejected", output=words)

    def touch(self, path, kind="edit"):
        return self.send("step", kind=kind, tool=kind, action=kind, paths=(path,), outcome="passed")

    def plan(self, arguments, output="", **fields):
        return self.send("step", tool="plan", action="plan", arguments=arguments, output=output, **fields)

    def answer(self, text="Done."):
        return self.send("stop", action=text)

    def compact(self):
        return self.send("compaction")
