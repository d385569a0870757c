"""One moment of a conversation, the same whether a hook, a transcript or a trajectory told of it."""

from typing import Literal, NamedTuple

from hardwon.model.ids import derived_id
from hardwon.model.records import Json, Place, StepKind, StepOutcome

Moment = Literal[
    "start",
    "resume",  # the agent still knows what it was told
    "compaction",
    "subagent_start",  # `agent` names it; it knows nothing of what the main agent was told
    "prompt",
    "before_step",  # a tool is about to run
    "step",  # it ran, or was refused
    "pause",  # nothing happened, but the agent can be told something
    "stop",  # the agent's turn is over
    "end",
]


class Event(NamedTuple):
    moment: Moment
    client: str = ""
    conversation: str = ""
    """The client's own id."""
    time: int = 0
    folder: str = ""
    """Where the agent works, perhaps below the project's root."""
    place: Place | None = None
    transcript: str = ""
    agent: str = ""
    """The subagent; "" is the main agent."""

    call: str = ""
    """The tool call's id, where hooks and transcript both give the same one."""
    stamp: str = ""
    """Without `call`: what tells this event from a retry in its own source, such as a timestamp."""
    kind: StepKind = "other"
    tool: str = ""
    action: str = ""
    """A command line, the words of a prompt or of the final answer, or what a tool was asked to do."""
    output: str = ""
    """For a rejected call, the words that the person typed."""
    outcome: StepOutcome = "unknown"
    exit_code: int | None = None
    milliseconds: int = 0
    """How long the tool ran, where the client says."""
    paths: tuple[str, ...] = ()
    """The files read or edited, as the client names them."""
    suppresses: bool = False
    """The edit adds a comment that silences a lint rule."""
    arguments: Json | None = None
    """The input of a to-do or plan tool."""
    tool_input: Json | None = None
    """The input of an edit or shell tool, for checks. It holds what is written, so it is never stored or spooled."""

    said: str = ""
    """What the agent said since its last call, other than the final answer. Only a recording has it."""
    intent: str = ""
    """What the agent gave as the call's purpose. For a subagent, a title and below it the task."""
    plan: str = ""
    """A plan that the agent put to the person."""
    report: str = ""
    """What a subagent came back with."""

    roots: tuple[str, ...] = ()
    """All the folders that are open, in an editor that can have several."""
    live: bool = False
    """A hook sent it. Otherwise it comes from a recording."""
    listeners: tuple[str, ...] = ()
    """Who can be told something at this moment: `agent`, `person`, both or nobody."""
    can_hold: bool = False
    """At a stop: the reply can send the agent back to work."""

    @property
    def trace(self) -> str:
        return trace_id(self.conversation)


def trace_id(conversation: str) -> str:
    """The id of a conversation's trace. It omits the client, since some clients also run another's hooks."""
    return derived_id("conversation", conversation)
