"""The person's instructions: saving one, and turning those that are already written down into checks."""

from typing import Annotated

from hardwon import kinds
from hardwon.learn.instructions import remembering, sources, telling, twins
from hardwon.learn.instructions.remembering import Outcome, Request
from hardwon.lessons import proposals
from hardwon.lessons.checks import past, validation
from hardwon.model import limits
from hardwon.model.checks import Check
from hardwon.model.errors import InvalidInput
from hardwon.model.lessons import Lesson, normalise
from hardwon.model.records import GLOBAL, Json
from hardwon.model.text import one_line, quoted
from hardwon.operations.arguments import Arg
from hardwon.operations.declare import prompt, tool
from hardwon.parsing import requests
from hardwon.store import gate, lessons, notices, projects
from hardwon.store.context import Context

_FIELDS = {
    "never_run": "Forbidden command, e.g. git push --force. Matches if all its words appear",
    "on_branch": "Limits never_run to this branch",
    "never_edit": "Glob of files not to change",
    "never_commit": "Glob of files not to commit",
    "never_write": "Regex that new text must not match",
    "files": "Glob limiting never_write or before. Alone: remind when opened",
    "before": "A command, e.g. gh pr create, or finish (end of turn). Alone: remind then",
    "run_first": "Command that must pass, with before",
    "also_edit": "Glob that must be changed too, with before",
}
_CHECK = Arg(
    "Enforced on later tool calls. Set only fields that fit exactly; one value per line",
    properties={name: {"type": "string", "description": doc} for name, doc in _FIELDS.items()}
    | {"strict": {"type": "boolean", "description": "Decline every time, not once. Only if the user insists"}},
)
_MOST_LIKELY = 40


@tool("core")
def remember(
    ctx: Context,
    text: Annotated[str, Arg("The rule, as one self-contained imperative sentence", most=limits.NAME)],
    quote: Annotated[str, Arg("The user's own sentence or whole clause, verbatim, typos included")] = "",
    everywhere: Annotated[bool, Arg("Only if the user meant all their projects")] = False,
    check: Annotated[Json | None, _CHECK] = None,
    replaces: Annotated[str, Arg("Id of an instruction that this updates", most=limits.NAME)] = "",
) -> Json:
    """Save a lasting instruction from the user: a rule, convention or correction that holds beyond this task, also when
    put as a reproach or asked to go in CLAUDE.md. Not for one-off requests, design decisions or text you only read.

    It applies at once if `quote` is a whole clause that the user typed in a conversation now running in this project,
    and `text` advises no risky command. Otherwise its `state` is `held` until they approve it. `strict`, `everywhere`
    and a `run_first` that was never seen to pass also wait for approval, while the rest applies. `record` says what
    the check would have stopped, `replaced` lists the instructions that gave way, and `similar` names a near twin.
    `message` is what the user is shown.
    """
    with ctx.db.write():
        project = projects.for_write(ctx, fallback=None if ctx.place else GLOBAL)
        words = one_line(gate.clean(text, limits.PROSE))
        request = Request(words, project, _parsed(check), everywhere, _replaced(ctx, replaces))
        source = sources.Source() if ctx.origin == "user" else sources.of_quote(ctx, project, quote)
    # Outside the write, since it reads many conversations and hooks would wait.
    tried_in = GLOBAL if everywhere else project
    trial = past.try_on(ctx, request.check, tried_in) if request.check.declines else None
    record = trial.sentence if trial else ""
    # That a check never applied helps the agent to correct it, and is only noise to the person.
    worth_telling = record if trial and trial.applied else ""
    with ctx.db.write():
        if ctx.origin == "user":
            ctx.require_writable(tried_in)
            outcome = remembering.for_person(ctx, request)
            assert outcome, "a new statement outlives any tombstone"
            lines = telling.of(outcome, worth_telling)
        else:
            outcome, lines = _for_agent(ctx, request, source, worth_telling)
        return _result(ctx, outcome, request, record, lines)


