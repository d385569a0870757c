"""How often the gate changes real text that holds no live secret, and what it costs.

python -m benchmarks.redaction [--show]
"""

import sys
import time
from collections import Counter

from benchmarks.common import read_lines
from hardwon.model import limits
from hardwon.store import gate

SETS = ("developer-sessions", "swebench-verified")
AWKWARD = (
    *("password=", 'token="a ', "mysql ", "curl -u ", "://a:b@", "eyJ", "\x1b]", "-----BEGIN PRIVATE KEY-----"),
    *("key ", "key=", "a login -p x\n", "Key  Token\n", " Ab1!", "aB3/"),
)


def timed(text):
    started = time.process_time()
    return gate.clean(text, limits.TEXT), time.process_time() - started


def main():
    steps = [step for name in SETS for task in read_lines(f"trajectories/{name}.jsonl.gz") for step in task["steps"]]
    places = Counter()
    for field in ("action", "output"):
        texts = [gate.repair(step[field] or "") for step in steps]
        cleaned, seconds = zip(*map(timed, texts), strict=True)
        changed = [(before, after) for before, after in zip(texts, cleaned, strict=True) if before != after]
        print(
            f"{field}s: {len(changed)} of {len(texts):,} changed ({len(changed) / len(texts):.2%}),"
            f" {1e6 * sum(seconds) / len(texts):.0f} µs of CPU each"
        )
        for before, after in changed:
            at = next(n for n, (old, new) in enumerate(zip(before + " ", after, strict=False)) if old != new)
            places[before[max(at - 30, 0) : at + 40]] += 1
    growth = max(timed(unit * (200_000 // len(unit)))[1] / timed(unit * (20_000 // len(unit)))[1] for unit in AWKWARD)
    print(f"ten times the most awkward text takes {growth:.1f} times as long")
    if "--show" in sys.argv:
        for place, count in places.most_common():
            print(count, repr(place))


if __name__ == "__main__":
    main()
