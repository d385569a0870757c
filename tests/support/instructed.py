"""An instruction with a record, made without the hook, which never writes to PostgreSQL."""

from hardwon.events import flow
from hardwon.model import clock
from hardwon.model.events import Event
from hardwon.operations.tools.instructions import remember

SAID = "Please never commit on main, always work on a branch."


def instruct(machine, folder, conversation="commits"):
    """The person gives an instruction. The agent is stopped, insists, and then complies. Returns its id."""
    with machine.context(folder) as ctx:
        base = Event("prompt", "claude-code", conversation, place=ctx.place, folder=ctx.place.folder, live=True)

        def send(**fields):
            event = base._replace(time=clock.now(), **fields)
            return flow.handle(ctx, event)

        send(action=SAID, stamp="1")
        check = {"never_run": "git commit", "on_branch": "main"}
        rule = remember(ctx._replace(origin="agent"), "Work on a branch", SAID, check=check)
        for call, line in enumerate(("git commit -m tax", "git commit -m tax", "git switch -c tax && git commit")):
            command = {"kind": "command", "tool": "Bash", "action": line, "call": f"call {call}"}
            if not send(moment="before_step", **command).refusal:
                send(moment="step", outcome="passed", exit_code=0, **command)
    return rule["id"]
