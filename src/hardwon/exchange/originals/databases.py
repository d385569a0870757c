"""Telling whose database a file is, and importing it."""

from hardwon.exchange.originals import finding, foreign, instinct, self_learning
from hardwon.exchange.report import Report
from hardwon.lessons import clashes
from hardwon.model.errors import InvalidInput
from hardwon.store.context import Context


def import_database(ctx: Context, path: str) -> Report:
    stamp = finding.stamp(path)
    with foreign.opened(path) as source:
        product = next((product for product in (self_learning, instinct) if product.recognises(source)), None)
        if not product:
            raise InvalidInput(
                f"{path} is a database of neither Self-Learning MCP nor instinct: it has no table of patterns. "
                f"Its tables are: {', '.join(source.tables) or 'none'}."
            )
        report: Report = product.import_database(ctx, source, path)
    finding.note_imported(ctx, path, stamp)
    clashes.report(ctx)
    return report
