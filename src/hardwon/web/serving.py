"""Running the pages on loopback until the person stops them."""

import mimetypes
import secrets
import signal
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from threading import Event, Thread

import uvicorn

from hardwon.model import network
from hardwon.model.errors import StoreError
from hardwon.model.settings import Settings
from hardwon.operations import upkeep
from hardwon.operations.session import current_place
from hardwon.store.context import Context
from hardwon.store.opening import Store
from hardwon.web import app

CHORES = (*upkeep.QUICK, "knowledge.analysis.run_if_due", "operations.browsing.duplicate_cache.compare_all")
AT_START = (*CHORES, "operations.browsing.overview.warm_up")
_CHORE_SECONDS = 20
_HOST = "127.0.0.1"


def serve(settings: Settings, port: int, announce: Callable[[str], None]) -> None:
    """Serve the pages until stopped. `announce` is given the address once it can be opened."""
    # The Windows registry may call scripts plain text, which a browser then refuses to run.
    mimetypes.add_type("text/javascript", ".js")
    key = secrets.token_urlsafe(24)
    with closing(network.listen(_HOST, port)) as listener, closing(Store(settings)) as store:
        with store.connection() as db:
            upkeep.run(Context(db, settings), AT_START)
        web = app.build(store, key, partial(current_place, settings))
        # No access log: each line would hold the key.
        config = uvicorn.Config(
            web, log_config=None, access_log=False, lifespan="off", ws="none", timeout_graceful_shutdown=2
        )
        server = uvicorn.Server(config)
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, server.handle_exit)
        stopped = Event()
        Thread(target=_do_chores, args=(store, stopped), daemon=True).start()
        announce(f"http://{_HOST}:{listener.getsockname()[1]}/{key}/")
        server.run([listener])
        stopped.set()


def _do_chores(store: Store, stopped: Event) -> None:
    while not stopped.wait(_CHORE_SECONDS):
        # The pages tell the person of a store that is out of reach.
        with suppress(StoreError), store.connection() as db:
            upkeep.run(Context(db, store.settings), CHORES)
