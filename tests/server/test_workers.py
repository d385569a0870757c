"""Calls that find every connection in use wait, but not for ever."""

import threading

import anyio
import pytest

from hardwon.model.errors import StoreBusy
from hardwon.server import workers
from hardwon.store.opening import POOL_SIZE


def test_a_call_waits_for_a_free_worker_and_gives_up_in_the_end(monkeypatch):
    monkeypatch.setattr(workers, "PATIENCE_SECONDS", 0.05)
    release, ran = threading.Event(), []

    async def crowd():
        async with anyio.create_task_group() as group:
            for _ in range(POOL_SIZE):
                group.start_soon(workers.run, release.wait)
            await anyio.wait_all_tasks_blocked()
            try:
                with pytest.raises(StoreBusy, match="busy for too long"):
                    await workers.run(lambda: ran.append("refused"))
                monkeypatch.undo()
                group.start_soon(workers.run, lambda: ran.append("waited"))
                await anyio.wait_all_tasks_blocked()
                assert not ran
            finally:
                release.set()

    anyio.run(crowd)
    assert ran == ["waited"]


def test_failed_work_frees_its_worker():
    async def fail_often():
        for _ in range(POOL_SIZE + 1):
            with pytest.raises(ZeroDivisionError):
                await workers.run(lambda: 1 / 0)

    anyio.run(fail_often)
