"""The instinct tools that record habits and look them up."""

from collections import Counter
from typing import Annotated, Any, NamedTuple

from hardwon import kinds
from hardwon.delivery import suggestions
from hardwon.exchange.report import HELD
from hardwon.lessons import clashes, habits, records, relevant, search
from hardwon.lessons.habits import Habit
from hardwon.model import clock, limits
from hardwon.model.errors import InvalidInput, Refused
from hardwon.model.lessons import RULE, Lesson
from hardwon.model.records import Json
from hardwon.model.text import counted
from hardwon.operations.arguments import Arg, coerce
from hardwon.operations.declare import Count, Name, prompt, tool
from hardwon.store import aliases, lessons, projects
from hardwon.store.context import Context

Pattern = Annotated[str, Arg("The habit's key, such as seq:lint->test", synonyms=("key", "id"))]
Category = Annotated[str, Arg(synonyms=("cat",), most=limits.NAME)]

_MOST_IMPORTED = 20_000
_PROBLEMS_SHOWN = 20


@tool("instinct", "core")
def observe(
    ctx: Context,
    pattern: Annotated[
        str, Arg("In whole words: pref:quotes=double, seq:lint->test, fix:old-lock, combo:a+b", synonyms=("key", "id"))
    ],
    category: Category = "",
    source: Name = "",
    project: Name = "",
    explain: Annotated[str, Arg("Why, in one line")] = "",
    metadata: Json | None = None,
) -> Json:
    """Count a habit that you noticed, not one the user stated. Repeats make it a rule.

    Adds one to the count and returns the record, with `created`. The category is inferred from the prefix. `project`
    defaults to the current one, and `*` is global. An empty `explain` keeps the old one. The id of any lesson may
    stand for `pattern`, which confirms that lesson.
    """
    with ctx.db.write():
        habit = Habit(pattern, projects.for_write(ctx, project), category, source, explain, metadata)
        lesson, created = habits.observe(ctx, habit)
        clashes.report(ctx, [lesson])
    result = records.as_record(ctx, lesson) | {"created": created}
    for clash in clashes.find(ctx, [lesson]):
        if lesson in (clash.leader, clash.loser):
            return result | {"hint": clashes.describe(clash, projects.labels(ctx))}
    return result


@tool("instinct", "core", read_only=True)
def suggest(
    ctx: Context,
    project: Name = "",
    category: Category = "",
    keyword: Annotated[str, Arg("Words of your task", synonyms=("task", "query"))] = "",
    limit: Count = 20,
) -> Json:
    """List this project's proven habits, if you need its conventions.

    Returns `suggestions`: mature lessons and rules of the project, with global and universal ones, best proven first.
    Given `keyword`, only those that fit it, closest first. The loser of a contradiction is left out, and so is a
    lesson whose score has fallen below 35. What is returned is noted for `effectiveness`.
    """
    found = suggestions.choose(
        ctx, records.in_category(relevant.proven(ctx, project), category), project, keyword, limit
    )
    if not found:
        hint = f"No proven habit fits yet. A habit is proven once it has been observed {ctx.settings.mature_at} times."
    else:
        hint = "Follow the habits that fit your task. If one helps or misleads, call feedback with its id."
    return {"suggestions": records.as_records(ctx, found), "count": len(found), "hint": hint}


@tool("instinct", read_only=True)
def list_instincts(
    ctx: Context,
    min_confidence: Annotated[int, Arg("Fewest times observed")] = 1,
    category: Category = "",
    project: Name = "",
    limit: Count = 100,
) -> Json:
    """List habits and other lessons, proven or not, the most often observed first.

    Covers all projects unless one is named. Returns `instincts`, their `count`, and the `total` before `limit`.
    """
    found = lessons.select(ctx, projects.anywhere(ctx, project))
    found = [lesson for lesson in records.in_category(found, category) if lesson.confidence >= min_confidence]
    return {"instincts": records.as_records(ctx, found[:limit]), "count": len(found[:limit]), "total": len(found)}


@tool("instinct", read_only=True)
def get_instinct(ctx: Context, pattern: Pattern) -> Json:
    """Show one habit by its exact key.

    Returns the record with its `aliases`, archived or not; for an unknown key, `error` and `pattern`.
    """
    lesson = records.find(ctx, pattern)
    if not lesson:
        return {"error": "Pattern not found", "pattern": pattern}
    if lesson.state == "held" and ctx.origin != "user":
        return {"error": "Held until the user approves it with `hardwon review`", "pattern": pattern}
    return records.as_record(ctx, lesson) | {"aliases": aliases.old_keys(ctx, lesson.id)}


