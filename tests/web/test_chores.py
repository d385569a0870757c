from hardwon.operations import upkeep
from hardwon.web import serving


def test_every_chore_of_the_pages_runs_without_trouble(machine):
    """Chores are named by strings, so only running them shows that one has moved."""
    with machine.context() as ctx:
        upkeep.run(ctx, serving.AT_START)
    log = machine.data / "hardwon.log"
    assert (log.read_text() if log.exists() else "") == ""
