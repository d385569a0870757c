"""Running work that needs the store in threads, no more of them than it has connections."""

from collections.abc import Callable
from typing import TypeVar

import anyio.to_thread
from anyio.lowlevel import RunVar

from hardwon.store.opening import POOL_SIZE, all_busy
from hardwon.store.sqlite import PATIENCE_SECONDS

T = TypeVar("T")

_free: RunVar[anyio.Semaphore] = RunVar("free workers")


async def run(work: Callable[[], T]) -> T:
    """Wait in the event loop, first come first served: threads that waited for a connection would slow the others."""
    if (free := _free.get(None)) is None:
        _free.set(free := anyio.Semaphore(POOL_SIZE, fast_acquire=True))
    try:
        with anyio.fail_after(PATIENCE_SECONDS):
            await free.acquire()
    except TimeoutError:
        raise all_busy() from None
    try:
        return await anyio.to_thread.run_sync(work)
    finally:
        free.release()
