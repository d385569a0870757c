"""Who is at the keyboard. An agent can run hardwon, or start another agent, and neither is the person speaking."""

import re
from collections.abc import Mapping, Sequence

from hardwon import clients
from hardwon.model.events import Event
from hardwon.model.records import Trace
from hardwon.store import running
from hardwon.store.context import Context

_ANOTHER_AGENT = "relayed"
_PROGRAM = "hardwon"
_OPENING_CHARS = 60


def attributed(ctx: Context, event: Event) -> Event:
    """Return the event, as another agent's if it is a prompt that comes from a command which an agent is running."""
    if event.moment != "prompt" or event.agent or not (opening := _letters(event.action)[:_OPENING_CHARS]):
        return event
    lines = list(filter(_names_a_client, running.commands(ctx, event.trace)))
    is_relayed = any(opening in _letters(line) for line in lines) or (
        bool(lines) and any(_feeds(line, event.client) for line in running.commands_before(ctx, event.trace))
    )
    return event._replace(agent=_ANOTHER_AGENT) if is_relayed else event


def track(ctx: Context, trace: Trace, event: Event) -> None:
    """Note what a hook's event says about which conversations and commands are running."""
    if event.kind == "command" and event.moment == "before_step":
        if _PROGRAM in event.action or _names_a_client(event.action):
            running.begin_command(ctx, trace.id, event.action)
    elif event.kind == "command" and event.moment == "step":
        running.end_command(ctx, trace.id, event.action)
    elif event.moment == "end":
        running.end_conversation(ctx, trace.id)
    elif event.moment in ("start", "resume", "prompt", "stop") and not event.agent:
        running.mark(ctx, trace.id, in_turn=event.moment == "prompt")


def is_run_by_agent(
    lines: Sequence[str], arguments: Sequence[str], environ: Mapping[str, str], *, on_terminal: bool
) -> bool:
    """Whether an agent's step is running `hardwon` with these arguments. `lines` are the commands that agents run now.

    On a terminal both signs are needed: editors set a client's variable in the person's own terminal too, and the
    person may type the very command that they have just refused the agent.
    """
    is_announced = any(_runs_hardwon(line, arguments) for line in lines)
    is_marked = any(environ.get(name) for client in clients.every() for name in client.agent_variables)
    return (is_announced and is_marked) if on_terminal else (is_announced or is_marked)


def _runs_hardwon(line: str, arguments: Sequence[str]) -> bool:
    from hardwon.parsing import shell
    from hardwon.parsing.launchers import program_name

    for command in shell.simple_commands(line):
        names = [program_name(word) for word in command.words]
        if _PROGRAM in names:
            given = command.words[len(names) - names[::-1].index(_PROGRAM) :]
            # The shell may yet expand a word, and a secret in one was redacted.
            if all(word in arguments or re.search(r"[$`*?{\[~]", word) for word in given):
                return True
    return False


def _feeds(line: str, client: str) -> bool:
    """Whether a line starts this client with text that the line does not show: from a pipe, a file or a variable."""
    from hardwon.parsing import shell
    from hardwon.parsing.launchers import program_name

    is_piped = False
    for command in shell.simple_commands(line):
        if program_name("".join(command.core[:1])) in (client, client.partition("-")[0]):
            is_redirected = any(operator.startswith("<") for operator, _ in command.redirects)
            if is_piped or is_redirected or re.search(r"[$`]", " ".join(command.words)):
                return True
        is_piped = command.joint.startswith("|") and command.joint != "||"
    return False


def _names_a_client(line: str) -> bool:
    return not {name.partition("-")[0] for name in clients.names()}.isdisjoint(re.split(r"[\s/;&|(@-]+", line))


def _letters(text: str) -> str:
    """Return a text without what a shell's quoting would change."""
    return "".join(filter(str.isalnum, text))
