"""The argument types that the memory tools share, with the spellings that models use for them."""

from typing import Annotated, Literal

from hardwon.model import limits
from hardwon.model.records import TraceOutcome
from hardwon.operations.arguments import Arg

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
TaskId = Annotated[str, Arg(synonyms=("task_id", "trace_id"), most=limits.NAME)]
Project = Annotated[str, Arg("project", synonyms=("project",), most=limits.NAME)]
Task = Annotated[str, Arg("the task", synonyms=("description", "task"), most=limits.TEXT)]
Outcome = Annotated[TraceOutcome, Arg(spellings=OUTCOME_NAMES)]
