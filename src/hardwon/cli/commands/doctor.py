import os
from collections.abc import Iterator
from itertools import groupby

import click

from hardwon.cli import output, setup
from hardwon.clients.setup import diagnosis as client_checks
from hardwon.clients.setup.destination import Destination
from hardwon.model.errors import SettingsError
from hardwon.model.records import Check
from hardwon.model.text import counted
from hardwon.operations import doctor
from hardwon.operations.session import current_place
from hardwon.store import repair
from hardwon.store.opening import load_settings


@click.command()
@setup.client_option
@click.option("--repair", "mend", is_flag=True, help="Mend a damaged store or index first. The damaged file is kept.")
@output.json_option
def command(named: tuple[str, ...], mend: bool, as_json: bool) -> None:
    """Check the store and each client, and say how to mend what is wrong.

    For a client it checks the registration, the hooks, a handshake with the server as registered, and the last event
    that a hook received. The exit status is 1 if there is a fault; warnings leave it at 0.

    \b
    Examples:
      hardwon doctor
      hardwon doctor --repair
    """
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
            output.say(f"  {check.verdict:<7}  {check.topic:<12}  {check.detail}")
            if check.remedy:
                output.say(f"{'':<25}{check.remedy}")
