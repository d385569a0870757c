"""How an entry point on this machine gets its Context."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager

from hardwon.model.lessons import Origin
from hardwon.model.records import Place
from hardwon.model.settings import Settings
from hardwon.operations import upkeep
from hardwon.store import places
from hardwon.store.context import Context
from hardwon.store.opening import connect


def current_place(settings: Settings, folder: str = "") -> Place | None:
    try:
        return places.detect(folder or os.getcwd(), settings.user_home)
    except FileNotFoundError:  # the working folder has been deleted
        return None


@contextmanager
def local_context(settings: Settings, origin: Origin, folder: str = "") -> Iterator[Context]:
    """An open store that has caught up with its quick chores, and the project of `folder` or the working folder."""
    with closing(connect(settings)) as db:
        ctx = Context(db, settings, current_place(settings, folder), origin)
        upkeep.run(ctx, upkeep.QUICK)
        yield ctx
