"""Printing an instruction with its source, its check and how often it was kept."""

from hardwon.cli import output
from hardwon.model.records import Json
from hardwon.model.text import counted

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


def _record(rule: Json) -> str:
    if not rule["applied"]:
        return "It has not come up yet." if rule["effect"] else ""
    if rule["reminded"] == rule["applied"]:
        return f"It reminded the agent {counted(rule['reminded'], 'time')}."
    outcomes = ", ".join(f"{outcome} {rule[outcome]:,}" for outcome in ("kept", "stopped", "broken"))
    return f"It came up {counted(rule['applied'], 'time')}: {outcomes}."
