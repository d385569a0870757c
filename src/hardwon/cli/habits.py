"""How the commands print habits and other lessons."""

from collections.abc import Sequence

from hardwon.cli import output
from hardwon.model.records import Json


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
    """One line, or none before any fix has been mined."""
    uses = ", ".join(f"{use} {fixes[use]:,}" for use in ("shown", "followed", "helped", "refuted", "recurred"))
    return f"{fixes['active']:,} of {fixes['fixes']:,} in use; {uses}" if fixes["fixes"] else ""
