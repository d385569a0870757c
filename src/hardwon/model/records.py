"""What the store holds. Field names are column names, and "" stands for "none" throughout."""

from typing import Any, Final, Literal, NamedTuple

Json = dict[str, Any]

GLOBAL: Final = ""
"""The project of a record that belongs to none, and so applies in all."""


class Place(NamedTuple):
    """Where work happens, as found on disk or in a recording."""

    name: str
    folder: str = ""
    git_dir: str = ""
    remote: str = ""
    birth: str = ""
    """A mark of the repository that survives a move."""
    branch: str = ""
    commit: str = ""
    alias: str = ""
    """The remote as it is written, where that is not its canonical name."""


class Project(NamedTuple):
    id: str
    name: str
    created: int


TraceKind = Literal["task", "loop", "conversation"]
TraceOutcome = Literal["success", "failure", "partial"]


class Trace(NamedTuple):
    id: str
    kind: TraceKind
    project: str
    description: str
    started: int
    conversation: str = ""
    """The client's own id of the conversation that this trace is, or was started in."""
    client: str = ""
    folder: str = ""
    branch: str = ""
    commit_hash: str = ""
    outcome: TraceOutcome | Literal[""] = ""
    summary: str = ""
    ended: int = 0
    updated: int = 0
    step_count: int = 0
    """The number of the last step; steps that expired leave gaps."""

    @property
    def status(self) -> str:
        return {"": "active", "success": "completed", "failure": "failed"}.get(self.outcome, self.outcome)


StepKind = Literal["command", "edit", "read", "prompt", "answer", "other"]
StepOutcome = Literal["passed", "failed", "rejected", "unknown"]


class Step(NamedTuple):
    """`id`, `number` and `time` are filled in on writing where they are left out."""

    trace: str
    action: str
    """A command line, the words of a prompt or answer, or what was done."""
    kind: StepKind = "other"
    tool: str = ""
    output: str = ""
    outcome: StepOutcome = "unknown"
    exit_code: int | None = None
    path: str = ""
    """The file that was read or edited, relative to the project where it lies inside."""
    agent: str = ""
    """The subagent that ran it; "" is the main agent."""
    id: str = ""
    number: int = 0
    time: int = 0


Job = Literal["setup", "test", "checks", "lint", "types", "format", "build", "run"]
"""`checks` is a task that runs the tests together with other checks."""


class Entity(NamedTuple):
    id: str
    type: str
    name: str
    project: str
    description: str
    metadata: Json
    tags: list[str]
    created: int
    updated: int


class Observation(NamedTuple):
    id: str
    entity: str
    content: str
    time: int


class Edge(NamedTuple):
    id: str
    source: str
    target: str
    relation: str
    created: int


class WikiPage(NamedTuple):
    id: str
    section: str
    project: str
    content: str
    version: int
    created: int


InsightType = Literal["staleness", "drift", "risk", "opportunity"]
Severity = Literal["I", "W", "E"]


class Insight(NamedTuple):
    id: str
    type: InsightType
    severity: Severity
    project: str
    content: str
    subjects: list[str]
    """Ids of the records that it is about."""
    source: str
    """Who raised it, and so who may clear it: `analysis`, `watch`, `clash`, `import`."""
    created: int = 0
    dismissed: int = 0
    reason: str = ""


class Watch(NamedTuple):
    id: str
    condition: str
    entity: str
    project: str
    created: int


Verdict = Literal["ok", "warning", "fault"]


class Check(NamedTuple):
    subject: str
    topic: str
    verdict: Verdict
    detail: str
    remedy: str = ""
