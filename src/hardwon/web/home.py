"""The first page, and the pages behind its figures for errors."""

from starlette.responses import Response

from hardwon.operations.browsing import errors, overview
from hardwon.web import charts
from hardwon.web.request import PageRequest


def first_page(request: PageRequest) -> Response:
    told = request.call(overview.read_briefing)
    return request.render("overview", **request.call(overview.overview), told=told, bars=charts.bars)


def error_list(request: PageRequest) -> Response:
    return request.render(
        "errors", **request.call(errors.find_errors), hints=request.call(errors.count_hints), bars=charts.bars
    )


def failures(request: PageRequest) -> Response:
    return request.render("failures", **request.call(errors.find_failures))


def hints(request: PageRequest) -> Response:
    return request.render("hints", found=request.call(errors.find_hints))


PAGES = {"/": first_page, "/errors": error_list, "/errors/failures": failures, "/errors/hints": hints}
