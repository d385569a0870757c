"""The tools that turn lessons into rule files, and rule files into lessons."""

from typing import Annotated

from hardwon.exchange.rules import exporting, locations, skill
from hardwon.lessons import records, review
from hardwon.lessons.relevant import proven
from hardwon.model import limits
from hardwon.model.lessons import RULE
from hardwon.model.records import Json
from hardwon.operations.arguments import Arg
from hardwon.operations.declare import Name, operation, tool
from hardwon.store.context import Context

_TARGETS = "claude, codex, gemini, antigravity, cursor, mdc, windsurf or copilot"

Target = Annotated[str, Arg(_TARGETS, synonyms=("fmt", "format", "platform"), most=limits.NAME)]


@tool("instinct", read_only=True)
def export_rules(ctx: Context, project: Name = "") -> Json:
    """List the lessons that were confirmed often enough to be rules, as JSON.

    Best first, without those that a contradicting lesson overrules or that feedback has discredited.
    """
    found = [lesson for lesson in proven(ctx, project, RULE) if lesson.audience != "machine"]
    return {"rules": records.as_records(ctx, found), "count": len(found)}


@tool("instinct", read_only=True)
def export_claude_md(ctx: Context, project: Name = "") -> Json:
    """Return the learned rules as Markdown for CLAUDE.md. It writes no file."""
    markdown, stated = exporting.as_new_file(ctx, locations.target_named("claude"), exporting.rules(ctx, project))
    hint = "inject_claude_md writes this into the file and keeps it current." if stated else _no_rules(ctx)
    return {"markdown": markdown, "rule_count": len(stated), "hint": hint}


@tool("instinct", read_only=True)
def export_platform(ctx: Context, target: Target = "claude", project: Name = "") -> Json:
    """Return the learned rules in the format of a coding client's rule file. It writes no file.

    `filename` is where the content belongs, from the project's root. `inject_claude_md` writes any of these files.
    """
    file = locations.target_named(target or "claude")
    content, stated = exporting.as_new_file(ctx, file, exporting.rules(ctx, project))
    result = {"content": content, "target": target, "filename": file.path, "rule_count": len(stated)}
    hint = file.legacy_notice if stated else _no_rules(ctx)
    return result | {"hint": hint} if hint else result


@tool("instinct", read_only=True)
def export_skill(
    ctx: Context, name: Name = skill.DEFAULT_NAME, description: str = "", category: Name = "", project: Name = ""
) -> Json:
    """Return the learned rules as an Agent Skill's SKILL.md. It writes no file."""
    name = skill.valid_name(name)
    found = list(records.in_category(exporting.rules(ctx, project), category))[: skill.MOST_RULES]
    hint = f"Save it as .agents/skills/{name}/SKILL.md, or under .claude/skills for Claude Code."
    return {
        "skill_md": skill.render(name, description, found),
        "rule_count": len(found),
        "hint": hint if found else _no_rules(ctx),
    }


@tool("instinct", destructive=True)
def inject_claude_md(ctx: Context, path: Annotated[str, Arg(synonyms=("target",))]) -> Json:
    """When the user asks, write all learned rules into a marked block of CLAUDE.md, AGENTS.md or another rule file.

    The rest of the file is untouched, and repeating it changes nothing. The file must be inside the project, or be
    a client's user-level rule file. If creating `CLAUDE.md` would hide an `AGENTS.md`, the rules go there instead.
    """
    return _written(ctx, locations.to_write(ctx, path))


@operation
def write_platform(ctx: Context, target: Target, personal: bool = False) -> Json:
    """Write the rules into a client's rule file: the project's, or the user's own."""
    return _written(ctx, locations.of_target(ctx, target, personal=personal))


@tool("instinct")
def import_claude_md(ctx: Context, path: Annotated[str, Arg(synonyms=("source",))]) -> Json:
    """When the user asks, save the rules of an existing CLAUDE.md, AGENTS.md or other rule file as lessons.

    Keys in backticks become habits, and instructions in words become patterns. Importing again raises no count.
    """
    # Its Markdown parser would slow every start of the server.
    from hardwon.exchange.rules.importing import import_rule_file

    held = review.held_count(ctx)
    report = import_rule_file(ctx, locations.to_read(ctx, path))
    report.note_held(review.held_count(ctx) - held)
    found = report.total("imported") + report.total("updated")
    hint = "The imported rules now show in searches and briefings." if found else "No rules were found in this file."
    return report.as_json() | {"hint": hint}


def _written(ctx: Context, location: locations.Location) -> Json:
    written = exporting.write(ctx, location)
    result = {"path": location.path, "rule_count": len(written.rules), "changed": written.changed}
    return result | ({"warnings": written.warnings} if written.warnings else {})


def _no_rules(ctx: Context) -> str:
    return f"No rules here yet. A lesson becomes one when it has been observed {ctx.settings.rule_at} times."
