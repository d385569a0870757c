import os
from collections.abc import Callable, Iterator
from itertools import groupby

import click

from hardwon.cli import output, setup
from hardwon.cli.options import open_context
from hardwon.clients.setup import diagnosis as client_checks
from hardwon.clients.setup.destination import Destination
from hardwon.model.errors import SettingsError
from hardwon.model.records import Check, Json
from hardwon.model.text import counted
from hardwon.operations import doctor, redacting
from hardwon.operations.session import current_place
from hardwon.store import repair
from hardwon.store.opening import load_settings


@click.command()
@setup.client_option
@click.option(
    "--repair", "mend", is_flag=True, help="First mend a damaged memory or search index. The damaged file is kept."
)
@click.option("--redact", is_flag=True, help="Instead, look for secrets in what is stored, and offer to remove them.")
@output.yes_option
@output.json_option
def command(named: tuple[str, ...], mend: bool, redact: bool, yes: bool, as_json: bool) -> None:
    """Check that hardwon works, and say how to mend it.

    It checks the stored memory and each coding agent: that hardwon is in its settings, that the server starts, and that
    its hooks have been heard from. The exit status is 1 if there is a fault; warnings leave it at 0.

    \b
    Examples:
      hardwon doctor
      hardwon doctor --repair
      hardwon doctor --redact
    """
    if redact:
        if mend or named:
            raise click.UsageError("--redact runs by itself. Leave out --repair and --client.")
        _redact(yes, as_json)
        return
    with output.progress("Repairing and checking" if mend else "Checking"):
        repairs = repair.repair(load_settings()) if mend else []
        checks = list(_checks(named))
    faults = sum(check.verdict == "fault" for check in checks)
    if as_json:
        output.print_json({"ok": not faults, "repairs": repairs, "checks": [check._asdict() for check in checks]})
    else:
        for line in repairs:
            output.say(line)
        _show(checks)
        warnings = sum(check.verdict == "warning" for check in checks)
        output.say(f"\n{counted(faults, 'fault')}, {counted(warnings, 'warning')}.")
    if faults:
        raise click.exceptions.Exit(1)


def _redact(yes: bool, as_json: bool) -> None:
    ctx = open_context()
    with output.progress("Looking for secrets"):
        plan = redacting.plan(ctx)
    report = redacting.report(ctx, plan)
    if plan.rows or plan.files:
        amount = f"{counted(len(plan.rows), 'record')} and {counted(len(plan.files), 'file')}"
        _show_plan(report, output.note if as_json else output.say)
        output.confirm(f"Redact {amount}, for good?", yes)
        with output.progress("Removing them"):
            redacting.apply(ctx, plan)
        done = f"Redacted {amount}. Rotate these secrets: redacting cannot recall a copy."
    else:
        done = "No secrets were found in the store."
    if as_json:
        output.print_json(report)
    else:
        output.say(done)


def _show_plan(report: Json, say: Callable[[str], None]) -> None:
    for heading, lines in {
        "What will be redacted:": [f"{change['text']}  ({', '.join(change['in'])})" for change in report["changes"]],
        "Lessons that hold a secret, and will be forgotten:": report["lessons_to_forget"],
        "Copies that hold them too, and are yours to delete (backups saved elsewhere were not read):": report["copies"],
        "Files for git that hold them, as their history will if they were committed:": report["shared_files"],
        "Team servers that they have reached (run this there too):": report["servers"],
    }.items():
        if lines:
            for line in (heading, *(f"  {line}" for line in lines), ""):
                say(line)


def _checks(named: tuple[str, ...]) -> Iterator[Check]:
    try:
        settings = load_settings()
    except SettingsError as error:
        yield Check("hardwon", "settings", "fault", str(error), "Mend or remove it: nothing runs until then.")
        return
    yield from doctor.of_settings(settings)
    yield from doctor.of_store(settings)
    yield from doctor.of_capture(settings)
    dest = Destination(settings, os.environ, current_place(settings))
    yield from list(client_checks.of_clients(dest, named)) or [
        Check("hardwon", "clients", "warning", "No coding client was found.", "Run `hardwon init --client NAME`.")
    ]


def _show(checks: list[Check]) -> None:
    for subject, its_checks in groupby(checks, key=lambda check: check.subject):
        output.heading(subject)
        for check in its_checks:
            output.beside(f"  {check.verdict:<7}  {check.topic:<12}", [check.detail, check.remedy])
