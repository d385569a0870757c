"""What `doctor` finds out about the settings, the store and capture."""

from collections.abc import Iterator
from contextlib import closing

from hardwon.model.errors import StoreError
from hardwon.model.records import Check
from hardwon.model.settings import Settings, unknown_keys
from hardwon.model.text import counted, how_often
from hardwon.operations import redacting
from hardwon.operations.status import capture_report
from hardwon.store import counts, repair
from hardwon.store.context import Context
from hardwon.store.opening import connect
from hardwon.store.search.semantic import embedding

_SEARCH_SECONDS = 3
_REPAIR = "Run `hardwon doctor --repair`. It keeps the damaged file."


def of_settings(settings: Settings) -> Iterator[Check]:
    if unknown := unknown_keys(settings):
        detail = f"Unknown settings, which are ignored: {', '.join(unknown)}."
        yield Check("hardwon", "settings", "warning", detail, f"Check their spelling in {settings.config_file}.")


def of_store(settings: Settings) -> Iterator[Check]:
    try:
        faults = repair.check(settings)
        yield from (Check("hardwon", "store", "fault", fault, _REPAIR) for fault in faults)
        if not faults:
            with closing(connect(settings)) as db:
                yield from _of_sound_store(Context(db, settings))
    except StoreError as error:
        remedy = "Check that the store can be reached and written, or point HARDWON_DB at another."
        yield Check("hardwon", "store", "fault", str(error), "" if "hardwon " in str(error) else remedy)


def _of_sound_store(ctx: Context) -> Iterator[Check]:
    with ctx.db.write():  # to see that it can be written
        lessons, steps = counts.rows(ctx, "lessons"), counts.rows(ctx, "steps")
    name = "PostgreSQL" if ctx.settings.on_postgres else ctx.settings.database
    yield Check("hardwon", "store", "ok", f"{name}: {counted(lessons, 'lesson')}, {counted(steps, 'step')}")
    if notice := embedding.notice(ctx):
        yield Check("hardwon", "search", "warning", notice)
    yield _of_secrets(ctx)


def _of_secrets(ctx: Context) -> Check:
    found, is_all = redacting.count(ctx, _SEARCH_SECONDS)
    if found:
        detail = f"{'' if is_all else 'At least '}{counted(found, 'record')} with what looks like a secret."
        return Check(
            "hardwon", "secrets", "warning", detail, "Run `hardwon doctor --redact`. It asks before it removes them."
        )
    if is_all:
        return Check("hardwon", "secrets", "ok", "No secrets were found in the store.")
    return Check(
        "hardwon",
        "secrets",
        "ok",
        "No secrets were found in the part that was searched. `hardwon doctor --redact` searches all of it.",
    )


def of_capture(settings: Settings) -> Iterator[Check]:
    report = capture_report(settings)
    if not report["on"]:
        remedy = f"Unset HARDWON_CAPTURE, or remove `capture` from {settings.config_file}."
        yield Check("hardwon", "capture", "warning", "Recording is switched off.", remedy)
    if report["spooled"]:
        detail = f"{counted(report['spooled'], 'event')} could not be stored yet."
        yield Check("hardwon", "capture", "warning", detail, "Run `hardwon status`, which stores them.")
    for trouble in report["trouble"]:
        detail = f"{trouble['message']} ({how_often(trouble['count'])}, last at {trouble['time']})"
        yield Check("hardwon", "hook", "warning", detail, f"See {report['log']}.")
