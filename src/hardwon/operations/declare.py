"""Declaring an operation once, for MCP, the command line, the Python API and the reference pages.

    @tool("memory", "core", read_only=True)
    def mem_recall(ctx: Context, q: str, n: Count = 10) -> Json:
        '''The first paragraph is what the model reads. The rest is for the reference page.'''

A declared function is called as before, with keyword arguments, and checks them first.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Annotated, Any, Concatenate, Generic, Literal, NamedTuple, ParamSpec, TypeVar

from hardwon.model import limits
from hardwon.model.records import TraceOutcome
from hardwon.operations.arguments import Arg, bind, fields
from hardwon.store.context import Context

P = ParamSpec("P")
R = TypeVar("R")

Group = Literal["core", "memory", "loop", "instinct"]

Name = Annotated[str, Arg(most=limits.NAME)]
LongText = Annotated[str, Arg(most=limits.TEXT)]
Count = Annotated[int, Arg(synonyms=("limit",), most=limits.RESULTS)]


class Traits(NamedTuple):
    groups: tuple[Group, ...] = ()
    read_only: bool = False
    """It changes nothing that a person stored; noting what was shown does not count."""
    destructive: bool = False
    """It may remove or overwrite."""
    encode: Callable[[Context, Any], Any] | None = None
    """Applied to the result on its way to a model."""


class Operation(Generic[P, R]):
    def __init__(self, function: Callable[Concatenate[Context, P], R], traits: Traits) -> None:
        self.function = function
        self.traits = traits
        self.name: str = function.__name__
        self.doc = function.__doc__ or ""

    @property
    def description(self) -> str:
        return " ".join(self.doc.split("\n\n")[0].split())

    @property
    def returns_text(self) -> bool:
        return self.function.__annotations__["return"] is str

    def run(self, ctx: Context, arguments: Mapping[str, object]) -> R:
        """Call it with arguments from outside."""
        function: Callable[..., R] = self.function
        return function(ctx, **bind(function, arguments))

    def answer(self, ctx: Context, arguments: Mapping[str, object]) -> R:
        """The same, with the result as a model or a program gets it."""
        result = self.run(ctx, arguments)
        return self.traits.encode(ctx, result) if self.traits.encode else result

    def __call__(self, ctx: Context, /, *args: P.args, **kwargs: P.kwargs) -> R:
        names = (field.name for field in fields(self.function))
        return self.run(ctx, dict(zip(names, args, strict=False)) | kwargs)


class Tool(Operation[P, R]):
    """An operation that MCP offers as a tool. It returns a JSON object, or text."""


class Prompt(Operation[P, R]):
    """An operation that MCP offers as a prompt. It returns the text."""


class Resource(NamedTuple):
    uri: str
    """A fixed URI, or a template that ends in one `{name}`, whose value `read` is given, percent-decoded."""
    read: Callable[..., str]
    group: Group
    mime_type: str
    instances: Callable[[Context], Iterable[str]] | None
    """For a template: the values to list."""


def tool(
    *groups: Group,
    read_only: bool = False,
    destructive: bool = False,
    encode: Callable[[Context, Any], Any] | None = None,
) -> Callable[[Callable[Concatenate[Context, P], R]], Tool[P, R]]:
    return lambda function: Tool(function, Traits(groups, read_only, destructive, encode))


def prompt(*groups: Group) -> Callable[[Callable[Concatenate[Context, P], str]], Prompt[P, str]]:
    return lambda function: Prompt(function, Traits(groups, read_only=True))


def operation(function: Callable[Concatenate[Context, P], R]) -> Operation[P, R]:
    """For what only people call, through the command line or the web page: arguments are checked all the same."""
    return Operation(function, Traits())


def resource(
    uri: str,
    group: Group,
    *,
    mime_type: str = "application/json",
    instances: Callable[[Context], Iterable[str]] | None = None,
) -> Callable[[Callable[..., str]], Resource]:
    return lambda function: Resource(uri, function, group, mime_type, instances)


ENTITY_NAMES = (
    ("task", "T"),
    ("pattern", "P"),
    ("error", "E"),
    ("solution", "S"),
    ("project", "J"),
    ("code", "C"),
    ("person", "R"),
    ("trace", "X"),
    ("insight", "I"),
    ("watch", "W"),
)
RELATION_NAMES = (
    ("resolved_by", "RB"),
    ("depends_on", "DP"),
    ("caused_by", "CB"),
    ("improved_by", "IB"),
    ("followed_by", "FB"),
    ("transferred_from", "TF"),
    ("extracted_from", "EF"),
    ("used_in", "UI"),
)
OUTCOME_NAMES = (
    ("succeeded", "success"),
    ("successful", "success"),
    ("completed", "success"),
    ("done", "success"),
    ("failed", "failure"),
    ("fail", "failure"),
)

EntityCode = Literal["T", "P", "E", "S", "J", "C", "R", "X", "I", "W"]
RelationCode = Literal["RB", "DP", "CB", "IB", "FB", "TF", "EF", "UI"]

Id = Annotated[str, Arg(most=limits.NAME)]
TaskId = Annotated[
    str,
    Arg(
        synonyms=("task_id", "trace_id"),
        most=limits.NAME,
        wanted="the task id that mem_start_task or init_loop returned",
    ),
]
Project = Annotated[str, Arg("project", synonyms=("project",), most=limits.NAME)]
Task = Annotated[str, Arg("the task", synonyms=("description", "task"), most=limits.TEXT)]
Outcome = Annotated[TraceOutcome, Arg(spellings=OUTCOME_NAMES)]
