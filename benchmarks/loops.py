"""What `log_step` costs at step 100 and at step 10,000 of a loop that is compacted, or 1,000 of one that is not.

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

EARLY, LATE, LATE_UNCOMPACTED, WINDOW = 100, 10_000, 1_000, 100
MOST_RATIO = 2
SUMMARY = "The parser streams its rows now, and the load test still needs a larger fixture to run. " * 12


def log(ctx, step, number, compacts):
    """Returns the CPU milliseconds of `log_step` alone."""
    strategy = f"Try approach {number}" if step["failed"] else ""
    started = time.process_time()
    reply = loops.log_step(
        ctx, "long", step["action"].strip() or step["tool"], step["output"], step["failed"], strategy
    )
    spent = time.process_time() - started
    if compacts and "\n\nWARNING:" in reply:
        loops.compact_memory(ctx, "long", SUMMARY)
    return 1000 * spent


def loop_before(stack, middle, steps, compacts):
    env = stack.enter_context(scratch_home())
    ctx = stack.enter_context(local_context(load_settings(env), "agent", env["HOME"]))
    loops.init_loop(ctx, "long", "Keep working.")
    for number, step in enumerate(islice(cycle(steps), middle - WINDOW // 2)):
        log(ctx, step, number, compacts)
    return ctx


def compare(steps, late, *, compacts):
    """Returns the ratio of the mean costs."""
    print("Compacted when warned:" if compacts else "Never compacted:")
    with ExitStack() as stack:
        stores = {middle: loop_before(stack, middle, steps[:-WINDOW], compacts) for middle in (EARLY, late)}
        costs = {middle: [] for middle in stores}
        for n, step in enumerate(steps[-WINDOW:]):
            # Alternating, since whichever goes second finds the step's analysis cached.
            for middle in sorted(stores, reverse=bool(n % 2)):
                costs[middle].append(log(stores[middle], step, late + n, compacts))
        for middle, ctx in stores.items():
            words = count_words(loops.read_loop(ctx, "long"))
            mean, median = statistics.mean(costs[middle]), statistics.median(costs[middle])
            print(f"  around step {middle:>6,}: mean {mean:.2f} ms, median {median:.2f} ms of CPU; {words:,} words")
    ratio = statistics.mean(costs[late]) / statistics.mean(costs[EARLY])
    print(f"  ratio of means: {ratio:.2f} (at most {MOST_RATIO})", flush=True)
    return ratio


def main():
    steps = [step for task in read_lines("trajectories/developer-sessions.jsonl.gz") for step in task["steps"]]
    sys.exit(max(compare(steps, LATE_UNCOMPACTED, compacts=False), compare(steps, LATE, compacts=True)) > MOST_RATIO)


if __name__ == "__main__":
    main()
