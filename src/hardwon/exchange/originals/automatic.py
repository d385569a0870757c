"""Taking in the database that `SELF_LEARNING_MCP_DB` names, so that its users only change the command."""

from hardwon.exchange.originals import finding
from hardwon.store import log
from hardwon.store.context import Context


def import_original(ctx: Context) -> None:
    """Import the database if it has changed. Otherwise this costs a look at its size and one query."""
    path = ctx.settings.original_database
    if not path or finding.is_imported(ctx, path):
        return
    from hardwon.exchange.originals.databases import import_database

    report = import_database(ctx, path)
    if report.total("errors"):
        log.trouble(ctx.settings.home, "import", " ".join(report.lines()))