@tool("instinct", read_only=True)
def search_instincts(ctx: Context, query: Annotated[str, Arg(synonyms=("q", "keyword"))], limit: Count = 20) -> Json:
    """Search habits, to find an existing key before you call observe. All words must match; OR, NOT, "phrase" and
    prefix* work.

    Looks in the key, the explanation and the metadata, and ranks matches in that order, then by confidence. A query
    that finds nothing as words is tried as a substring.
    """
    found = search.search(ctx, query)[:limit]
    hint = "Closest match first." if found else "Nothing matches. Try fewer words, or join them with OR."
    return {"results": records.as_records(ctx, found), "count": len(found), "hint": hint}


@tool("instinct")
def alias_pattern(
    ctx: Context,
    pattern: Annotated[str, Arg(synonyms=("old",))],
    target: Annotated[str, Arg(synonyms=("new",))],
) -> Json:
    """Merge the habit `pattern` into the habit `target`, when the two keys mean the same.

    The counts are added, the history is kept, and later observations of the old key go to the target. Cycles, unknown
    targets and keys that contradict each other are refused.
    """
    with ctx.db.write():
        merged = habits.alias(ctx, pattern, target)
        clashes.report(ctx)
    return {"pattern": pattern.strip(), "target": merged.key, "confidence": merged.confidence}


class ImportedPattern(NamedTuple):
    pattern: Annotated[str, Arg(synonyms=("key",))]
    category: Category = ""
    source: Name = ""
    project: Name = ""
    metadata: Json | None = None
    explain: str = ""
    confidence: int = 1
    projects: list[Name] | None = None
    first_seen: Name = ""
    last_seen: Name = ""


@tool("instinct")
def import_patterns(
    ctx: Context,
    patterns: Annotated[
        list[Any], Arg("Each has the arguments of observe, and confidence: times observed", most=_MOST_IMPORTED)
    ],
) -> Json:
    """Add many habits at once, from a backup or another tool.

    An item's count is raised to its `confidence` and never added to, so importing twice changes nothing. An empty
    `project` is global here. Records from `list_instincts` or `export_rules` can be passed as they are. A bad item
    is counted in `errors`, explained in `problems`, and stops no other; what was forgotten is `skipped`.
    """
    from hardwon.lessons import review  # `suggest` and `observe` start a twentieth sooner without it

    tally: Counter[str] = Counter()
    problems = []
    held_before = review.held_count(ctx)
    for number, item in enumerate(patterns):
        try:
            with ctx.db.write():
                tally[_import(ctx, coerce(item, ImportedPattern, Arg(), "item"))] += 1
        except (InvalidInput, Refused) as error:
            problems.append(f"patterns[{number}]: {error}")
    clashes.report(ctx)
    held = review.held_count(ctx) - held_before
    return {
        "imported": tally["imported"],
        "updated": tally["updated"],
        "errors": len(problems),
        "skipped": tally["forgotten"],
        "problems": problems[:_PROBLEMS_SHOWN],
        "hint": f"Habits observed {ctx.settings.mature_at} or more times (their confidence) are suggested from now on.",
    } | ({"waiting": HELD.format(held)} if held > 0 else {})


@prompt("instinct")
def instinct_rules(ctx: Context, project: Name = "") -> str:
    """Have the agent follow the rules that were learned in this project."""
    found = suggestions.choose(ctx, relevant.proven(ctx, project, RULE), project, "", ctx.settings.max_rules)
    if not found:
        return f"This project has no rules yet. A habit becomes one once observed {ctx.settings.rule_at} times."
    return _instructions(f"Follow {counted(len(found), 'rule')} learned in this project:", found)


@prompt("instinct")
def instinct_suggestions(
    ctx: Context, task: Annotated[str, Arg("What you are about to do")] = "", project: Name = ""
) -> str:
    """Have the agent follow the proven habits that fit a task."""
    found = suggestions.choose(ctx, relevant.proven(ctx, project), project, task, ctx.settings.max_rules)
    if not found:
        return "No proven habit fits this task yet. Call observe when you notice a habit."
    return _instructions("These habits have proven themselves here. Follow those that fit:", found)


def _instructions(opening: str, found: list[Lesson]) -> str:
    return "\n".join([opening, "", *(f"- {kinds.instruction(lesson)} [{lesson.id}]" for lesson in found)])


def _import(ctx: Context, item: ImportedPattern) -> str:
    """Returns what became of the item, as `import_habit` names it."""
    times = {name: _moment(name, getattr(item, name)) for name in ("first_seen", "last_seen")}
    outcomes = []
    for name in dict.fromkeys([item.project or projects.EVERY, *(item.projects or ())]):
        habit = Habit(
            item.pattern, projects.for_write(ctx, name), item.category, item.source, item.explain, item.metadata
        )
        outcomes.append(habits.import_habit(ctx, habit, item.confidence, **times)[1])
    return outcomes[0]


def _moment(name: str, text: str) -> int:
    try:
        return clock.parse(text) if text.strip() else 0
    except (ValueError, OverflowError):
        raise InvalidInput(f"{name} must be an ISO 8601 time such as 2026-03-01T08:00:00Z; got {text!r}.") from None
