"""A quick look at a loop, light enough for a hook: no YAML parser, no lock, and nothing written."""

from hardwon.loops import front_matter, storage
from hardwon.loops.document import Brain
from hardwon.loops.storage import Loop
from hardwon.model.errors import InvalidInput
from hardwon.model.text import one_line
from hardwon.store.context import Context


def brain_of(ctx: Context, loop: Loop) -> Brain | None:
    """None for a loop that is gone, out of reach or out of shape. The loop tools say what is wrong with it."""
    try:
        saved = storage.read(ctx, loop) if storage.can_reach(ctx, loop) else None
        return storage.parse(ctx, loop, saved) if saved else None
    except InvalidInput:
        return None


def is_open(brain: Brain) -> bool:
    return front_matter.glance_at_status(brain.front) in front_matter.OPEN


def describe(loop: Loop, brain: Brain) -> list[str]:
    newest = {entry.kind: entry for entry in brain.entries()}
    lines = [f'"{loop.session_id}" (read_loop shows all of it): {one_line(brain.objective, 180)}']
    if front_matter.glance_at_status(brain.front) == "BLOCKED":
        asked = one_line(" ".join(brain.open_blockers()), 160)
        lines.append(f"BLOCKED until the user answers (then resume_loop): {asked}")
    elif answer := newest.get("answer"):
        lines.append(f"The user's last answer: {one_line(answer.text, 160)}")
    if step := newest.get("step"):
        lines.append(f"Last step ({step.number}{', failed' if step.failed else ''}): {one_line(step.text, 120)}")
    elif summary := newest.get("summary"):
        lines.append(f"Summary up to step {summary.number}: {one_line(summary.text, 180)}")
    return lines
