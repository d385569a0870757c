import click

from hardwon import clients
from hardwon.cli import output, setup
from hardwon.clients.setup import plans
from hardwon.store.opening import load_settings


@click.command()
@setup.client_option
@setup.scope_option
@setup.dry_run_option
@output.yes_option
@output.json_option
def command(named: tuple[str, ...], scope: str, dry_run: bool, yes: bool, as_json: bool) -> None:
    """Take hardwon out of your coding agents' settings.

    The memory stays. A file that you have not changed since `hardwon init` is put back as it was; in any other, your
    changes are kept.

    \b
    Examples:
      hardwon uninstall
      hardwon uninstall --client cursor --scope project
    """
    dest = setup.destination_for(load_settings(), scope)
    chosen = list(dict.fromkeys(named or clients.names()))
    done = setup.run(
        dest, chosen, lambda name: plans.to_uninstall(dest, name, chosen), dry_run=dry_run, yes=yes, quiet=as_json
    )
    if as_json:
        concerned = [plan for plan in done if named or plan.changes or plan.refusal]
        output.print_json({"dry_run": dry_run, "clients": [setup.as_json(plan) for plan in concerned]})
    elif not any(plan.changes for plan in done):
        output.say(f"Nothing was removed from {'your' if scope == 'user' else 'the project'} settings.")
    elif dry_run:
        output.say("\nThis was a dry run: nothing was changed.")
    else:
        output.say(f"\nDone. Restart these clients. The memory stays in {dest.settings.home}.")
    setup.raise_refusals(done)
