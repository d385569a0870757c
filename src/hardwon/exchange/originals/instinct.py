"""Importing from instinct. Its tables' names are not documented, so they are known by their columns."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from hardwon import kinds
from hardwon.exchange.originals.foreign import Foreign, json_object, number, project_of, take_all, text, time
from hardwon.exchange.report import Fate, Report
from hardwon.lessons import habits
from hardwon.lessons.habits import Habit, import_habit
from hardwon.model import limits
from hardwon.model.errors import InvalidInput, Refused
from hardwon.model.ids import derived_id
from hardwon.model.lessons import UNIVERSAL, Entry, Lesson
from hardwon.model.records import GLOBAL, Json
from hardwon.store import gate, ledger, lessons, project_keys, projects, tombstones
from hardwon.store.context import Context

PRODUCT = "instinct"
ELSEWHERE = "instinct-elsewhere"
"""Stands for the second project of a universal pattern, where the data does not name it."""

_PATTERN_COLUMNS = {"pattern", "confidence", "category"}
_CHANGE_NAMES = ("delta", "change")


def recognises(source: Foreign) -> bool:
    return any(set(columns) >= _PATTERN_COLUMNS for columns in source.tables.values())


def sole_list(document: Any) -> list[Any] | None:
    """What `list --json` prints, instinct's or ours: a bare list, or an object with one list in it."""
    values = document.values() if isinstance(document, dict) else [document]
    lists = [value for value in values if isinstance(value, list)]
    return lists[0] if len(lists) == 1 else None


def listed_records(document: Any) -> list[Json] | None:
    """Return the patterns that a JSON document lists, or None if it lists none."""
    items = sole_list(document)
    if items is None or (items and not any(isinstance(item, dict) and "pattern" in item for item in items)):
        return None
    return [item if isinstance(item, dict) else {} for item in items]


def import_records(ctx: Context, rows: Iterable[Json], path: str, log: Iterable[Json] = ()) -> Report:
    report = Report(PRODUCT, path)
    sightings = defaultdict(list)
    for row in log:
        sightings[text(row["pattern"])].append(row)
    take_all(ctx, report, "habits", rows, partial(_pattern, ctx, sightings))
    return report


def import_database(ctx: Context, source: Foreign, path: str) -> Report:
    tables = dict(source.tables)
    # A log may have these columns too, but only the patterns have most of a record's.
    patterns = max(
        (name for name, columns in tables.items() if set(columns) >= _PATTERN_COLUMNS),
        key=lambda name: len({"promoted", "first_seen", "last_seen", "explain"} & set(tables[name])),
    )
    del tables[patterns]
    spellings = [name for name in tables if "alias" in name.lower() and _alias_columns(tables[name])]
    logs = [name for name, columns in tables.items() if name not in spellings and _is_log(name, columns)]
    log = (row | {"time": row[_time_column(tables[name])]} for name in logs for row in source.rows(name))
    report = import_records(ctx, source.rows(patterns), path, log)
    for name in spellings:
        old, target = _alias_columns(tables[name])
        pairs = ({"pattern": text(row[old]), "target": text(row[target])} for row in source.rows(name))
        take_all(ctx, report, "aliases", _targets_first(list(pairs)), partial(_alias, ctx))
    report.notes += [
        f"Left out: the table {name}, which is not understood." for name in tables if name not in spellings + logs
    ]
    return report


def assign_fingerprint(ctx: Context, fingerprint: str, name: str) -> None:
    """Make `fingerprint` a name of the project, which also gets the habits that were imported under it before."""
    key = f"name:{gate.clean(fingerprint.strip(), limits.NAME)}"
    with ctx.db.write():
        project = projects.for_write(ctx, name)
        if not project:
            raise InvalidInput(f"--map: {name!r} is not a known project. Give a project's name or folder.")
        earlier = projects.find_named(ctx, fingerprint)
        if earlier and earlier != project:
            if projects.keys_of(ctx, earlier) != [key]:
                raise InvalidInput(f"--map: {fingerprint!r} already stands for another project.")
            project_keys.dissolve(ctx, earlier, into=project)
        project_keys.add(ctx, project, key)


