"""What a server does besides answering: opening the store, logging, hooks, and chores in the background."""

import logging
import sys
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from hardwon import __version__
from hardwon.model.errors import StoreError
from hardwon.model.records import Place
from hardwon.model.settings import Settings
from hardwon.operations import upkeep
from hardwon.server import hooks
from hardwon.store.context import Context
from hardwon.store.opening import Store

CHORE_SECONDS = 60.0
EAGER_SECONDS = 2.0
_LEVELS = {"debug": logging.DEBUG, "info": logging.INFO, "warn": logging.WARNING, "error": logging.ERROR}

logger = logging.getLogger("hardwon")


@contextmanager
def running(settings: Settings, where: str, place: Place | None = None) -> Iterator[Store]:
    """Start logging and the chores, and yield the store. While it cannot be opened, each call says why."""
    logging.basicConfig(stream=sys.stderr, format="%(name)s: %(message)s", level=logging.WARNING)
    logger.setLevel(_LEVELS[settings.log_level])
    stopped = threading.Event()
    with closing(Store(settings)) as store, hooks.answering(settings.home):
        if settings.original_database:
            _do(store, upkeep.FIRST, place)
        threads = [
            threading.Thread(target=work, args=(store, place, stopped), name=work.__name__, daemon=True)
            for work in (_keep_up, _keep_up_eagerly)
        ]
        for thread in threads:
            thread.start()
        logger.info("%s serving on %s", __version__, where)
        try:
            yield store
        finally:
            stopped.set()
            for thread in threads:
                thread.join(timeout=0.5)


def _keep_up(store: Store, place: Place | None, stopped: threading.Event) -> None:
    pause = min(max(store.settings.analysis_minutes * 60, 1), CHORE_SECONDS)
    while True:
        _do(store, upkeep.QUICK + upkeep.BACKGROUND, place)
        _release_memory()
        if stopped.wait(pause):
            return


def _release_memory() -> None:
    """Hand freed memory back to the system. glibc would keep, for each thread, the most that it ever needed."""
    if sys.platform == "linux":
        with suppress(ImportError, OSError, AttributeError):  # such as with another C library
            import ctypes

            ctypes.CDLL(None).malloc_trim(0)


def _keep_up_eagerly(store: Store, place: Place | None, stopped: threading.Event) -> None:
    # Waiting first leaves the handshake the whole machine. An outage is logged by the other thread.
    while not stopped.wait(EAGER_SECONDS):
        with suppress(StoreError), store.connection() as db:
            upkeep.run(Context(db, store.settings, place), upkeep.EAGER)


def _do(store: Store, chores: tuple[str, ...], place: Place | None) -> None:
    try:
        with store.connection() as db:
            upkeep.run(Context(db, store.settings, place), chores)
            db.release_memory()
    except StoreError as error:
        logger.error("%s", error)
