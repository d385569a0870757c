import click

from hardwon.cli import groups, instructions, options, output, results, scope
from hardwon.cli.commands import edit
from hardwon.cli.options import open_context
from hardwon.operations import references, rules
from hardwon.store.projects import EVERY

_id_argument = click.argument("rule_id", metavar="ID", shell_complete=options.complete_lesson)


@click.group(cls=groups.Group, invoke_without_command=True)
@scope.scope_options
@output.json_option
def command(project: str, every: bool, as_json: bool) -> None:
    """List your instructions, and how often each was kept.

    An instruction may have a check, which hardwon applies to what the agent is about to do. Each time that it comes up
    counts as kept (the agent complied), stopped (hardwon stopped it) or broken (it went ahead all the same).

    \b
    Examples:
      hardwon rules
      hardwon rules pause k3vq
    """
    if action := click.get_current_context().invoked_subcommand:
        if project or every or as_json:
            raise click.UsageError(f"Options go after `{action}`.")
        return
    ctx = open_context()
    covered = scope.chosen(ctx, project, every, as_json)
    found = rules.list_rules(ctx, covered.project if as_json else covered.project or EVERY)
    if as_json:
        output.print_json(found)
        return
    for number, rule in enumerate(found):
        if number:
            output.say()
        instructions.report(rule)
        if not (project or every or rule["everywhere"]):
            instructions.warn_of_missing_branch(ctx, rule)
    if not found:
        advice = 'Tell your agent one, or run `hardwon remember "TEXT"`.'
        output.note(covered.nothing("There are no instructions yet", advice))
    else:
        results.warn_if_off(ctx)


command.add_command(
    click.Command(
        "edit",
        params=edit.command.params,
        callback=edit.command.callback,
        help="The same as `hardwon edit`.\n\n\b\nExample:\n  hardwon rules edit k3vq --no-check",
    )
)


@command.command()
@_id_argument
@options.limit_option(20)
@output.json_option
def show(rule_id: str, limit: int, as_json: bool) -> None:
    """Show an instruction, and the last times that it came up.

    \b
    Example:
      hardwon rules show k3vq
    """
    ctx = open_context()
    rule = rules.read_rule(ctx, references.lesson(ctx, rule_id).id, limit)
    instructions.report(rule, as_json)
    if rule["occasions"] and not as_json:
        output.say()
        rows = [
            (output.local_time(one["time"]), one["outcome"], one["trace"], one["what"]) for one in rule["occasions"]
        ]
        output.table(("TIME", "OUTCOME", "CONVERSATION", "WHY"), rows)


@command.command()
@_id_argument
@output.json_option
def pause(rule_id: str, as_json: bool) -> None:
    """Switch an instruction off until you resume it.

    \b
    Example:
      hardwon rules pause k3vq
    """
    ctx = open_context()
    instructions.report(rules.pause_rule(ctx, references.lesson(ctx, rule_id).id), as_json)


@command.command()
@_id_argument
@output.json_option
def resume(rule_id: str, as_json: bool) -> None:
    """Switch a paused instruction on again.

    \b
    Example:
      hardwon rules resume k3vq
    """
    ctx = open_context()
    instructions.report(rules.pause_rule(ctx, references.lesson(ctx, rule_id).id, paused=False), as_json)


@command.command()
@_id_argument
@output.json_option
def share(rule_id: str, as_json: bool) -> None:
    """Offer an instruction and its check to your team.

    Each teammate accepts it before it applies to them.

    \b
    Example:
      hardwon rules share k3vq
    """
    ctx = open_context()
    rule = rules.share_rule(ctx, references.lesson(ctx, rule_id).id)
    instructions.report(rule, as_json)
    if rule["projects"]:
        output.note("Your team gets it with the next `hardwon sync`.")
    else:
        output.note("`hardwon sync` leaves it out, since it belongs to no project and only projects are synced.")
