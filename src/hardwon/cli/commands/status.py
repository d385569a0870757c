import click

from hardwon.cli import output, results
from hardwon.cli.options import open_context
from hardwon.model.errors import StoreError
from hardwon.model.records import Json
from hardwon.model.text import counted
from hardwon.operations.status import installation, status
from hardwon.store.opening import load_settings


@click.command()
@output.json_option
def command(as_json: bool) -> None:
    """Show what is remembered, whether capture works, and what waits for you.

    \b
    Example:
      hardwon status
    """
    try:
        result = status(open_context())
    except StoreError as error:
        # What the hooks met matters most when the store is out of order.
        known = installation(load_settings())
        if as_json:
            output.print_json(known | {"error": str(error)})
        else:
            output.fields(_installation(known))
        raise
    if as_json:
        output.print_json(result)
        return
    output.fields(_installation(result) | _memory(result))
    for reminder in result["reminders"]:
        output.say(f"\n{reminder['message']}")
    for remedy in result["pre_tool_hook_missing"]:
        output.say(f"\nAn older set-up lacks the pre-tool hook, so checks cannot decline a call. Run `{remedy}`.")
    if any(result["review"].values()):
        output.note("Run `hardwon review` to settle what waits.")


def _installation(result: Json) -> Json:
    store, capture = result["store"], result["capture"]
    heard = [f"{client} at {output.local_time(time)}" for client, time in capture["last_event"].items()]
    working = f"on; last heard from {', '.join(heard)}" if heard else "on, but no hook has run: see `hardwon doctor`"
    troubles = {
        f"Trouble {number}": f"{trouble['message']} ({counted(trouble['count'], 'time')}, "
        f"last at {output.local_time(trouble['time'])})"
        for number, trouble in enumerate(capture["trouble"], 1)
    }
    return {
        "Version": result["version"],
        "Store": store["path"] + (f" ({store['bytes'] / 1e6:,.1f} MB)" if "bytes" in store else ""),
        "Capture": "off" if not capture["on"] else "off here" if capture["off_here"] else working,
        "Not captured": capture["off_in"] or None,
        "Spooled": counted(capture["spooled"], "event") if capture["spooled"] else None,
        **troubles,
        "Log": capture["log"] if troubles else None,
    }


def _memory(result: Json) -> Json:
    traces, lessons, advice = result["traces"], result["lessons"], result["advice"]
    levels = ", ".join(f"{lessons[level]:,} {level}" for level in ("raw", "mature", "rules", "universal"))
    return {
        "Project": f"{result['project'] or 'none here'} ({result['projects']:,} known)",
        "Recorded": [
            counted(traces["conversations"], "conversation"),
            counted(traces["total"] - traces["conversations"], "task"),
        ],
        "Lessons": f"{lessons['total']:,} ({levels})",
        "Fixes": results.fix_figures(result["fixes"]),
        "Advice": f"given {counted(advice['suggested'], 'time')} in {advice['days']} days; "
        f"helped {advice['helped']:,}, failed {advice['failed']:,}",
        "Context": f"{counted(result['characters_a_day'], 'character')} a day added to conversations",
        "To review": [f"{number:,} {state}" for state, number in result["review"].items() if number] or "nothing",
        "Insights": result["insights"],
    }
