"""The loop tools: the working notes of one long task, kept across compaction and restarts."""

from typing import Annotated

from hardwon.delivery import tasks
from hardwon.events import flow
from hardwon.knowledge import synthesis
from hardwon.loops import editing, journal, lifecycle, replies, retries
from hardwon.loops.editing import LoopEditor
from hardwon.loops.entries import Entry
from hardwon.loops.markup import count_words, tidy
from hardwon.model import limits
from hardwon.model.errors import InvalidInput, Refused
from hardwon.model.records import Json, Step, Trace
from hardwon.operations.arguments import Arg
from hardwon.operations.codec import encode
from hardwon.operations.declare import Count, LongText, Name, Outcome, operation, resource, tool
from hardwon.store import projects, traces
from hardwon.store.context import Context

Output = Annotated[str, Arg(least=0, most=limits.TEXT)]


@tool("loop", "core")
def init_loop(ctx: Context, session_id: Name, objective: str, project: Name = "") -> str:
    """Start a loop: notes that survive compaction, for a very long task. You choose its session_id.

    The loop is a trace of `project`, by default the current one.
    """
    trace = lifecycle.start(ctx, session_id, _prose("objective", objective), project)
    if not trace:
        raise Refused(
            f"The loop {session_id!r} already exists. Read it with read_loop or at {replies.uri(session_id)} "
            "and carry on, or choose another session_id."
        )
    return (
        f"Started loop {session_id} at {replies.uri(session_id)} (tid {trace.id}). "
        "Call log_step after each significant action."
    )


@tool("loop", "core")
def log_step(
    ctx: Context,
    session_id: Name,
    action: LongText,
    result: Output,
    failed: bool,
    self_heal_strategy: Annotated[str, Arg("Required if failed: what you will do differently")] = "",
) -> str:
    """Add a significant action and its result to a loop's notes.

    The reply warns when it is time to compact, and after a failure gives what was tried and the lessons that match.
    The third identical failure with one strategy is refused, and goes to the trace only.
    """
    action, strategy = _prose("action", action, limits.ACTION), tidy(self_heal_strategy, limits.ACTION)
    step = Entry("step", action, tidy(result, limits.LOOP_OUTPUT), failed, strategy)
    return ctx.db.side_by_side(lambda: _log(ctx, session_id, step))


def _log(ctx: Context, session_id: str, step: Entry) -> str:
    with editing.editing(ctx, session_id, appending=True) as editor:
        _require_unblocked(editor)
        if step.failed and not step.strategy:
            raise InvalidInput(
                "A failed step needs a self_heal_strategy. Nothing was saved: call log_step again with what you will "
                "do differently, or call get_tool_suggestions for ideas."
            )
        earlier = retries.same_failures(ctx, editor.trace, step) if step.failed else []
        refused = retries.count_strategy(step, earlier) >= retries.TRIES_ALLOWED
        if refused:
            recorded = traces.add_step(ctx, editor.trace, journal.as_step(editor.trace, step))
        else:
            step, recorded = editor.add(step)
        advice = _learn_from(ctx, editor.trace, step, recorded, earlier) if recorded else []
    remembered = replies.listed("From memory:", advice)
    if refused:
        raise Refused(replies.paragraphs(replies.refused_repeat(earlier), remembered))
    words, status = editor.active_words(), editor.state.status
    return replies.paragraphs(
        replies.logged(session_id, step.number, words, ctx.settings.loop_warning_words),
        replies.seen_before(step, earlier) if earlier else "",
        remembered,
        "" if status == "IN_PROGRESS" else f"This loop is marked {status}. For new work, call init_loop.",
    )


@tool("loop", "core")
def compact_memory(ctx: Context, session_id: Name, context_summary: str) -> str:
    """When log_step warns, replace a loop's steps with a summary: done, learned, left to do.

    The steps stay in the trace. The objective, blockers, answers, what was ruled out and a person's notes stay in view.
    """
    summary = Entry("summary", _prose("context_summary", context_summary))
    with editing.editing(ctx, session_id) as editor:
        _require_unblocked(editor)
        summary, _ = editor.add(summary)
    return (
        f"Compacted up to step {summary.number}; those steps stay searchable. "
        f"{replies.uri(session_id)} now has {count_words(editor.document.body)} words, history included."
    )


