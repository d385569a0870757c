"""How often the agent is asked to call `remember`: for lasting instructions, and for all other prompts.

python -m benchmarks.instructions

Every prompt of the recorded conversations is sent as the first of a new conversation, one project to a store.
"""

import json
import os
from collections import defaultdict
from contextlib import closing
from statistics import mean

from benchmarks import report
from benchmarks.common import data, read_lines, scratch_home
from hardwon.clients import prompts
from hardwon.events import flow
from hardwon.model import clock
from hardwon.model.events import Event
from hardwon.model.records import Place
from hardwon.store.context import Context
from hardwon.store.opening import connect, load_settings

LABELS = ("lasting", "unsure", "other")


def asked(conversations):
    """Yield each turn's conversation and number, and whether its prompt got the line."""
    with scratch_home() as env:
        settings, place = load_settings(env), Place("project", os.path.join(env["HOME"], "project"))
        with closing(connect(settings)) as db:
            for conversation in conversations:
                for number, turn in enumerate(conversation["turns"]):
                    event = Event("prompt", "claude-code", f"{conversation['id']}-{number}", clock.now(), place=place)
                    event = event._replace(action=prompts.typed(turn["prompt"]), live=True, listeners=("agent",))
                    yield (
                        (conversation["id"], number),
                        "`remember`" in flow.handle(Context(db, settings), event).to_agent,
                    )


def main():
    labelled = map(json.loads, data("labels/instructions.jsonl").read_text(encoding="utf-8").splitlines())
    labels = {(one["conversation"], one["turn"]): one["label"] for one in labelled}
    flags = defaultdict(lambda: defaultdict(list))
    for path in sorted(data("conversations").glob("*.jsonl.gz")):
        for turn, was_asked in asked(read_lines(f"conversations/{path.name}")):
            for project in (path.name.partition(".")[0], "all"):
                flags[project][labels.get(turn, "other")].append(was_asked)
    flags["all"] = flags.pop("all")
    rows = [
        [project, *(f"{mean(found[label]):.3f} of {len(found[label])}" if found[label] else "" for label in LABELS)]
        for project, found in flags.items()
    ]
    report.table(["Project", *LABELS], rows)


if __name__ == "__main__":
    main()
