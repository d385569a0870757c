"""What `log_step` costs at step 100 and at step 10,000 of one loop that is compacted when warned.

Two scratch stores are brought to just before those steps. Then they take turns logging the same real steps, so that
both see the same machine. The cost is CPU time in this process, without the protocol's fixed share.
"""

import statistics
import sys
import time
from contextlib import ExitStack
from itertools import cycle, islice

from benchmarks.common import read_lines, scratch_home
from hardwon.loops.markup import count_words
from hardwon.operations.session import local_context
from hardwon.operations.tools import loops
from hardwon.store.opening import load_settings

EARLY, LATE, WINDOW = 100, 10_000, 100
MOST_RATIO = 2
SUMMARY = "The parser streams its rows now, and the load test still needs a larger fixture to run. " * 12


def log(ctx, step, number):
    """Returns the CPU milliseconds of `log_step` alone."""
    strategy = f"Try approach {number}" if step["failed"] else ""
    started = time.process_time()
    reply = loops.log_step(
        ctx, "long", step["action"].strip() or step["tool"], step["output"], step["failed"], strategy
    )
    spent = time.process_time() - started
    if "\n\nWARNING:" in reply:
        loops.compact_memory(ctx, "long", SUMMARY)
    return 1000 * spent


def loop_before(stack, middle, steps):
    env = stack.enter_context(scratch_home())
    ctx = stack.enter_context(local_context(load_settings(env), "agent", env["HOME"]))
    loops.init_loop(ctx, "long", "Keep working.")
    for number, step in enumerate(islice(cycle(steps), middle - WINDOW // 2)):
        log(ctx, step, number)
    return ctx


def main():
    steps = [step for task in read_lines("trajectories/developer-sessions.jsonl.gz") for step in task["steps"]]
    with ExitStack() as stack:
        stores = {middle: loop_before(stack, middle, steps[:-WINDOW]) for middle in (EARLY, LATE)}
        costs = {middle: [] for middle in stores}
        for n, step in enumerate(steps[-WINDOW:]):
            # Alternating, since whichever goes second finds the step's analysis cached.
            for middle in sorted(stores, reverse=bool(n % 2)):
                costs[middle].append(log(stores[middle], step, LATE + n))
        for middle, ctx in stores.items():
            words = count_words(loops.read_loop(ctx, "long"))
            mean, median = statistics.mean(costs[middle]), statistics.median(costs[middle])
            print(f"around step {middle:>6,}: mean {mean:.2f} ms, median {median:.2f} ms of CPU; {words:,} words")
    ratio = statistics.mean(costs[LATE]) / statistics.mean(costs[EARLY])
    print(f"ratio of means: {ratio:.2f} (at most {MOST_RATIO})")
    sys.exit(ratio > MOST_RATIO)


if __name__ == "__main__":
    main()
