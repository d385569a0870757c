"""Saving an instruction. The person's own applies in full; an agent's applies only as far as the person's words go."""

from typing import NamedTuple

from hardwon import kinds
from hardwon.learn.instructions import paths, twins
from hardwon.learn.instructions.sources import Source
from hardwon.lessons import clashes, proposals
from hardwon.lessons.proposals import Proposal
from hardwon.model import limits
from hardwon.model.checks import Check, listed
from hardwon.model.lessons import Entry, Identity, Lesson, fold
from hardwon.model.records import GLOBAL, Json, Step
from hardwon.model.text import quoted
from hardwon.parsing import requests
from hardwon.store import ledger, lessons
from hardwon.store.context import Context

NO_QUOTE = "the agent did not quote a whole clause that you typed in a current conversation"


class Request(NamedTuple):
    text: str
    project: str
    check: Check = Check()
    everywhere: bool = False
    replaces: Lesson | None = None


class Outcome(NamedTuple):
    lesson: Lesson
    replaced: tuple[Lesson, ...] = ()
    is_news: bool = True


def for_person(ctx: Context, request: Request, said: Step | None = None) -> Outcome | None:
    """Save what the person stated themselves. Returns None for an old statement of something since forgotten."""
    project = GLOBAL if request.everywhere else request.project
    identity, known = _identify(ctx, request.text, project)
    if said and known and _is_repeat(ctx, known, said):
        return Outcome(known, is_news=False)
    content: Json = {"text": request.text} | ({} if known else {"audience": kinds.PREFERENCE.audience})
    # What an agent attached to a held instruction is not approved by stating its words.
    is_unseen = known is not None and known.state != "active"
    content |= _details(ctx, request, project, always_check=is_unseen) | ({"paused": False} if known else {})
    stated = _entry(said, project, content | ({"quote": ""} if is_unseen else {}))._replace(origin="user")
    approved = stated._replace(kind="approved", content=None, time=stated.time and stated.time + 1)
    if not (lesson := ledger.record(ctx, identity, stated, approved)):
        return None
    ctx, rivals = ctx._replace(origin="user"), _rivals(ctx, request, lesson)
    if said:
        # A transcript that is read late must not undo what the person has said since.
        rivals = [rival for rival in rivals if rival.last_seen <= said.time + 1]
    return _replacing(ctx, lesson, rivals)


def for_agent(ctx: Context, request: Request, source: Source, stated: Lesson | None = None) -> Outcome:
    """Save what an agent reports. `stated` is the instruction that the quoted `remember:` prompt has saved already."""
    identity, known = (stated.identity, stated) if stated else _identify(ctx, request.text, request.project)
    is_final = known is not None and ledger.is_final(ctx, known)
    if known and is_final and known.state == "retired":
        return Outcome(ledger.append(ctx, known, _entry(source.step, request.project, None)))
    danger = _danger(ctx, request)
    doubt = danger or _doubt(request, source)
    if known and known.state == "active":
        is_wider = not stated and known.projects != [request.project]
        is_backed = not doubt and (stated is not None or _is_about(source, known))
        is_locked = not is_backed or is_wider or (is_final and bool(_check_of(known).as_json()))
        check = _check_of(known) if is_locked or not request.check.as_json() else _at_once(ctx, request)
        lesson = known if is_locked else _amend(ctx, known, request._replace(check=check), source, is_final)
    else:
        check = request.check if doubt else _at_once(ctx, request)
        lesson = _create(ctx, identity, request._replace(check=check), source, doubt)
    rivals = [rival for rival in _rivals(ctx, request, lesson) if rival.state == "active" or not doubt]
    free = [] if doubt or lesson.state != "active" else [one for one in rivals if _may_replace(ctx, one, source)]
    outcome = _replacing(ctx, lesson, free)
    if not doubt:
        _retire_candidates(ctx, lesson, source)
    lesson = _propose(ctx, outcome.lesson, request, [one for one in rivals if one not in free], source, doubt, danger)
    is_news = (
        not known or bool(free) or (lesson.text, lesson.state, lesson.detail) != (known.text, known.state, known.detail)
    )
    return outcome._replace(lesson=lesson, is_news=is_news)


