"""The files that say which calls have been declined once."""

import time

from hardwon.store import declined

DAY = 24 * 3600


def test_a_declined_call_is_remembered_for_a_week(tmp_path, monkeypatch):
    home, now = str(tmp_path), time.time()
    assert declined.is_first(home, "push")
    for days, is_forgotten in ((0, False), (6, False), (8, True)):
        monkeypatch.setattr(time, "time", lambda days=days: now + days * DAY)
        assert declined.is_first(home, f"another after {days} days")
        assert declined.is_first(home, "push") == is_forgotten
