"""Taking in many records without holding up the agents that write meanwhile."""

from collections.abc import Callable, Iterable
from itertools import islice

from hardwon.exchange.report import Fate, Report
from hardwon.model.errors import InvalidInput
from hardwon.model.records import Json
from hardwon.store import gate
from hardwon.store.context import Context

_BATCH = 200


def take_all(ctx: Context, report: Report, kind: str, rows: Iterable[Json], take: Callable[[Json], Fate]) -> None:
    """A bad row is reported and stops no other. An import that is cut short is completed by repeating it."""
    remaining = iter(rows)
    while batch := list(islice(remaining, _BATCH)):
        with ctx.db.write():
            for row in batch:
                try:
                    with ctx.db.write():
                        report.count(kind, take(row))
                except InvalidInput as error:
                    name = gate.clean(str(row.get("pattern") or row.get("id") or "a row"), 80)
                    report.skip(kind, f"{name} in {kind}", str(error))
