"""What can be read. No page changes anything."""

from starlette.responses import Response

from hardwon.operations.browsing import knowledge, lessons, overview, review, traces, work
from hardwon.web import charts, drawing
from hardwon.web.visit import Visit

_OWN_PAGES = {"lesson": ("lessons",), "trace": ("traces",), "step": ("steps",), "wiki": ("knowledge", "wiki")}


def home(visit: Visit) -> Response:
    found = visit.call(overview.overview)
    return visit.show(
        "overview",
        **found,
        failure_chart=charts.bars(found["period"], found["failures"]),
        hint_chart=charts.bars(found["period"], found["hints"]),
    )


def lesson_list(visit: Visit) -> Response:
    return visit.show("lessons", found=visit.call(lessons.find_lessons))


def lesson(visit: Visit) -> Response:
    return visit.show("lesson", **visit.call(lessons.read_lesson))


def merge_choice(visit: Visit) -> Response:
    return visit.show("merge", **visit.call(lessons.merge_candidates))


def review_queues(visit: Visit) -> Response:
    return visit.show("review", **visit.call(review.review_queues))


def rule_file(visit: Visit) -> Response:
    return visit.show("rules", **visit.call(review.preview_rules))


def trace_list(visit: Visit) -> Response:
    return visit.show("traces", found=visit.call(traces.find_traces))


def trace(visit: Visit) -> Response:
    return visit.show("trace", **visit.call(traces.read_trace))


def step(visit: Visit) -> Response:
    found = visit.call(traces.find_step)
    return visit.go(f"{visit.url('traces', found.trace, page=traces.page_of(found.number))}#step-{found.number}")


def work_in_progress(visit: Visit) -> Response:
    return visit.show("work", loops=visit.call(work.find_loops), branches=visit.call(work.find_branches))


def loop(visit: Visit) -> Response:
    return visit.show("loop", **visit.call(work.read_brain))


def knowledge_index(visit: Visit) -> Response:
    return visit.show("knowledge", **visit.call(knowledge.find_knowledge), types=knowledge.TYPES)


def wiki_page(visit: Visit) -> Response:
    return visit.show("wiki", **visit.call(knowledge.read_wiki))


def graph(visit: Visit) -> Response:
    found = visit.call(knowledge.read_node)
    around = found["node"], found["neighbours"].rows
    pictures = {"sideways": drawing.sideways(*around), "upright": drawing.upright(*around)}
    return visit.show("graph", **found, paths=_OWN_PAGES, pictures=pictures)


def record(visit: Visit) -> Response:
    found = visit.call(knowledge.read_node)
    own_page = None if found["entity"] else _OWN_PAGES.get(found["node"].kind)
    return visit.go(visit.url(*own_page or ("knowledge", "graph"), found["node"].id))


ROUTES = {
    "/": home,
    "/lessons": lesson_list,
    "/lessons/{id}": lesson,
    "/lessons/{id}/merge": merge_choice,
    "/review": review_queues,
    "/review/rules": rule_file,
    "/traces": trace_list,
    "/traces/{id}": trace,
    "/steps/{id}": step,
    "/work": work_in_progress,
    "/work/loop": loop,
    "/knowledge": knowledge_index,
    "/knowledge/wiki/{id}": wiki_page,
    "/knowledge/graph/{id}": graph,
    "/records/{id}": record,
}
