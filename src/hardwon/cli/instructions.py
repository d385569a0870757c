"""Printing an instruction with its source, its check and how often it was kept."""

from hardwon.cli import output
from hardwon.lessons.checks.workspace import MAINLINES
from hardwon.model.checks import Check
from hardwon.model.records import Json
from hardwon.model.text import counted
from hardwon.parsing import globs
from hardwon.store import checkouts
from hardwon.store.context import Context

_HELD = "It does not apply until you approve it: `hardwon review --approve {id}`"
_STATES = {
    "held": _HELD,
    "withheld": _HELD,
    "paused": "Paused, until `hardwon rules resume {id}`.",
    "retired": "Retired. `hardwon review --approve {id}` brings it back.",
}


def report(rule: Json, as_json: bool = False) -> None:
    """Print a rule as a few short paragraphs beside its id."""
    if as_json:
        output.print_json(rule)
        return
    source, quote = rule["source"], rule["quote"]
    where = "everywhere" if rule["everywhere"] else f"in {', '.join(rule['projects'])}"
    origin = f"From {source['who']}, {output.local_date(source['time'])}; applies {where}"
    paragraphs = [
        rule["text"],
        _STATES.get(rule["state"], "").format(id=rule["id"]),
        f'Said as: "{quote}"' if quote and quote != rule["text"] else "",
        origin + ("; shared with the team." if rule["shared"] else "."),
        rule["effect"] or "No check: it is told to the agent, and not enforced." * (rule["state"] == "active"),
        _record(rule),
        rule.get("past", ""),
    ]
    output.beside(rule["id"], paragraphs)


def warn_of_missing_branch(ctx: Context, rule: Json) -> None:
    """A check for `main` does nothing in a repository that calls it `master`."""
    wanted = Check.of(rule["check"]).on_branch
    if not wanted or not ctx.place or not ctx.place.git_dir:
        return
    known = checkouts.branch_names(ctx.place)
    if known and not any(globs.fits_name(branch, name) for branch in known for name in wanted):
        meant = next((name for name in MAINLINES if name in known), "BRANCH")
        output.note(
            f"This repository has no branch {' or '.join(f'`{name}`' for name in wanted)}, so the check stops nothing"
            f" here yet. To name another: `hardwon edit {rule['id']} --on-branch {meant}`"
        )


def _record(rule: Json) -> str:
    if not rule["applied"]:
        return "It has not come up yet." if rule["effect"] else ""
    if rule["reminded"] == rule["applied"]:
        return f"It reminded the agent {counted(rule['reminded'], 'time')}."
    outcomes = ", ".join(f"{outcome} {rule[outcome]:,}" for outcome in ("kept", "stopped", "broken"))
    return f"It came up {counted(rule['applied'], 'time')}: {outcomes}."