def find(ctx: Context, text: str, project: str) -> Lesson | None:
    """Return the instruction with these words that a project has."""
    return _identify(ctx, text, project)[1]


def _identify(ctx: Context, text: str, project: str) -> tuple[Identity, Lesson | None]:
    """An identity has no project, unless another project has the same words, and with them its own check."""
    common, own = (kinds.PREFERENCE.identity(requests.key(text), where) for where in (GLOBAL, project))
    if lesson := lessons.find(ctx, own):
        return own, lesson
    lesson = lessons.stored(ctx, lessons.cleaned(common).id)
    return (common, lesson) if not lesson or {project, GLOBAL} & set(lesson.projects) else (own, None)


def _is_repeat(ctx: Context, known: Lesson, said: Step) -> bool:
    """Whether this very prompt was saved before. A forked conversation repeats its prompts, with their times."""
    return any(one.time == said.time and one.origin == "user" for one in ledger.entries(ctx, known.id, ["observed"]))


def _entry(said: Step | None, project: str, content: Json | None) -> Entry:
    entry = Entry("observed", project, content=content)
    return entry._replace(trace=said.trace, step=said.id, time=said.time) if said else entry


def _details(ctx: Context, request: Request, project: str, *, always_check: bool = False) -> Json:
    check, relied_on = request.check.as_json(), paths.relied_on(ctx, request.text, request.check) if project else []
    return ({"check": check} if check or always_check else {}) | ({"paths": relied_on} if relied_on else {})


def _check_of(lesson: Lesson) -> Check:
    return Check.of(kinds.PREFERENCE.detail(lesson).check)


def _danger(ctx: Context, request: Request) -> str:
    """Return what is risky about the commands that the text advises or the check asks for, or "" if nothing is."""
    from hardwon.lessons import safety
    from hardwon.parsing.risk import risk

    bare = fold("", kinds.PREFERENCE.identity(""), [Entry("observed", content={"text": request.text})], ctx.settings)
    found = safety.risk_of(bare) or next(filter(None, map(risk, request.check.run_first)), "")
    return found and f"it {found}"


def _doubt(request: Request, source: Source) -> str:
    """Return why an instruction with this source must wait for the person, or "" if it need not."""
    if source.step:
        return "" if request.project else "it was given outside any project, so it would apply in all of them"
    return f"it comes from {source.where}" if source.where else NO_QUOTE


def _is_about(source: Source, known: Lesson) -> bool:
    """Whether the quoted words are those that an instruction came from, or on its subject."""
    return source.words == kinds.PREFERENCE.detail(known).quote or twins.nearest(source.words, [known]) is not None


def _at_once(ctx: Context, request: Request) -> Check:
    """Return the part of a check that an agent may put in force."""
    from hardwon.lessons.checks import past

    proven = (command for command in request.check.run_first if past.has_passed(ctx, request.project, command))
    return request.check._replace(strict=False, run_first=tuple(proven))


def _create(ctx: Context, identity: Identity, request: Request, source: Source, doubt: str) -> Lesson:
    content = {"text": request.text, "quote": source.words, "source": source.where}
    content |= {"audience": kinds.PREFERENCE.audience} | _details(ctx, request, request.project, always_check=True)
    stated = _entry(source.step, request.project, content)._replace(time=0)
    verdict = Entry("held", request.project, note=doubt) if doubt else Entry("approved", request.project, note="quoted")
    lesson = ledger.record(ctx, identity, stated, verdict)
    assert lesson, "an agent's statement outlives any tombstone"
    return lesson


def _amend(ctx: Context, known: Lesson, request: Request, source: Source, is_final: bool) -> Lesson:
    """Give an instruction that is in force its check. The person's own wording stays."""
    content = {} if is_final else {"text": request.text, "quote": source.words}
    content |= _details(ctx, request, request.project)
    current = known.detail | {"text": known.text}
    changes = {name: value for name, value in content.items() if current.get(name) != value}
    return ledger.append(ctx, known, Entry("edited", known.projects[0], content=changes)) if changes else known


