"""The one clock. A time is a whole number of milliseconds since 1970, in UTC."""

import time

SECOND = 1000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR

_fixed: int | None = None


def now() -> int:
    return time.time_ns() // 1_000_000 if _fixed is None else _fixed


def fix(moment: int | None) -> None:
    """Hold the whole process at `moment`, as tests and replays do; None lets it run again."""
    global _fixed
    _fixed = moment


def iso(moment: int) -> str:
    """`2026-03-02T09:15:00.000Z`"""
    seconds, millis = divmod(moment, SECOND)
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds)) + f".{millis:03d}Z"


def parse(text: str) -> int:
    """Read an ISO 8601 date or time, taking UTC where it names no zone. Raises ValueError."""
    from datetime import UTC, datetime

    moment = datetime.fromisoformat(text.strip())
    return round((moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp() * SECOND)


def age(moment: int) -> str:
    """How long ago, in one short word: `just now`, `5m`, `3h`, `2d`, `1w`, `4mo`, `1y`."""
    elapsed = now() - moment
    for unit, size in (("y", 365 * DAY), ("mo", 30 * DAY), ("w", 7 * DAY), ("d", DAY), ("h", HOUR), ("m", MINUTE)):
        if abs(elapsed) >= size:
            return f"{'+' if elapsed < 0 else ''}{(2 * abs(elapsed) + size) // (2 * size)}{unit}"
    return "just now"
