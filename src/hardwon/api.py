"""The Python API: the same operations as the MCP tools, for agents that are not MCP clients."""

import inspect
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from hardwon.model.errors import InvalidInput, NotFound
from hardwon.model.records import Json
from hardwon.operations import catalog, oversight, status, upkeep
from hardwon.operations.declare import Operation
from hardwon.operations.schema import object_schema
from hardwon.operations.session import current_place
from hardwon.operations.tools import asking, instinct_habits, instructions, lesson_feedback, memory_recall, memory_tasks
from hardwon.store.context import Context
from hardwon.store.opening import Store, load_settings

P = ParamSpec("P")
R = TypeVar("R")
Folder = str | os.PathLike[str]


def _method(operation: Operation[P, R]) -> Callable[Concatenate["Memory", P], R]:
    """The operation as a method, with its own signature and documentation."""
    signature = inspect.signature(operation.function)

    @wraps(operation.function)
    def method(memory: "Memory", /, *args: P.args, **kwargs: P.kwargs) -> R:
        # A model's stray argument is ignored, but a programmer's is a mistake.
        _, *arguments = signature.bind(memory, *args, **kwargs).arguments.items()
        return memory._run(operation, dict(arguments))

    return method


class Memory:
    """The store that the `hardwon` command uses, seen from one project. One instance may be shared by threads.

    `folder` says which project, and is the working folder by default. `home` stands for HARDWON_HOME, and gives a
    store of its own. `tools` limits `call` and `tools` as `hardwon serve --tools` does.
    """

    def __init__(self, folder: Folder | None = None, *, home: Folder | None = None, tools: str = "all") -> None:
        environ = dict(os.environ)
        if home is not None:
            environ |= {"HARDWON_HOME": os.fspath(home), "HARDWON_DB": "", "SELF_LEARNING_MCP_DB": ""}
        self._folder = os.path.abspath(folder or os.curdir)
        if not os.path.isdir(self._folder):
            raise InvalidInput(f"folder: {self._folder} is not a folder.")
        self._tools = catalog.load(tools).tools
        self._store = Store(load_settings(environ))
        with self._context() as ctx:
            upkeep.run(ctx, upkeep.QUICK)

    remember = _method(instructions.remember)
    observe = _method(instinct_habits.observe)
    suggest = _method(instinct_habits.suggest)
    list_instincts = _method(instinct_habits.list_instincts)
    start_task = _method(memory_tasks.mem_start_task)
    record_step = _method(memory_tasks.mem_record_step)
    record_correction = _method(memory_tasks.mem_record_correction)
    end_task = _method(memory_tasks.mem_end_task)
    commit_synthesis = _method(memory_tasks.mem_commit_synthesis)
    ask = _method(asking.ask)
    recall = _method(memory_recall.mem_recall)
    briefing = _method(memory_recall.mem_get_briefing)
    feedback = _method(lesson_feedback.feedback)
    forget = _method(lesson_feedback.forget)
    why = _method(oversight.why)
    status = _method(status.status)

    def tools(self) -> list[Json]:
        """Each tool's `name`, `description` and `input_schema`, to offer to a model."""
        return [
            {"name": tool.name, "description": tool.description, "input_schema": object_schema(tool.function)}
            for tool in self._tools.values()
        ]

    def call(self, tool: str, /, **arguments: object) -> Any:
        """Any tool by its MCP name, with arguments as a model sends them. Returns a dict, or a loop tool's text."""
        if tool not in self._tools:
            raise NotFound(f"Unknown tool {tool!r}. Choose from: {', '.join(self._tools)}.")
        return self._run(self._tools[tool], arguments)

    def close(self) -> None:
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _run(self, operation: Operation[..., R], arguments: dict[str, object]) -> R:
        with self._context() as ctx:
            return operation.answer(ctx, arguments)

    @contextmanager
    def _context(self) -> Iterator[Context]:
        settings = self._store.settings
        with self._store.connection() as db:
            yield Context(db, settings, current_place(settings, self._folder), tools=frozenset(self._tools))
