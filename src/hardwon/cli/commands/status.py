import click

from hardwon.cli import output, results, scope, state
from hardwon.cli.options import open_context
from hardwon.model.errors import StoreError
from hardwon.model.records import Json
from hardwon.model.settings import Settings
from hardwon.model.text import counted
from hardwon.operations.status import installation, status
from hardwon.store.opening import load_settings

_MOST_REMINDERS = 2


@click.command()
@scope.scope_options
@output.json_option
def command(project: str, every: bool, as_json: bool) -> None:
    """Show what is remembered, and whether hardwon is working.

    Capture is the recording of your agent's conversations, from which hardwon learns. If something is wrong,
    `hardwon doctor` finds the cause. With --json, every project is covered unless you name one.

    \b
    Example:
      hardwon status
    """
    try:
        ctx = open_context()
        covered = scope.chosen(ctx, project, every, as_json)
        narrowed = covered.narrowed(ctx)
        result = status(narrowed)
    except StoreError as error:
        # What the hooks met matters most when the store is out of order.
        known = installation(load_settings())
        if as_json:
            output.print_json(known | {"error": str(error)})
        else:
            output.fields(_installation(known, load_settings()))
        raise
    if as_json:
        output.print_json(result)
        return
    memory = {"Project": state.project(ctx, covered)} | state.memory(narrowed, result)
    output.fields(memory | _use(result) | _installation(result, ctx.settings))
    for reminder in result["reminders"][:_MOST_REMINDERS]:
        output.say(f"\n{reminder['message']}")
    if more := result["reminders"][_MOST_REMINDERS:]:
        output.say(f"\nOther errors that keep coming back: {', '.join(one['id'] for one in more)}.")
    for remedy in result["pre_tool_hook_missing"]:
        output.say(f"\nAn older set-up lacks the pre-tool hook, so checks cannot stop a command. Run `{remedy}`.")
    if not result["pre_tool_hook_missing"]:
        output.note(f"\nNext: {state.next_step(narrowed, result)}")


def _installation(result: Json, settings: Settings) -> Json:
    store, capture = result["store"], result["capture"]
    troubles = {
        f"Error {number}": f"{trouble['message']} ({counted(trouble['count'], 'time')}, "
        f"last at {output.local_time(trouble['time'])})"
        for number, trouble in enumerate(capture["trouble"], 1)
    }
    return {
        "Capture": state.capture(capture, settings),
        "Not captured": capture["off_in"],
        "Queued": f"{counted(capture['spooled'], 'event')}, not yet stored" if capture["spooled"] else None,
        **troubles,
        "Log": capture["log"] if troubles else None,
        "Stored in": store["path"] + (f" ({store['bytes'] / 1e6:,.1f} MB)" if "bytes" in store else ""),
        "Version": result["version"],
    }


def _use(result: Json) -> Json:
    advice, added = result["advice"], result["characters_a_day"]
    told = f"agents were told a lesson {counted(advice['suggested'], 'time')} in the last {advice['days']} days"
    if advice["helped"] or advice["failed"]:
        told += f"; it helped {counted(advice['helped'], 'time')} and misled {advice['failed']:,}"
    return {
        "Warnings": f"{result['insights']:,}, which `hardwon insights` lists" if result["insights"] else None,
        "Fixes": results.fix_figures(result["fixes"]),
        "Use": told if advice["suggested"] else f"agents were told no lesson in the last {advice['days']} days",
        "Cost": f"about {counted(added, 'character')} a day added to your agent's context" if added else None,
    }
