"""The pages and actions for instructions. In their forms, each field of a check holds one value a line."""

import re
from collections.abc import Mapping

from starlette.responses import Response

from hardwon.lessons.checks import validation
from hardwon.model import limits
from hardwon.model.checks import Check
from hardwon.model.errors import InvalidInput
from hardwon.model.records import Json
from hardwon.model.text import quoted
from hardwon.operations.browsing import instructions
from hardwon.store.projects import EVERY
from hardwon.web import charts
from hardwon.web.request import PageRequest

_FIELD_NAME = re.compile("`[^`]*`|" + "|".join(rf"\b({name})\b" for name in Check._fields if "_" in name))


def instruction_list(request: PageRequest) -> Response:
    return request.render("instructions", **request.call(instructions.find_instructions, with_sources=True))


def instruction(request: PageRequest) -> Response:
    found = request.call(instructions.read_instruction)
    return request.render("instruction", **found, fields=_as_fields(found), bars=charts.bars)


def record(request: PageRequest) -> Response:
    return request.render("occasions", **request.call(instructions.find_occasions))


def new_form(request: PageRequest) -> Response:
    here = request.call(instructions.unknown_project)
    where = "" if here and "project" not in request.query else request.project
    return request.render("instruction_form", rule=None, here=here, fields={"where": where})


def edit_form(request: PageRequest) -> Response:
    found = request.call(instructions.read_instruction)
    if not found["is_stated"]:
        return request.redirect(request.url("lessons", found["lesson"].id))
    return request.render("instruction_form", **found, fields=_as_fields(found))


def trial(request: PageRequest) -> Response:
    """A check that is still being typed is often faulty, so a fault is this page's answer and no error."""
    try:
        tried = request.call(
            instructions.try_check, check=_check_in(request.query), project=request.query.get("where", request.project)
        )
    except InvalidInput as error:
        return request.render("trial", tried={}, fault=str(error))
    return request.render("trial", tried=tried, fault="")


def add(request: PageRequest) -> Response:
    where = request.arguments.get("where", request.project)
    lesson, replaced, _ = request.call(instructions.add_instruction, check=_check_in(request.arguments), project=where)
    fates = ("is now retired", "stays in force elsewhere")
    ended = [
        f"It replaces {quoted(old.text, limits.NAME)}, which {fates[old.id in lesson.overrides]}." for old in replaced
    ]
    return request.done(request.url("instructions", lesson.id), "Added. It applies from now on.", *ended)


def edit(request: PageRequest) -> Response:
    rule = request.call(instructions.edit_instruction, check=_check_in(request.arguments))
    return request.done(request.url("instructions", rule["id"]), "Saved.")


def pause(request: PageRequest) -> Response:
    rule = request.call(instructions.pause_instruction)
    notice = "Paused. No agent is told it, and nothing is checked." if rule["state"] == "paused" else "Resumed."
    return request.done(request.url("instructions", rule["id"]), notice)


def share(request: PageRequest) -> Response:
    rule = request.call(instructions.share_instruction)
    notice = "It goes out with the next `hardwon sync`." if rule["projects"] else "Rule files can now hold it."
    return request.done(request.url("instructions", rule["id"]), f"Shared. {notice}")


def _check_in(fields: Mapping[str, str]) -> Json:
    """Return the check that a form holds. A fault in it is worded for the form."""
    given = {name: [line for line in fields.get(name, "").splitlines() if line.strip()] for name in Check._fields}
    try:
        return validation.parse(given | {"strict": bool(given["strict"])}).as_json()
    except InvalidInput as error:
        fault = str(error).removeprefix("check: ").replace("as a list", "on separate lines")
        fault = _FIELD_NAME.sub(lambda found: _label(found[0]) if found.lastindex else found[0], fault)
        raise InvalidInput(fault[0].upper() + fault[1:]) from None


def _label(field: str) -> str:
    return f"“{field.replace('_', ' ').capitalize()}”"


def _as_fields(found: Json) -> dict[str, str]:
    """Return what the form holds for a stored instruction."""
    rule, check = found["rule"], Check.of(found["rule"]["check"])
    lines = {name: "\n".join(value) for name, value in check._asdict().items() if isinstance(value, tuple)}
    where = EVERY if rule["everywhere"] else found["lesson"].projects[0]
    return lines | {"strict": "1" if check.strict else "", "where": where}


PAGES = {
    "/instructions": instruction_list,
    "/instructions/new": new_form,
    "/instructions/record": record,
    "/instructions/trial": trial,
    "/instructions/{id}": instruction,
    "/instructions/{id}/change": edit_form,
}
ACTIONS = {
    "/instructions/{id}/edit": edit,
    "/instructions/{id}/pause": pause,
    "/instructions/{id}/share": share,
    "/add-instruction": add,
}
