"""Where the turns of a recorded conversation end, which no transcript marks in a way that has lasted."""

from collections.abc import Iterable, Iterator

from hardwon.model.events import Event


def settled(events: Iterable[Event]) -> Iterator[Event]:
    """A reader gives a stop for each thing that the agent says. This keeps each turn's last, with the final answer.

    A subagent's brief is not the person's prompt, nor its report the answer, so both are dropped.
    """
    stop: Event | None = None
    asked = ""
    for event in events:
        if event.agent and event.moment != "step":
            continue
        if stop and (event.moment == "prompt" or event.conversation != stop.conversation):
            yield stop
            stop = None
        if event.moment == "stop":
            stop = event
        elif event.moment == "step":
            stop = stop and stop._replace(action="", time=event.time)
            yield event
        # Some clients write a prompt in two forms.
        elif event.moment != "prompt" or event.action != asked:
            yield event
        asked = event.action if event.moment == "prompt" else ""
    if stop:
        yield stop
