"""The handlers of the pages. None of them changes anything."""

from starlette.responses import Response

from hardwon.operations.browsing import knowledge, lessons, merges, review, rule_files, work
from hardwon.web import drawing, history_pages, home, instructions
from hardwon.web.request import PageRequest


def lesson_list(request: PageRequest) -> Response:
    return request.render("lessons", found=request.call(lessons.find_lessons))


def lesson(request: PageRequest) -> Response:
    return request.render("lesson", **request.call(lessons.read_lesson))


def merge_choice(request: PageRequest) -> Response:
    if request.query.get("target"):
        return request.render("merge_preview", **request.call(merges.preview_merge))
    return request.render("merge", **request.call(merges.merge_candidates))


def forgetting(request: PageRequest) -> Response:
    return request.render("forget", **request.call(lessons.preview_forgetting))


def review_queues(request: PageRequest) -> Response:
    return request.render("review", **request.call(review.review_queues), outdated=request.call(review.outdated_files))


def rule_file(request: PageRequest) -> Response:
    return request.render("rules", **request.call(rule_files.preview_rules))


def work_in_progress(request: PageRequest) -> Response:
    return request.render("work", loops=request.call(work.find_loops), branches=request.call(work.find_branches))


def loop(request: PageRequest) -> Response:
    return request.render("loop", **request.call(work.read_brain))


def knowledge_index(request: PageRequest) -> Response:
    return request.render("knowledge", **request.call(knowledge.find_knowledge), types=knowledge.TYPES)


def wiki_page(request: PageRequest) -> Response:
    return request.render("wiki", **request.call(knowledge.read_wiki))


def graph(request: PageRequest) -> Response:
    found = request.call(knowledge.read_node)
    around = found["node"], found["neighbours"].rows
    pictures = {"sideways": drawing.sideways(*around), "upright": drawing.upright(*around)}
    return request.render("graph", **found, pictures=pictures)


ROUTES = {
    **home.PAGES,
    **instructions.PAGES,
    "/lessons": lesson_list,
    "/lessons/{id}": lesson,
    "/lessons/{id}/merge": merge_choice,
    "/lessons/{id}/forget": forgetting,
    "/review": review_queues,
    "/review/rules": rule_file,
    **history_pages.ROUTES,
    "/work": work_in_progress,
    "/work/loop": loop,
    "/knowledge": knowledge_index,
    "/knowledge/wiki/{id}": wiki_page,
    "/knowledge/graph/{id}": graph,
}
