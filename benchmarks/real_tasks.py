"""Plays 300 real developer sessions into `hardwon serve`, restarts it, and asks it about them.

python -m benchmarks.real_tasks [--tasks N]
"""

import argparse
import asyncio
import json
import time
from statistics import median

from benchmarks.common import call, read_lines, scratch_home, server


async def play(client, task):
    """Records a task as an agent would, with a correction wherever a failed step is followed by one that passes."""
    tid = (await call(client, "mem_start_task", d=task["task"].strip() or task["id"], j=task["project"]))["tid"]
    failed = None
    for step in task["steps"]:
        action = step["action"].strip() or step["tool"]
        await call(
            client,
            "mem_record_step",
            tid=tid,
            action=action,
            tool=step["tool"],
            result=step["output"],
            ok=not step["failed"],
        )
        if failed and not step["failed"] and action != failed:
            await call(client, "mem_record_correction", tid=tid, wrong=failed, fix=action)
        failed = action if step["failed"] else None
    await call(client, "mem_end_task", tid=tid)
    return tid


async def timed(client, tool, **arguments):
    start = time.perf_counter()
    result = await call(client, tool, **arguments)
    return result, 1000 * (time.perf_counter() - start)


async def main(tasks):
    steps = sum(len(task["steps"]) for task in tasks)
    with scratch_home() as env:
        start = time.perf_counter()
        async with server(env) as client:
            tids = [await play(client, task) for task in tasks]
        print(f"Recorded {len(tasks)} tasks and {steps:,} steps in {time.perf_counter() - start:.0f} s")

        async with server(env) as client:
            stats = json.loads((await client.read_resource("memory://stats")).contents[0].text)["traces"]
            with_steps = sum(bool(task["steps"]) for task in tasks)
            if (stats["completed"], stats["avgStepsPerTrace"]) != (len(tasks), round(steps / with_steps, 2)):
                raise SystemExit(f"After the restart, the store does not hold what was recorded: {stats}")
            asked = [(tid, task) for tid, task in zip(tids, tasks, strict=True) if task["task"].strip()]
            recalls = [await timed(client, "mem_recall", q=task["task"], t="traces") for _, task in asked]
            briefings = [await timed(client, "mem_get_briefing", d=t["task"], j=t["project"]) for _, t in asked]

    found = sum(tid in [hit["id"] for hit in hits["r"]] for (tid, _), (hits, _) in zip(asked, recalls, strict=True))
    taught = sum(bool(briefing["cor"] or briefing.get("fixes")) for briefing, _ in briefings)
    print("After a restart, all are there.")
    for what, count, replies in (
        ("Recall by its prompt finds the task", found, recalls),
        ("Briefings with a correction or fix", taught, briefings),
    ):
        print(f"{what}: {count} of {len(asked)}, median {median(ms for _, ms in replies):.0f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--tasks", type=int, help="play only the first N")
    asyncio.run(main(read_lines("trajectories/developer-sessions.jsonl.gz")[: parser.parse_args().tasks]))
