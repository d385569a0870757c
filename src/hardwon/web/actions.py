"""What can be changed. Each is a POST that ends in a redirect, so that reloading repeats nothing."""

from starlette.responses import Response

from hardwon.model.text import counted, one_line
from hardwon.operations import oversight
from hardwon.operations.browsing import lessons, review
from hardwon.operations.tools import loops, memory_insights
from hardwon.web.visit import Visit

_SETTLED = {"approve": "Approved", "retire": "Retired", "share": "Shared with the team"}


def settle(visit: Visit) -> Response:
    record = visit.call(oversight.settle)
    verdict = _SETTLED.get(visit.given["decision"], "Settled")
    return visit.done(visit.url("lessons", record["id"]), f"{verdict}: {one_line(record['instruction'], 120)}")


def edit(visit: Visit) -> Response:
    return visit.done(visit.url("lessons", visit.call(lessons.edit_lesson).id), "Saved.")


def guard(visit: Visit) -> Response:
    about_hooks = visit.call(lessons.guard_lesson)
    return visit.done(visit.url("lessons", visit.given["id"]), "The guard was changed.", *about_hooks)


def merge(visit: Visit) -> Response:
    kept = visit.call(lessons.merge_lessons)
    return visit.done(visit.url("lessons", kept.id), f"Merged. Together they have a count of {kept.confidence:,}.")


def keep_apart(visit: Visit) -> Response:
    visit.call(review.keep_apart)
    return visit.done(visit.url("review"), "Kept apart.")


def forget(visit: Visit) -> Response:
    visit.call(lessons.forget_lesson)
    return visit.done(visit.url("lessons"), "Forgotten for good.")


def dismiss(visit: Visit) -> Response:
    visit.call(memory_insights.mem_dismiss_insight)
    return visit.done(visit.url("review"), "Dismissed.")


def write_rules(visit: Visit) -> Response:
    written = visit.call(review.write_rules)
    preview = visit.url("review", "rules", target=visit.given.get("target"), personal=visit.given.get("personal"))
    return visit.done(preview, f"Wrote {counted(written['rule_count'], 'rule')} to {written['path']}.")


def answer(visit: Visit) -> Response:
    visit.call(loops.resume_loop)
    notice = "Your answer is in the loop's notes. Tell the agent to carry on."
    return visit.done(visit.url("work", "loop", session_id=visit.given["session_id"]), notice)


ROUTES = {
    "/lessons/{id}/settle": settle,
    "/lessons/{id}/edit": edit,
    "/lessons/{id}/guard": guard,
    "/lessons/{id}/merge-into": merge,
    "/lessons/{id}/keep-apart": keep_apart,
    "/lessons/{id}/forget": forget,
    "/insights/{id}/dismiss": dismiss,
    "/review/rules/write": write_rules,
    "/work/loop/answer": answer,
}
