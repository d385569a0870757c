"""A store with some of everything in it, and a way to compare two stores."""

from hardwon.operations.importing import import_path
from hardwon.store import tables


def fill(agent):
    """Returns the ids of what it made."""
    task = agent.call("mem_start_task", d="Speed up the invoice upload", j="shop")["tid"]
    step = agent.call("mem_record_step", tid=task, action="Profiled the parser", result="naïve 解析", ok=False)["id"]
    agent.call("mem_record_correction", tid=task, wrong="Read the whole file", fix="Stream the rows")
    agent.call("mem_end_task", tid=task, summary="It streams now")
    agent.call(
        "mem_commit_synthesis", tid=task, patterns=[{"d": "Stream large uploads", "c": 80}], anti=[{"d": "Slurp"}]
    )
    entity = agent.call("mem_store_entity", t="C", nm="parser", j="shop", obs=["Holds the kettle logic"])["id"]
    agent.call("mem_add_relationship", src=entity, tgt=task, rel="UI")
    for text in ("First words", "Second words"):
        agent.call("mem_commit_wiki", sections=[{"sec": "pat", "j": "shop", "x": text}])
    agent.call("mem_set_watch", condition="kettle recall")
    for key in ("pref:pm=pnpm", "pref:pm=pnpm", "fix:regretted"):
        agent.call("observe", pattern=key, project="shop", explain="It is what CI does")
    agent.call("alias_pattern", pattern="pref:manager=pnpm", target="pref:pm=pnpm")
    agent.call("forget", id="fix:regretted")
    agent.text("init_loop", session_id="upload.v2", objective="Handle 2 GB files")
    agent.text("log_step", session_id="upload.v2", action="Ran the load test", result="Fine", failed=False)
    return {"task": task, "step": step, "entity": entity}


def contents(db, *left_out):
    """Every row of every table, but for the numbers that only order a store's own writes."""
    return {
        name: [row | {"revision": 0} for row in tables.rows(db, table)]
        for name, table in tables.every().items()
        if name not in ("counters", "leases", *left_out)
    }


def state(machine, *left_out):
    with machine.context() as ctx:
        return contents(ctx.db, *left_out)


def take(machine, path):
    """As `hardwon import` does."""
    with machine.context(origin="user") as ctx:
        return import_path(ctx, str(path))
