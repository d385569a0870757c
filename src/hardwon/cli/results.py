"""Printing the results that several commands share: lessons, rule files and reports on transcripts."""

from collections.abc import Callable, Sequence

from hardwon.cli import output
from hardwon.model.records import Json
from hardwon.model.text import counted

_FILES_NAMED = 10


def print_records(found: Sequence[Json], empty: str) -> None:
    rows = ((r["confidence"], level_of(r), r["pattern"], reach_of(r), r["explain"]) for r in found)
    output.table(("COUNT", "LEVEL", "PATTERN", "APPLIES IN", "WHY"), rows, empty=empty)


def level_of(record: Json) -> str:
    if record["state"] != "active":
        return str(record["state"])
    return f"{record['level']} (burst)" if record["burst"] else str(record["level"])


def reach_of(record: Json) -> str:
    return "all projects" if not record["project"] or record["level"] == "universal" else ", ".join(record["projects"])


def fix_figures(fixes: Json) -> str:
    """Return one line on how fixes were used, or "" before any fix has been mined."""
    uses = ", ".join(f"{use} {fixes[use]:,}" for use in ("shown", "followed", "helped", "refuted", "recurred"))
    return f"{fixes['active']:,} of {fixes['fixes']:,} in use; {uses}" if fixes["fixes"] else ""


def show_content(result: Json, key: str, as_json: bool) -> None:
    if as_json:
        output.print_json(result)
    elif result[key]:
        output.document(result[key])
    else:
        output.note(result["hint"])


def show_written(result: Json, as_json: bool) -> None:
    if as_json:
        output.print_json(result)
        return
    path, rules = result["path"], counted(result["rule_count"], "rule")
    if result["rule_count"]:
        output.say(f"Wrote {rules} to {path}." if result["changed"] else f"{path} is up to date, with {rules}.")
    else:
        output.say(f"No rules are left: took the block out of {path}." if result["changed"] else "No rules to write.")
    for warning in result.get("warnings", ()):
        output.note(warning)


def show_transcript_report(report: Json, files: Sequence[str], as_json: bool, in_words: Callable[[Json], None]) -> None:
    if as_json:
        output.print_json(report)
    elif not files:
        output.note("No transcripts were found.")
    else:
        in_words(report)
        for reason in report["skipped_files"][:_FILES_NAMED]:
            output.note(f"Skipped: {reason}")
        if len(report["skipped_files"]) > _FILES_NAMED:
            output.note("--json names all the files that were skipped.")


def working_command(one: Json) -> str:
    """Word one of a project's `commands`."""
    folders = "" if one["folders"] == ["."] else f" in {', '.join(one['folders'])}"
    took = f"{one['seconds']:g} s, " if "seconds" in one else ""
    return f"{one['purpose'].capitalize()}: `{one['command']}`{folders} ({took}last passed {one['last_passed']})"
