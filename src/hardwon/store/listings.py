"""Long lists, a page at a time, for a person who browses.

Words are matched as substrings and not through the search index, which holds only what an agent may be told.
"""

from collections.abc import Sequence
from typing import Final, Generic, Literal, NamedTuple, TypeVar

from hardwon import kinds
from hardwon.model.lessons import Entry, Lesson, fold
from hardwon.model.records import Entity, Trace
from hardwon.parsing import phrases
from hardwon.store import branch_spans, graph, ledger, lessons, traces
from hardwon.store.context import IN_SCOPE, Context, Scope, in_scope
from hardwon.store.database import Row

T = TypeVar("T")
U = TypeVar("U")

LessonOrder = Literal["proven", "recent", "new"]

_ORDERS: Final = {"proven": "confidence DESC, last_seen DESC", "recent": "last_seen DESC", "new": "first_seen DESC"}
_WITHHELD = {"withheld": '%"withheld":"%', "trusted": '%"withheld":""%'}
_PROPOSAL: dict[str, object] = {"proposal": '%"proposal":{"%'}
_QUESTION = {"question": '%"question":"%'}
_LESSON_WORDS = "id || ' ' || key || ' ' || text || ' ' || reason || ' ' || trigger"
# A conversation's summary is shown nowhere, and its answers are found as steps.
_TRACE_WORDS = (
    "id || ' ' || description || ' ' || branch || ' ' || CASE kind WHEN 'conversation' THEN '' ELSE summary END"
)
_LESSONS_WORDED = 100
_WORDS_COUNTED = 4
_ARRIVALS = 200


