"""Importing a Self-Learning MCP database. Every id keeps working: that of a duplicate becomes an alias."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import get_args

from hardwon.exchange.originals.foreign import Foreign, json_object, number, project_of, take_all, text, time
from hardwon.exchange.report import Fate, Report
from hardwon.lessons import safety, statements
from hardwon.model import clock, limits
from hardwon.model.errors import InvalidInput
from hardwon.model.ids import derived_id
from hardwon.model.lessons import Entry
from hardwon.model.records import GLOBAL, Entity, Insight, InsightType, Json, Severity, Step, Trace, TraceOutcome
from hardwon.store import (
    aliases,
    gate,
    graph,
    insights,
    lessons,
    records,
    tombstones,
    traces,
    watches,
    wiki,
)
from hardwon.store.context import Context

PRODUCT = "Self-Learning MCP"

_OUTCOMES: dict[str, TraceOutcome] = {"completed": "success", "failed": "failure"}
_MOST_HITS = 1_000_000


def recognises(source: Foreign) -> bool:
    return "hit_count" in source.tables.get("patterns", ()) and "traces" in source.tables


def import_database(ctx: Context, source: Foreign, path: str) -> Report:
    report = Report(PRODUCT, path)
    own_pages = wiki.latest(ctx, None)
    # Each kind follows those that it refers to. Watches come last, so that old records set none off.
    plan: list[tuple[str, Iterator[Json], Callable[[Context, str, Json], Fate]]] = [
        ("tasks", source.rows("traces", "started_at, rowid"), _trace),
        ("steps", source.rows("trace_steps", "created_at, rowid"), _step),
        ("corrections", source.rows("corrections", "created_at, rowid"), _correction),
        ("patterns", source.rows("patterns", "created_at, rowid"), _pattern),
        ("entities", source.rows("entities", "created_at, rowid"), _entity),
        ("observations", source.rows("observations", "observed_at, rowid"), _observation),
        ("relationships", source.rows("relationships", "created_at, rowid"), _relationship),
        ("wiki pages", source.rows("wiki_pages", "version, created_at, rowid"), _page),
        ("insights", _with_dismissals(source), _insight),
        ("watches", (row for row in source.rows("watches") if row.get("active", 1)), _watch),
    ]
    for kind, rows, take in plan:
        take_all(ctx, report, kind, rows, partial(_unless_forgotten, ctx, take))
    for page in own_pages:
        # The original's pages were added as later versions; one written here since then stays in front.
        if wiki.versions(ctx, page)[0].created < page.created:
            wiki.save(ctx, page.section, page.project, page.content, created=page.created)
    if inactive := sum(not row.get("active", 1) for row in source.rows("watches")):
        report.notes.append(f"Left out: the watches that are not active ({inactive:,}).")
    if next(source.rows("synthesis_runs"), None):
        report.notes.append("Left out: synthesis_runs, which holds only counts.")
    return report


def _unless_forgotten(ctx: Context, take: Callable[[Context, str, Json], Fate], row: Json) -> Fate:
    row_id = gate.clean(_required(row, "id"), limits.NAME)
    owners = (text(row.get(column)) for column in ("entity_id", "source_id", "target_id"))
    return "forgotten" if tombstones.forgotten_at(ctx, row_id, *owners) else take(ctx, row_id, row)


def _trace(ctx: Context, row_id: str, row: Json) -> Fate:
    known = traces.get(ctx, row_id)
    started = time(row.get("started_at")) or clock.now()
    trace = known or Trace(
        row_id, "task", project_of(ctx, row), text(row.get("description")), started, text(row.get("conversation_id"))
    )
    if not trace.outcome and (outcome := _OUTCOMES.get(text(row.get("status")))):
        # The original keeps the summary in the column named `outcome`.
        ended = time(row.get("ended_at")) or started
        trace = trace._replace(outcome=outcome, summary=text(row.get("outcome")), ended=ended)
    if trace != known:
        traces.save(ctx, trace)
    return _fate(not known)


def _step(ctx: Context, row_id: str, row: Json) -> Fate:
    if tombstones.forgotten_at(ctx, text(row.get("trace_id"))):
        return "forgotten"
    if traces.get_step(ctx, row_id):
        return "updated"
    if not (trace := traces.get(ctx, text(row.get("trace_id")))):
        raise InvalidInput("its task is missing")
    step = Step(
        trace.id,
        text(row.get("action")),
        tool=text(row.get("tool")),
        output=text(row.get("result")),
        outcome="passed" if number(row.get("success"), 1) else "failed",
        id=row_id,
        time=time(row.get("created_at")),
    )
    traces.add_step(ctx, trace, step)
    return "imported"


def _correction(ctx: Context, row_id: str, row: Json) -> Fate:
    words = (_required(row, "wrong"), _required(row, "fix"), text(row.get("cause")))
    return _said_in_trace(
        ctx, row_id, row, text(row.get("trace_id")), lambda where: statements.correction(where, *words)
    )


def _said_in_trace(
    ctx: Context, row_id: str, row: Json, trace_id: str, statement: Callable[[str], statements.Statement]
) -> Fate:
    if lessons.stored(ctx, row_id):
        return "updated"
    if tombstones.forgotten_at(ctx, trace_id):
        return "forgotten"
    trace = traces.get(ctx, trace_id)
    seen = Entry("observed", trace=trace.id if trace else "", time=time(row.get("created_at")))
    return _lesson(ctx, row_id, statement(trace.project if trace else GLOBAL), seen)


def _pattern(ctx: Context, row_id: str, row: Json) -> Fate:
    known = lessons.stored(ctx, row_id)
    conditions = json_object(row.get("conditions")).get("when", row.get("conditions"))
    statement = statements.pattern(
        known.project if known else project_of(ctx, row), _required(row, "description"), text(conditions or "")
    )
    if known:
        statement = statement._replace(identity=known.identity)
    created = time(row.get("created_at")) or clock.now()
    count = 1 + round(min(max(number(row.get("hit_count"), 0), 0), _MOST_HITS))
    confirmed = time(row.get("validated_at")) or created
    if same := known or lessons.find(ctx, statement.identity):
        # Placed among earlier confirmations, the count would have the later ones added to it.
        confirmed = max(confirmed, same.last_seen + 1)
    rating = number(row.get("confidence"), 50)
    percent = round(min(max(rating * 100 if 0 < rating < 1 else rating, 0), 100))
    return _lesson(
        ctx,
        row_id,
        statement,
        Entry("imported", value=1, time=created),
        Entry("imported", value=count, time=confirmed),
        Entry("rated", value=percent, time=time(row.get("updated_at")) or created),
    )


def _lesson(ctx: Context, row_id: str, statement: statements.Statement, first: Entry, *more: Entry) -> Fate:
    identity, content = statement
    if tombstones.forgotten_at(ctx, identity.id):
        return "forgotten"
    new = not lessons.stored(ctx, row_id)
    entries = (
        entry._replace(project=identity.project, id=derived_id(row_id, entry.kind, entry.value), origin="imported")
        for entry in (first._replace(content=content), *more)
    )
    lesson = safety.record(ctx, identity, *entries, keep_id=row_id)
    if lesson and new:
        aliases.add(ctx, row_id, lesson.id)
    return _fate(new) if lesson else "forgotten"


def _entity(ctx: Context, row_id: str, row: Json) -> Fate:
    name, kind, metadata = _required(row, "name"), _required(row, "type"), json_object(row.get("metadata"))
    if kind == "E" and metadata.get("source") == "synthesis":
        anti_pattern = partial(statements.anti_pattern, text=name, cause=text(metadata.get("cause")))
        return _said_in_trace(ctx, row_id, row, text(metadata.get("trace_id")), anti_pattern)
    if graph.get(ctx, row_id):
        return "updated"
    project, description = project_of(ctx, metadata), text(metadata.get("description"))
    others = {key: value for key, value in metadata.items() if key not in ("project", "description")}
    created = time(row.get("created_at")) or clock.now()
    entity = Entity(
        row_id, kind, name, project, description, others, [], created, time(row.get("updated_at")) or created
    )
    aliases.add(ctx, row_id, graph.merge(ctx, entity).id)
    return "imported"


def _observation(ctx: Context, row_id: str, row: Json) -> Fate:
    if not (entity := graph.get(ctx, text(row.get("entity_id")))):
        raise InvalidInput("its entity is missing")
    return _fate(
        graph.observe(ctx, entity, text(row.get("content")), keep_id=row_id, time=time(row.get("observed_at")))
    )


def _relationship(ctx: Context, row_id: str, row: Json) -> Fate:
    if graph.get_edge(ctx, row_id):
        return "updated"
    source, target = (records.find(ctx, _required(row, column)) for column in ("source_id", "target_id"))
    if not source or not target:
        raise InvalidInput("one of its ends is missing")
    relation, created = gate.clean(_required(row, "rel_type"), limits.NAME), time(row.get("created_at"))
    aliases.add(ctx, row_id, graph.link(ctx, source.id, relation, target.id, keep_id=row_id, created=created).id)
    return "imported"


def _page(ctx: Context, row_id: str, row: Json) -> Fate:
    if wiki.get(ctx, row_id):
        return "updated"
    section, content = _required(row, "section"), text(row.get("content"))
    wiki.save(ctx, section, project_of(ctx, row), content, keep_id=row_id, created=time(row.get("created_at")))
    return "imported"


def _with_dismissals(source: Foreign) -> Iterator[Json]:
    dismissals = {row.get("insight_id"): row for row in source.rows("insight_dismissals", "dismissed_at")}
    return (dismissals.get(row.get("id"), {}) | row for row in source.rows("insights"))


def _insight(ctx: Context, row_id: str, row: Json) -> Fate:
    if row.get("type") not in get_args(InsightType) or row.get("severity") not in get_args(Severity):
        raise InvalidInput("its type or severity is not known")
    about = [name for name in text(row.get("entity_ids")).split("|") if name]
    if tombstones.forgotten_at(ctx, *about):
        return "forgotten"
    subjects = [record for name in about if (record := records.find(ctx, name))]
    created = time(row.get("created_at")) or clock.now()
    known = insights.get(ctx, row_id)
    insight = Insight(
        row_id,
        row["type"],
        row["severity"],
        records.projects_of(ctx, subjects[0])[0] if subjects else GLOBAL,
        text(row.get("content")),
        [record.id for record in subjects],
        "import",
        created,
        dismissed=0 if row.get("active", 1) else time(row.get("dismissed_at")) or created,
        reason=text(row.get("reason")),
    )
    insights.raise_one(ctx, insight)
    return _fate(not known)


def _watch(ctx: Context, row_id: str, row: Json) -> Fate:
    if watches.get(ctx, row_id):
        return "updated"
    entity = aliases.resolve(ctx, gate.clean(text(row.get("entity_id")), limits.NAME))
    watches.add(ctx, _required(row, "condition"), entity, GLOBAL, keep_id=row_id, created=time(row.get("created_at")))
    return "imported"


def _required(row: Json, column: str) -> str:
    if value := text(row.get(column)).strip():
        return value
    raise InvalidInput(f"its {column} is empty")


def _fate(new: bool) -> Fate:
    return "imported" if new else "updated"
