"""Made-up developer notes of about 35 tokens. Each query stands word for word in one note of a hundred.

That suits the peer that only matches substrings, and makes all replies ten hits long.
"""

import itertools
import random

_SERVICES = ["checkout", "identity", "catalog", "ingest", "notifier", "ledger", "reports", "uploads", "admin", "router"]
_SUBJECTS = [
    *("request timeout", "session cache", "message queue", "health check", "access policy"),
    *("nightly export", "worker pool", "config loader", "disk quota", "release script"),
]
_FAULTS = ["hangs for minutes", "loses updates", "runs twice", "crashes at once", "reports old numbers", "slows down"]
_TIMES = [
    *("the replica lags", "a certificate expires", "the disk is nearly full", "Kafka rebalances"),
    *("a deploy is rolled back", "the proxy closes idle sockets", "daylight saving ends", "a user has no email"),
]
_REMEDIES = [
    *("retry with jitter", "hold a row lock", "cap the batch size", "upgrade the client"),
    *("store times in UTC", "check the input early", "close the cursor", "split the job"),
]

QUERIES = [" ".join(pair) for pair in itertools.product(_SERVICES, _SUBJECTS)]


def notes(first, end):
    """Texts by key."""
    return {f"m{number:06}": _note(number) for number in range(first, end)}


def _note(number):
    chance = random.Random(number)
    fault, time, remedy, service = map(chance.choice, (_FAULTS, _TIMES, _REMEDIES, _SERVICES))
    return (
        f"The {QUERIES[number % len(QUERIES)]} {fault} whenever {time}; the team chose to {remedy}"
        f" in lib/{service}/jobs.py, after the discussion on ticket {2000 + number}."
    )
