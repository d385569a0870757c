"""A person's answer to the question that a blocked loop asks."""

from typing import Annotated

from hardwon.loops import editing
from hardwon.loops.entries import Entry
from hardwon.loops.markup import tidy
from hardwon.model import limits
from hardwon.model.errors import InvalidInput, Refused
from hardwon.model.ids import derived_id
from hardwon.operations.arguments import Arg
from hardwon.operations.browsing.common import require_version
from hardwon.operations.declare import Name, operation
from hardwon.store.context import Context

_OTHER_QUESTION = (
    "Your answer was not sent: the question has changed since you opened the page. "
    "Read the new one, and send your answer again if it still fits."
)


def version_of(editor: editing.LoopEditor) -> str:
    """Return a mark for the open question. The same words asked after another step are another question."""
    return derived_id(editor.trace.id, editor.state.current_step, *editor.document.open_blockers())


@operation
def answer_blocker(
    ctx: Context, session_id: Name, user_input: Annotated[str, Arg(least=0)], version: Name = ""
) -> None:
    """Resume a loop, provided that it still asks the question of that `version`."""
    if not (answer := tidy(user_input, limits.PROSE)):
        raise InvalidInput("Type an answer first.")
    with editing.editing(ctx, session_id) as editor:
        if editor.state.status != "BLOCKED":
            raise Refused(
                "This loop is not blocked any more, so it needs no answer. It may have been answered already."
            )
        require_version(version, version_of(editor), _OTHER_QUESTION)
        editor.add(Entry("answer", answer))
