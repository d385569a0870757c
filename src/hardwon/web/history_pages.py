"""The handlers of the pages about the past: the search, conversations, commits, and the way to any record."""

from starlette.responses import Response

from hardwon.model.lessons import Lesson
from hardwon.model.passages import Passage
from hardwon.model.records import Observation, Step, Trace, WikiPage
from hardwon.operations.browsing import search, traces
from hardwon.web.request import PageRequest


def results(request: PageRequest) -> Response:
    return request.render("search", **request.call(search.search))


def trace_list(request: PageRequest) -> Response:
    return request.render("traces", found=request.call(traces.find_traces))


def trace(request: PageRequest) -> Response:
    return request.render("trace", **request.call(traces.read_trace))


def step(request: PageRequest) -> Response:
    trace_id, place = request.call(traces.find_place)
    return request.redirect(f"{request.url('traces', trace_id, step=place)}#step-{place}")


def commit(request: PageRequest) -> Response:
    return request.render("commit", **request.call(search.read_commit))


def record(request: PageRequest) -> Response:
    match found := request.call(search.find_record):
        case Lesson():
            parts = ["lessons", found.id]
        case Trace():
            parts = ["traces", found.id]
        case Passage(trace=None):
            parts = ["search", "commits", found.whole]
        case Step() | Passage():
            parts = ["steps", found.id]
        case WikiPage():
            parts = ["knowledge", "wiki", found.id]
        case Observation():
            parts = ["knowledge", "graph", found.entity]
        case _:
            parts = ["knowledge", "graph", found.id]
    return request.redirect(request.url(*parts))


ROUTES = {
    "/search": results,
    "/traces": trace_list,
    "/traces/{id}": trace,
    "/steps/{id}": step,
    "/search/commits/{id}": commit,
    "/records/{id}": record,
}
