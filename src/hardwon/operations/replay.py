"""Playing recordings through a scratch store, by the path that live hooks take, to see what would have been said."""

import heapq
import os
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from itertools import islice
from tempfile import TemporaryDirectory
from typing import NamedTuple

from hardwon.clients import trajectories
from hardwon.clients.recordings import Recording
from hardwon.delivery import budget
from hardwon.delivery.relevant import FILE_HEADING
from hardwon.events import flow
from hardwon.learn.failures import figures
from hardwon.model.errors import InvalidInput
from hardwon.model.events import Event
from hardwon.model.records import Json
from hardwon.model.remarks import Speech
from hardwon.model.settings import Settings
from hardwon.store import counts, projects
from hardwon.store.context import Context
from hardwon.store.opening import open_sqlite

_BATCH = 1_000


class Replay(NamedTuple):
    report: Json
    hints: list[Json]
    """`{task, step, text, fixes, files}`, where `step` counts from 0 and is None for a briefing."""


def replay(settings: Settings, paths: list[str], advance: Callable[[int], None] = lambda events: None) -> Replay:
    """The person's own store is neither read nor written."""
    unread: list[str] = []
    listener = _Listener()
    with TemporaryDirectory(prefix="hardwon-replay-") as home:
        scratch = settings._replace(home=home, database=os.path.join(home, "memory.db"))
        with closing(open_sqlite(scratch.database)) as db:
            ctx = Context(db, scratch, remote=True, indexes_steps=False)
            events = _in_order([Recording(path) for path in paths], unread)
            while batch := list(islice(events, _BATCH)):
                with db.write():
                    for event in flow.in_their_time(batch):
                        listener.hear(event, flow.handle(ctx, event))
                advance(len(batch))
            if unread and not listener.steps:
                raise InvalidInput("\n".join(unread))
            hints = list(listener.hints.values())
            return Replay(_report(ctx, listener) | {"skipped_files": unread}, hints)


class _Listener:
    """Gathers the briefing, and each hint under the step that it followed.

    Reminders about a file, and what is said on a later prompt, concern no failure and are left out.
    """

    def __init__(self) -> None:
        self.hints: dict[tuple[str, int | None], Json] = {}
        self.steps: Counter[str] = Counter()

    def hear(self, event: Event, speech: Speech) -> None:
        self.steps[event.conversation] += event.moment == "step"
        step = self.steps[event.conversation] - 1 if self.steps[event.conversation] else None
        said = [remark for remark in speech.remarks if remark.to == "agent" and remark.heading != FILE_HEADING]
        if not said or (step is not None and event.moment != "step"):
            return
        hint: Json = {"task": event.conversation, "step": step, "text": "", "fixes": [], "files": []}
        hint = self.hints.setdefault((event.conversation, step), hint)
        hint["text"] = f"{hint['text']}\n{budget.layout(said, 'agent')}".lstrip()
        hint["fixes"] += [fix for remark in said for fix in remark.fixes]
        hint["files"] += [file for remark in said for file in remark.files]


def _report(ctx: Context, listener: _Listener) -> Json:
    names = projects.names(ctx)
    repeated = [each | {"project": names.get(each["project"], "")} for each in figures.repeated_failures(ctx, None)]
    hints = [hint for (_, step), hint in listener.hints.items() if step is not None]
    return {
        "conversations": len(listener.steps),
        "steps": listener.steps.total(),
        "failures": counts.rows(ctx, "failures"),
        "briefings": len(listener.hints) - len(hints),
        "hints": len(hints),
        "fixes": figures.of_fixes(ctx, None),
        "repeated": repeated,
    }


def _in_order(recordings: list[Recording], unread: list[str]) -> Iterator[Event]:
    """Trajectories play as they are listed. Transcripts are merged by time, since conversations overlap."""
    waiting: list[tuple[int, int, Recording]] = []
    for n, recording in enumerate(recordings):
        with closing(_events(recording, unread)) as events:
            first = next(events, None)
            if first and any(map(trajectories.recognises, recording.head())):
                yield from _events(Recording(recording.path), unread)
            elif first:
                waiting.append((first.time, n, Recording(recording.path)))
    # A file is opened when its time comes, so that thousands are never open at once.
    queue: list[tuple[int, int, Event | None, Iterator[Event]]] = [
        (time, n, None, _events(recording, unread)) for time, n, recording in waiting
    ]
    heapq.heapify(queue)
    while queue:
        _, n, event, rest = heapq.heappop(queue)
        if event:
            yield event
        if following := next(rest, None):
            heapq.heappush(queue, (following.time, n, following, rest))


def _events(recording: Recording, unread: list[str]) -> Generator[Event, None, None]:
    try:
        yield from recording.events()
    except InvalidInput as error:
        unread.append(str(error))