def _rivals(ctx: Context, request: Request, lesson: Lesson) -> list[Lesson]:
    """Return the instructions that a new one takes the place of: the one named, and those that it contradicts."""
    named, check = request.replaces and request.replaces.id, request.check._replace(strict=False)
    return [
        other
        for other in twins.standing(ctx, request.project)
        if other.id not in (lesson.id, *lesson.overrides)
        and (
            other.id == named
            or twins.contradicts(request.text, other)
            or (check.declines and check == _check_of(other)._replace(strict=False))
        )
    ]


def _may_replace(ctx: Context, old: Lesson, source: Source) -> bool:
    """Whether an agent may replace an instruction. For the person's own, the quote must be newer and on its subject."""
    if not ledger.is_final(ctx, old):
        return True
    is_newer = source.step is not None and source.step.time >= old.last_seen - 1
    return is_newer and not _check_of(old).strict and twins.nearest(source.words, [old]) is not None


def _replacing(ctx: Context, lesson: Lesson, rivals: list[Lesson]) -> Outcome:
    for old in rivals:
        # The person's own later words are what retires it, whoever reports them.
        lesson = proposals.replace(ctx._replace(origin="user") if ledger.is_final(ctx, old) else ctx, old, lesson)
    clashes.report(ctx, None if rivals else [lesson])
    return Outcome(lesson, tuple(old for old in rivals if old.state == "active"))


def _retire_candidates(ctx: Context, lesson: Lesson, source: Source) -> None:
    """Retire what the miner holds of the same sentence, which would otherwise become a second instruction."""
    for text in requests.standing(source.words):
        mined = lessons.find(ctx, kinds.PREFERENCE.identity(requests.key(text)))
        if mined and mined.id != lesson.id and mined.state == "held" and not mined.proposal:
            proposals.replace(ctx, mined, lesson)


def _propose(
    ctx: Context, lesson: Lesson, request: Request, rivals: list[Lesson], source: Source, doubt: str, danger: str
) -> Lesson:
    """Attach whatever was asked for and is not in force, for the person to approve."""
    applied, wanted = _check_of(lesson), request.check
    content = {"check": wanted.as_json()} if wanted.as_json() and wanted != applied else {}
    everywhere = request.everywhere and GLOBAL not in lesson.projects
    changes = [f"replace {quoted(old.text, limits.NAME)}" for old in rivals] + ["apply in all projects"] * everywhere
    if content and wanted._replace(strict=applied.strict, run_first=applied.run_first) != applied:
        changes.append(f"have this check: {wanted.describe().rstrip('.')}")
    elif content:
        changes += ["be strict"] * (wanted.strict > applied.strict) + ["not be strict"] * (
            wanted.strict < applied.strict
        )
        if wanted.run_first != applied.run_first:
            changes.append(f"require {listed(wanted.run_first, 'and') if wanted.run_first else 'nothing'} first")
    if lesson.state == "held":
        doubt = doubt or ledger.entries(ctx, lesson.id, ["held"])[-1].note
        reason = "; ".join([doubt, *(f"it would {change}" for change in changes)])
    else:
        reason = f"the agent asks that it {', and '.join(changes)}" if changes else ""
    is_sourced = bool(source.where) and not danger and not rivals and not everywhere
    proposal = Proposal(reason, content, everywhere, tuple(old.id for old in rivals), is_sourced) if reason else None
    if proposal == proposals.of(lesson) or (not proposal and _still_asks(ctx, lesson)):
        return lesson
    return proposals.make(ctx, lesson, proposal)


def _still_asks(ctx: Context, lesson: Lesson) -> bool:
    """Whether the lesson's proposal asks for something that is not in force, and so outlasts a call for less."""
    earlier = proposals.of(lesson) or Proposal()
    rivals = [old for old in lessons.many(ctx, earlier.replaces) if old.id not in lesson.overrides]
    return (
        any(lesson.detail.get(name) != value for name, value in earlier.content.items())
        or (earlier.everywhere and GLOBAL not in lesson.projects)
        or any(old.state == "active" for old in rivals)
    )