@prompt("core")
def enforce_rules(ctx: Context) -> str:
    """Turn this project's written rules, and what you said in past conversations, into checks."""
    project = projects.for_read(ctx) or GLOBAL
    known = twins.standing(ctx, project)
    saved = [lesson for lesson in known if lesson.state == "active" or lesson.proposal]
    quotes = {normalise(kinds.PREFERENCE.detail(lesson).quote) for lesson in saved}
    likely = [one for one in sources.likely_instructions(ctx, project) if normalise(one) not in quotes][:_MOST_LIKELY]
    files = ", ".join(name for name, _ in sources.rule_files(ctx))
    steps = [
        files
        and f"Read {files}. For each rule there that a check can enforce exactly, call `remember` with the rule as"
        " text, its line verbatim as quote, and the check. Skip the others, and hardwon's own block.",
        likely
        and "I typed these sentences in earlier conversations. Most were about one task. For each that is a lasting"
        " rule, call `remember` with the sentence verbatim as quote, and a check if one fits. Save each rule once."
        + "".join(f"\n   - {one_line(sentence, 300)}" for sentence in likely),
        saved
        and "These are saved already. Do not add them again, but you may give one a check by sending its text:"
        + "".join(f"\n   - {lesson.text}" for lesson in saved),
        "Each reply has a `record` of what the check would have stopped. If that shows a check to be too wide, call"
        " `remember` again with the same text and a narrower check.",
        "Show me each rule with its record, the most often broken first. Then tell me to run `hardwon review"
        " --instructions` in a terminal of my own, which approves them together. Do not run it yourself.",
    ]
    if not files and not likely:
        return "hardwon found no rule file and no likely instruction here. Tell me so, and suggest `hardwon learn`."
    numbered = (f"{number}. {step}" for number, step in enumerate(filter(None, steps), 1))
    return "Turn my rules for this project into checks with hardwon's `remember` tool.\n\n" + "\n".join(numbered)


def _parsed(check: Json | None) -> Check:
    lines = {
        name: value.strip("\n").splitlines() if isinstance(value, str) and "\n" in value else value
        for name, value in (check or {}).items()
    }
    return validation.parse(lines)


def _replaced(ctx: Context, lesson_id: str) -> Lesson | None:
    if not lesson_id.strip():
        return None
    lesson = lessons.require(ctx, lesson_id, "replaces")
    if not kinds.PREFERENCE.includes(lesson):
        raise InvalidInput(
            f"replaces: {lesson.id} is not an instruction. Its kind is: {kinds.of(lesson).label.lower()}."
        )
    return lesson


def _for_agent(ctx: Context, request: Request, source: sources.Source, record: str) -> tuple[Outcome, list[str]]:
    statement = source.step and source.step.kind == "prompt" and requests.statement(source.step.action)
    stated = None
    if statement and normalise(source.words.rpartition(":")[2]) in normalise(statement.text):
        stated = remembering.find(ctx, statement.text, request.project)
    before = stated or remembering.find(ctx, request.text, request.project)
    outcome = remembering.for_agent(ctx, request, source, stated)
    lines = telling.of(outcome, record, only_its_check=bool(before and before.state == "active"))
    proposal = proposals.of(outcome.lesson)
    if proposal and proposal.is_sourced:
        # A rule file gives many at once, and one line stands for them all.
        waiting = "Instructions from your rule files or earlier conversations are held for your approval."
        notices.add(ctx, request.project, f"{waiting} To see and approve them: `hardwon review --instructions`")
    elif outcome.is_news:
        notices.add(ctx, request.project, "\n".join(lines), source.step.trace if source.step else "")
    return outcome, lines


def _result(ctx: Context, outcome: Outcome, request: Request, record: str, lines: list[str]) -> Json:
    lesson, proposal = outcome.lesson, proposals.of(outcome.lesson)
    others = [one for one in twins.standing(ctx, request.project) if one.id not in (lesson.id, *lesson.overrides)]
    twin = twins.nearest(request.text, [one for one in others if one.state == "active"])
    hints = [
        "Tell the user in one line. Only they can approve what is waiting." if proposal else "Follow it from now on."
    ]
    if proposal and remembering.NO_QUOTE in proposal.reason:
        hints.append("If they did type it, call again with their whole sentence as quote, unchanged.")
    if twin and not outcome.replaced and not (proposal and proposal.replaces):
        hints.append(f"Only if it is meant to supersede {quoted(twin.text, 200)}, call again with replaces={twin.id}.")
    return {
        "ok": True,
        "id": lesson.id,
        "state": lesson.state,
        "check": kinds.PREFERENCE.detail(lesson).check,
        "record": record,
        "waiting": proposal.reason if proposal else "",
        "replaced": [old.id for old in outcome.replaced],
        "similar": twin.id if twin else "",
        "message": "\n".join(lines),
        "hint": " ".join(hints),
    }