@tool("loop", "core")
def report_blocker(ctx: Context, session_id: Name, reason: str) -> str:
    """Pause a loop when only the user can help, then ask them."""
    reason = _prose("reason", reason)
    with editing.editing(ctx, session_id) as editor:
        if not editor.document.is_open:
            raise Refused(replies.ended(session_id, editor.state.status, has_file=bool(editor.loop.file)))
        editor.add(Entry("blocker", reason))
    return (
        f"STATUS_BLOCKED: {reason}\n\nStop calling tools and ask the user. Then pass their answer to resume_loop. "
        "If you need a credential, ask them to set it up, not to type it."
    )


@tool("loop", "core")
def resume_loop(ctx: Context, session_id: Name, user_input: str) -> str:
    """Resume a paused loop with the user's answer. Never pass a secret."""
    answer = Entry("answer", _prose("user_input", user_input))
    with editing.editing(ctx, session_id) as editor:
        if editor.state.status != "BLOCKED":
            raise Refused(
                f"The loop {session_id!r} is not blocked: it is {editor.state.status}. "
                "If the user has answered in the file or a terminal, read_loop shows it. Go on with log_step."
            )
        editor.add(answer)
    return (
        f"Loop {session_id} resumed after step {editor.state.current_step}. The answer is in {replies.uri(session_id)}"
    )


@tool("loop", "core", read_only=True)
def get_tool_suggestions(ctx: Context, session_id: Name = "") -> str:
    """When stuck in a loop: list its unsolved failures and lessons that may help."""
    if not session_id.strip():
        return f"{replies.ANOTHER_ROUTE} Give a session_id for advice on that loop's failures."
    editor = editing.reading(ctx, session_id)
    failures = retries.unresolved(ctx, editor.trace)
    return replies.paragraphs(
        replies.listed("These failed and have not passed since:", retries.tried(failures))
        or "This loop has no unsolved failure.",
        replies.listed("From memory:", tasks.advice_when_stuck(ctx, editor.trace, failures)),
        replies.ANOTHER_ROUTE,
    )


@tool("loop", "core", read_only=True)
def read_loop(ctx: Context, session_id: Name) -> str:
    """Read a loop's notes, to continue after compaction or a restart."""
    return editing.reading(ctx, session_id).saved.text


@tool("loop", read_only=True)
def list_loops(ctx: Context, project: Name = "", limit: Count = 20) -> Json:
    """List loops, the latest first, to find the session_id of one to continue.

    A blocked loop has `blockers`. One whose file cannot be understood has the status UNREADABLE and a `problem`.
    """
    found = lifecycle.existing(ctx, projects.only(ctx, project))
    return {"loops": list(lifecycle.described(ctx, found[:limit])), "more": len(found) > limit}


@tool("loop", "core", encode=encode)
def complete_loop(ctx: Context, session_id: Name, summary: str = "", outcome: Outcome = "success") -> Json:
    """End a loop. Returns its tid and steps, to draw lessons from.

    The result is that of `mem_end_task`. The loop's status becomes COMPLETED, or FAILED for the outcome `failure`.
    """
    return synthesis.report(ctx, *lifecycle.end(ctx, session_id, outcome, summary))


@operation
def delete_loop(ctx: Context, session_id: Name) -> Json:
    """Erase a loop, its file and its trace. The lessons drawn from it stay."""
    lifecycle.delete(ctx, session_id)
    return {"deleted": session_id}


def _listed_ids(ctx: Context) -> list[str]:
    return [loop.session_id for loop in lifecycle.existing(ctx, None)[: limits.RESULTS]]


@resource("loop://{session_id}", "loop", mime_type="text/markdown", instances=_listed_ids)
def loop_state(ctx: Context, session_id: str) -> str:
    """The working notes of a long task."""
    return read_loop(ctx, session_id)


def _learn_from(ctx: Context, trace: Trace, step: Entry, recorded: Step, earlier: list[Entry]) -> list[str]:
    """Return what memory advises after a new step."""
    hints = [f"- {hint}" for hint in flow.handle_reported_step(ctx, trace, recorded)]
    retries.learn_from(ctx, trace, step, earlier)
    return hints + (tasks.advice_on_failure(ctx, trace, step, recorded) if step.failed else [])


def _prose(argument: str, text: str, limit: int = limits.PROSE) -> str:
    if tidied := tidy(text, limit):
        return tidied
    raise InvalidInput(f"{argument} is required, and cannot be blank: give text.")


def _require_unblocked(editor: LoopEditor) -> None:
    if editor.state.status == "BLOCKED":
        raise Refused(replies.blocked(editor.loop.session_id, editor.document.open_blockers()))