def _pattern(ctx: Context, sightings: Mapping[str, list[Json]], row: Json) -> Fate:
    key, confidence = text(row.get("pattern")), round(number(row.get("confidence"), 1))
    category, source, explain = (text(row.get(name)) for name in ("category", "source", "explain"))
    habit = Habit(key, project_of(ctx, row), category, source, explain, json_object(row.get("metadata")))
    if known := lessons.named(ctx, key.strip()):
        # What was said of it here since is newer.
        habit = Habit(key, habit.project, explain="" if known.text else explain)
    first_seen, last_seen = time(row.get("first_seen")), time(row.get("last_seen"))
    log = sightings.get(key, [])
    # The record has entries of its own at its two times, and the history should show each sighting once.
    if any(time(sighting["time"]) == first_seen for sighting in log):
        first_seen = 0
    lesson, fate = import_habit(ctx, habit, confidence, first_seen=first_seen, last_seen=last_seen)
    if not lesson or fate == "forgotten":
        return fate
    history = _history(ctx, lesson, log, 0 if known else confidence)
    others = [entry for entry in history if (entry.time, entry.project) != (last_seen, habit.project)]
    lesson = ledger.append(ctx, lesson, *others)
    if number(row.get("promoted"), 0) >= UNIVERSAL and len(set(lesson.projects) - {GLOBAL}) == 1:
        elsewhere = projects.for_write(ctx, ELSEWHERE)
        entry_id = derived_id("instinct", lesson.id, "universal")
        ledger.append(ctx, lesson, Entry("imported", elsewhere, id=entry_id, time=lesson.last_seen, origin="imported"))
    return fate


def _history(ctx: Context, lesson: Lesson, log: list[Json], ceiling: int) -> list[Entry]:
    """Each sighting as a floor under the count, so that it shows in the history and its project, and adds nothing."""
    entries, count = [], 0
    for row in sorted(log, key=lambda row: time(row["time"])):
        delta = round(number(next((row[name] for name in row if name.endswith(_CHANGE_NAMES)), None), 1))
        count += delta
        if delta > 0 and time(row["time"]):
            # The latest source is the habit's, and for that the record has the last word.
            source = text(row.get("source")) if time(row["time"]) < lesson.last_seen else ""
            entry = Entry(
                "imported",
                # Where the log names no project, it must not make the habit global.
                project_of(ctx, row) if text(row.get("project")) else lesson.projects[0],
                max(min(count, ceiling), 0),
                content={"source": source} if source else None,
                id=derived_id("instinct", lesson.id, row["time"], row.get("project")),
                time=time(row["time"]),
                origin="imported",
            )
            entries.append(entry)
    return entries


def _alias(ctx: Context, row: Json) -> Fate:
    if tombstones.forgotten_at(ctx, *(kinds.HABIT.identity(key).id for key in row.values())):
        return "forgotten"
    old, target = lessons.named(ctx, row["pattern"]), lessons.named(ctx, row["target"])
    if old and old == target:
        return "updated"
    try:
        habits.alias(ctx, row["pattern"], row["target"])
    except Refused as error:
        raise InvalidInput(str(error)) from error
    return "imported"


def _targets_first(pairs: list[Json]) -> list[Json]:
    """An alias may point at another, which then has to be there."""
    target_of = {pair["pattern"]: pair["target"] for pair in pairs}

    def hops(pair: Json) -> int:
        passed, key = set(), pair["target"]
        while key in target_of and key not in passed:
            passed.add(key)
            key = target_of[key]
        return len(passed)

    return sorted(pairs, key=hops)


def _is_log(name: str, columns: list[str]) -> bool:
    """Being suggested is no evidence, so the log of suggestions is not one."""
    return "pattern" in columns and bool(_time_column(columns)) and "suggest" not in f"{name} {columns}".lower()


def _time_column(columns: list[str]) -> str:
    return next((name for name in columns if name == "ts" or name.endswith(("_at", "time", "timestamp", "date"))), "")


def _alias_columns(columns: list[str]) -> tuple[str, ...]:
    """The old key's and the target's: by name, or else in that order."""
    keys = [name for name in columns if name not in ("id", _time_column(columns))]
    targets = [name for name in keys if any(word in name for word in ("target", "canonical", "new"))]
    olds = [name for name in keys if name not in targets]
    return tuple([*olds[:1], *targets, *olds[1:]][:2]) if olds and len(keys) >= 2 else ()