class Page(NamedTuple, Generic[T]):
    rows: list[T]
    total: int
    number: int
    """From 1."""
    size: int

    @property
    def last(self) -> int:
        return max(-(-self.total // max(self.size, 1)), 1)

    def holding(self, rows: list[U]) -> "Page[U]":
        return Page(rows, self.total, self.number, self.size)


class Window(NamedTuple):
    """The page that is asked for. One beyond the end is the last, since lists shrink while they are read."""

    number: int
    size: int
    """0 asks only for the total."""

    def within(self, total: int) -> "Window":
        return self._replace(number=min(self.number, Page([], total, *self).last))

    @property
    def offset(self) -> int:
        return (self.number - 1) * self.size

    def of(self, everything: Sequence[T]) -> Page[T]:
        start = self.within(len(everything)).offset
        return Page(list(everything[start : start + self.size]), len(everything), *self.within(len(everything)))


def of_lessons(
    ctx: Context,
    scope: Scope,
    window: Window,
    *,
    words: str = "",
    kind: str = "",
    state: str = "",
    level: int = -1,
    order: LessonOrder = "proven",
) -> Page[Lesson]:
    page = _page(
        ctx,
        lessons.COLUMNS,
        f"lessons WHERE :kind IN ('', kind) AND :state IN ('', state) AND :level IN (-1, level) AND {lessons.IN_SCOPE}",
        f"state = 'retired', {_ORDERS[order]}, id",
        window,
        {"kind": kind, "state": state, "level": level, **in_scope(ctx.narrow(scope))},
        search=(_LESSON_WORDS, words),
        also=_worded_with(ctx, scope, words),
    )
    return page.holding([lessons.from_row(row) for row in page.rows])


def habit_ids(ctx: Context, scope: Scope) -> list[str]:
    """Of the active ones, the best proven first."""
    return ctx.db.column(
        f"SELECT id FROM lessons WHERE kind = :habit AND state = 'active' AND {lessons.IN_SCOPE}"
        " ORDER BY confidence DESC, first_seen",
        habit=kinds.HABIT.name,
        **in_scope(ctx.narrow(scope)),
    )


def of_held_lessons(ctx: Context, scope: Scope, window: Window) -> Page[Lesson]:
    """Those that are held or have a proposal. Fixes come first, since they are held for being risky."""
    waits = "(state = 'held' OR (state = 'active' AND detail LIKE :proposal))"
    source = f"lessons WHERE {waits} AND {lessons.IN_SCOPE}"
    order = f"kind <> '{kinds.FIX.name}', {_ORDERS['proven']}, id"
    page = _page(ctx, lessons.COLUMNS, source, order, window, _PROPOSAL | in_scope(ctx.narrow(scope)))
    return page.holding([lessons.as_seen(ctx, lessons.from_row(row)) for row in page.rows])


def settled_count(ctx: Context, scope: Scope, *, since: int) -> int:
    """Count the lessons that were once held, and that the person has approved or retired since a time."""
    count: int = ctx.db.value(
        f"SELECT count(*) FROM lessons WHERE state <> 'held' AND {lessons.IN_SCOPE} AND id IN"
        " (SELECT lesson FROM evidence WHERE kind IN ('approved', 'retired') AND time >= :since AND origin = 'user')"
        " AND EXISTS (SELECT 1 FROM evidence WHERE lesson = lessons.id AND kind = 'held')",
        since=since,
        **in_scope(ctx.narrow(scope)),
    )
    return count


def of_doubted_lessons(
    ctx: Context, scope: Scope, window: Window, *, seen_before: int, score_below: int
) -> Page[Lesson]:
    """Lessons with a question; active ones, raw habits aside, that score low or are withheld; then the idle ones.

    What was mined only a few times is not worth a person's time for being idle.
    """
    named = {"habit": kinds.HABIT.name, "mined": kinds.names(lambda kind: kind.is_mined)}
    in_doubt = "(score < :score OR (detail LIKE :withheld AND detail NOT LIKE :trusted))"
    page = _page(
        ctx,
        lessons.COLUMNS,
        "lessons WHERE ((state <> 'held' AND detail LIKE :question)"
        " OR (state = 'active' AND NOT (kind = :habit AND level = 0)"
        f" AND ((last_seen < :seen AND NOT (kind IN :mined AND level = 0)) OR {in_doubt})))"
        f" AND {lessons.IN_SCOPE}",
        f"detail LIKE :question DESC, {in_doubt} DESC, confidence DESC, last_seen, id",
        window,
        {"seen": seen_before, "score": score_below, **named, **_WITHHELD, **_QUESTION, **in_scope(ctx.narrow(scope))},
    )
    return page.holding([lessons.from_row(row) for row in page.rows])


def of_traces(
    ctx: Context,
    scope: Scope,
    window: Window,
    *,
    words: str = "",
    also: Sequence[str] = (),
    kind: str = "",
    failed: bool = False,
) -> Page[Trace]:
    """Most recently active first. With `failed`, those with a failed step. Those in `also` need not hold `words`."""
    with_failures = " AND id IN (SELECT trace FROM steps WHERE outcome = 'failed')" if failed else ""
    page = _page(
        ctx,
        traces.COLUMNS,
        f"traces WHERE :kind IN ('', kind) AND {IN_SCOPE}{with_failures}",
        "updated DESC, id",
        window,
        {"kind": kind, **in_scope(ctx.narrow(scope))},
        search=(_TRACE_WORDS, words),
        also=also,
    )
    return page.holding([Trace(*row) for row in page.rows])


def of_entities(ctx: Context, scope: Scope, window: Window, words: str, also: Sequence[str]) -> Page[Entity]:
    page = _page(
        ctx,
        graph.COLUMNS,
        f"entities WHERE {IN_SCOPE}",
        "updated DESC, id",
        window,
        in_scope(ctx.narrow(scope)),
        search=("name || ' ' || description || ' ' || tags", words),
        also=also,
    )
    return page.holding([graph.from_row(row) for row in page.rows])


def of_branches(ctx: Context, scope: Scope, window: Window) -> Page[Row]:
    """Project and branch, the last worked on first."""
    latest = (
        f"SELECT project, branch, max(updated) AS updated FROM stints WHERE {IN_SCOPE} AND {branch_spans.HAS_WORK}"
        " GROUP BY project, branch"
    )
    order = "updated DESC, project, branch"
    return _page(ctx, "project, branch", f"({latest}) latest", order, window, in_scope(ctx.narrow(scope)))


def arrivals(ctx: Context, scope: Scope, words: str) -> list[Row]:
    """Return where conversations came to a branch whose name holds the words: trace, step, branch and time."""
    tests, patterns = _tests("lower(branch)", phrases.wanted(words))
    return ctx.db.all(
        "SELECT stints.trace, coalesce(steps.id, ''), branch, updated FROM stints"
        " LEFT JOIN steps ON steps.trace = stints.trace AND number = first_step"
        f" WHERE {' AND '.join([IN_SCOPE, *tests])} ORDER BY updated DESC LIMIT :limit",
        limit=_ARRIVALS,
        **patterns,
        **in_scope(ctx.narrow(scope)),
    )


def prompts_with(ctx: Context, scope: Scope, words: str, limit: int) -> list[str]:
    """Return the ids of the latest prompts that hold the words."""
    tests, patterns = _tests("lower(action)", phrases.wanted(words))
    return ctx.db.column(
        f"SELECT id FROM steps WHERE kind = 'prompt' AND trace IN (SELECT id FROM traces WHERE {IN_SCOPE})"
        f" AND {' AND '.join(tests)} ORDER BY time DESC LIMIT :limit",
        limit=limit,
        **patterns,
        **in_scope(ctx.narrow(scope)),
    )


def failure_counts(ctx: Context, trace_ids: Sequence[str]) -> dict[str, int]:
    sql = "SELECT trace, count(*) FROM steps WHERE outcome = 'failed' AND trace IN :ids GROUP BY trace"
    return dict(ctx.db.all(sql, ids=list(trace_ids)))


def recoveries(ctx: Context, trace_id: str) -> dict[str, int]:
    """By failed step: how many steps it took to get past it."""
    return dict(ctx.db.all("SELECT step, recovery FROM failures WHERE trace = :trace AND recovery > 0", trace=trace_id))


def as_it_was(ctx: Context, lesson: Lesson, entry: Entry) -> Lesson:
    """The lesson with the words that it had when `entry` was written."""
    rows = ctx.db.all(
        f"SELECT {ledger.COLUMNS} FROM evidence WHERE lesson = :lesson AND time <= :time AND content <> '{{}}'",
        lesson=lesson.id,
        time=entry.time,
    )
    return fold(lesson.id, lesson.identity, map(ledger.from_row, rows), ctx.settings) if rows else lesson


def _page(
    ctx: Context,
    columns: str,
    source: str,
    order: str,
    window: Window,
    parameters: dict[str, object],
    search: tuple[str, str] = ("", ""),
    also: Sequence[str] = (),
) -> Page[Row]:
    """`search` is an SQL expression, and the words that it must all hold unless the row's id is in `also`."""
    searched, words = search
    tests, patterns = _tests(f"lower({searched})", phrases.wanted(words))
    if tests:
        source += f" AND (({' AND '.join(tests)}) OR id IN :also)"
        parameters = parameters | patterns | {"also": list(also)}
    sql = f"SELECT {columns} FROM {source} ORDER BY {order} LIMIT :limit OFFSET :offset"
    rows = ctx.db.all(sql, limit=window.size, offset=window.offset, **parameters)
    # A page that is not full is the last, which spares a second scan to count.
    if len(rows) < window.size and (rows or window.number == 1):
        return Page(rows, window.offset + len(rows), *window)
    total = ctx.db.value(f"SELECT count(*) FROM {source}", **parameters)
    window = window.within(total)
    return Page(rows or ctx.db.all(sql, limit=window.size, offset=window.offset, **parameters), total, *window)


def _tests(searched: str, pieces: Sequence[str]) -> tuple[list[str], dict[str, object]]:
    """Return for each piece the SQL that tests whether a lower-case expression holds it, and the parameters."""
    escaped = (piece.replace("!", "!!").replace("%", "!%").replace("_", "!_") for piece in pieces)
    patterns: dict[str, object] = {f"word{n}": f"%{piece}%" for n, piece in enumerate(escaped)}
    return [f"{searched} LIKE lower(:{name}) ESCAPE '!'" for name in patterns], patterns


def _worded_with(ctx: Context, scope: Scope, words: str) -> list[str]:
    """Return the ids of the lessons that hold the words as they are shown, which no column has them.

    To word every lesson would take too long, so only those are tried whose columns hold most of the longest words.
    """
    wanted = phrases.wanted(words)
    tests, patterns = _tests("words", sorted(phrases.wanted(" ".join(wanted)), key=len)[-_WORDS_COUNTED:])
    if not tests:
        return []
    held = " + ".join(f"CASE WHEN {test} THEN 1 ELSE 0 END" for test in tests)
    ids = ctx.db.column(
        f"WITH stored AS MATERIALIZED (SELECT id, last_seen, lower({_LESSON_WORDS} || detail) AS words FROM lessons"
        f" WHERE {lessons.IN_SCOPE}) SELECT id FROM stored ORDER BY {held} DESC, last_seen DESC, id LIMIT :limit",
        limit=_LESSONS_WORDED,
        **patterns,
        **in_scope(ctx.narrow(scope)),
    )
    shown = {one.id: f"{kinds.instruction(one)} {kinds.of(one).label}" for one in lessons.many(ctx, ids)}
    return [lesson_id for lesson_id, text in shown.items() if phrases.holds(text, wanted)]
