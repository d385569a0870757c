"""From what a check finds to what happens: decline once, let an insisting agent through, or only remind."""

from collections.abc import Iterator

from hardwon import kinds
from hardwon.clients import calls, edits
from hardwon.delivery.checks import Occasion
from hardwon.delivery.relevant import FILE_HEADING
from hardwon.lessons.checks.history import History
from hardwon.lessons.checks.judging import Call, Finding
from hardwon.lessons.checks.workspace import Site, Workspace
from hardwon.model.checks import Check
from hardwon.model.events import Event
from hardwon.model.ids import derived_id
from hardwon.model.lessons import Lesson, normalise
from hardwon.model.records import GLOBAL, Step, Trace
from hardwon.model.remarks import Remark
from hardwon.model.text import one_line, quoted
from hardwon.parsing import acts
from hardwon.parsing.edits import Edit
from hardwon.store import branch_spans, declined, log, projects, traces
from hardwon.store.checks import overridden
from hardwon.store.context import Context

_TEXT_CHARS = 500


class Enforcement:
    def __init__(self, ctx: Context, event: Event, *, asks_first: bool) -> None:
        """A client that does not ask first has its calls judged after they ran."""
        self._ctx, self._event, self._asks_first = ctx, event, asks_first
        place = event.place
        self._here = Site((place and projects.find(ctx, place)) or GLOBAL, "")
        if place:
            self._here = self._here._replace(root=place.folder, branch=place.branch)
        self._trace = traces.get(ctx, event.trace) or Trace(event.trace, "conversation", self._here.project, "", 0)
        sites = [self._here, Site(self._trace.project, self._trace.folder)]
        # After a call, the disk no longer shows what it found.
        self._workspace = Workspace(ctx, sites, on_disk=not ctx.remote and (event.moment != "step" or asks_first))
        self._changes = edits.of(event) if event.kind == "edit" else []

    def occasions(self, checks: list[tuple[Lesson, Check]], guarded: list[Lesson]) -> list[Occasion]:
        replaced = overridden(self._ctx, self._here.project)
        checks = [(lesson, check) for lesson, check in checks if lesson.id not in replaced]
        found = list(self._file_reminders(checks)) if self._event.moment == "step" else []
        if checks and (self._event.moment != "step" or not self._asks_first):
            found += self._of_findings(self._findings(checks))
        found += self._of_guards(guarded)
        if any(occasion.reason for occasion in found):
            # The call does not run, so it neither keeps nor breaks the other checks.
            return [occasion for occasion in found if occasion.reason]
        return found

    def _findings(self, checks: list[tuple[Lesson, Check]]) -> list[tuple[Lesson, Check, Finding]]:
        workspace, event = self._workspace, self._event
        here = workspace.own[0]
        if event.moment == "stop":
            doing = []
        elif event.kind == "edit":
            doing = acts.of_tool(self._changes, event.folder)
        else:
            [start] = acts.of_tool([Edit(calls.folder_of(event) or ".")], event.folder)[0].edits
            if not (doing := acts.of_line(event.action, start.path.rstrip("/"), here.root, workspace.home)):
                return []
        call = Call(doing, workspace, History(self._ctx, event.trace, here))
        judged = [(lesson, check, call.judge(check, lesson.reach)) for lesson, check in checks]
        for pattern in call.unjudged:
            message = f"The check `{pattern}` was skipped, as too slow or invalid. Fix it with `hardwon rules edit`."
            log.trouble(self._ctx.settings.home, f"hook {event.client}", message)
        return [(lesson, check, finding) for lesson, check, finding in judged if finding]

    def _of_findings(self, findings: list[tuple[Lesson, Check, Finding]]) -> Iterator[Occasion]:
        event, at_stop = self._event, self._event.moment == "stop"
        objecting = [
            (lesson, check, finding)
            for lesson, check, finding in findings
            if finding.verdict == "broken" or (finding.verdict == "reminder" and self._is_first(lesson.id, "reminder"))
        ]
        yield from (Occasion(lesson, "kept") for lesson, _, finding in findings if finding.verdict == "kept")
        can_hold = event.moment == "before_step" or (
            bool(objecting) and event.can_hold and self._is_first(self._turn())
        )
        for lesson, check, (verdict, what) in objecting:
            if verdict == "reminder":
                moment = "Held back once, as a reminder" if can_hold else "A reminder"
                words = f"{moment}. {_instruction(lesson)}"
                remark = None if can_hold else Remark(words, lesson.id, key=f"reminder {lesson.id}")
                yield Occasion(lesson, "reminded", "", words if can_hold else "", remark)
            elif can_hold and (at_stop or check.strict or self._is_first(lesson.id, self._call())):
                reason = f"{'Not finished' if at_stop else 'Declined'}, because {what}. {_instruction(lesson)}"
                yield Occasion(lesson, "stopped", what, reason, is_final=check.strict)
            else:
                yield Occasion(lesson, "broken", what, remark=self._of_breach(lesson, what))

    def _of_breach(self, lesson: Lesson, what: str) -> Remark:
        """Tell the person where the agent was warned and went on, and otherwise the agent."""
        event = self._event
        doing, key = "ended its turn", f"broken {lesson.id} {event.call or event.time}"
        if event.moment == "before_step":
            doing = "repeated a declined call"
        elif "person" not in event.listeners:
            subject = "Your last turn" if event.moment == "stop" else "Your last call"
            return Remark(f"{subject} broke an instruction, because {what}. {_instruction(lesson)}", lesson.id, key=key)
        instruction = quoted(lesson.text, _TEXT_CHARS)
        return Remark(
            f"The agent {doing}, against your instruction {instruction} ({lesson.id}): {what}.", to="person", key=key
        )

    def _file_reminders(self, checks: list[tuple[Lesson, Check]]) -> Iterator[Occasion]:
        opened = acts.of_tool(map(Edit, self._event.paths), self._event.folder)[0].edits
        for lesson, check in checks:
            names = (self._workspace.match(lesson.reach, self._workspace.real(one.path), check.files) for one in opened)
            if check.is_file_reminder and any(names) and self._is_first(lesson.id, "file"):
                yield Occasion(lesson, "reminded", remark=Remark(_instruction(lesson), lesson.id, heading=FILE_HEADING))

    def _of_guards(self, guarded: list[Lesson]) -> Iterator[Occasion]:
        """A guard is advice, not an instruction: it declines once in a conversation, and nobody is told of a retry."""
        event = self._event
        step = Step(event.trace, event.action, "command", event.tool, agent=event.agent, time=event.time)
        for lesson in guarded:
            if any(site.is_reached_by(lesson.reach) for site in self._workspace.own):
                from hardwon.delivery import guards

                if reason := guards.objection(self._ctx, self._trace, step, lesson):
                    name = derived_id("guard", event.trace, event.agent, lesson.id)
                    is_first = declined.is_first(self._ctx.settings.home, name)
                    yield Occasion(lesson, "stopped", reason=reason) if is_first else Occasion(lesson, "broken")

    def _is_first(self, *about: str) -> bool:
        """Whether this agent is held back or reminded about this for the first time."""
        event = self._event
        name = derived_id("declined", event.trace, event.agent, *about)
        return declined.is_first(self._ctx.settings.home, name, derived_id("attempt", event.call or event.time))

    def _call(self) -> str:
        """Return what makes two calls the same one. Only a hash of it is kept."""
        return repr(self._changes) if self._event.kind == "edit" else " ".join(self._event.action.split())

    def _turn(self) -> str:
        return f"turn {branch_spans.last_prompt_number(self._ctx, self._event.trace)}"


def _instruction(lesson: Lesson) -> str:
    """Return an instruction with the person's own words, where those are not its text."""
    quote, text = kinds.PREFERENCE.detail(lesson).quote, one_line(lesson.text, _TEXT_CHARS)
    if not quote or normalise(quote) == normalise(lesson.text):
        return f"The user's instruction ({lesson.id}): {quoted(lesson.text, _TEXT_CHARS)}"
    return f"The user said {quoted(quote, _TEXT_CHARS)}, which was remembered as: {text} ({lesson.id})"
