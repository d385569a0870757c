"""Tokens that the codecs save on real results, against indented JSON with long keys, UUIDs and ISO times.

python -m benchmarks.codec        (needs the [semantic] extra's libraries, and downloads two tokenisers)
"""

import asyncio
import json
import uuid
from collections import defaultdict

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from benchmarks.common import call, call_text, read_lines, scratch_home, server
from benchmarks.real_tasks import play

TASKS = 40
# GPT-2 spends a token on each space of indentation; newer tokenisers do not, and so show the smaller saving.
TOKENISERS = ("HuggingFaceTB/SmolLM2-135M-Instruct", "openai-community/gpt2")
ID_KEYS = ("id", "tid", "src", "tgt", "trace_id")
LONG_KEYS = {
    "a": "action",
    "c": "confidence",
    "cond": "condition",
    "cor": "corrections",
    "d": "description",
    "h": "hit_count",
    "hist": "history",
    "j": "project",
    "meta": "metadata",
    "n": "count",
    "nm": "name",
    "obs": "observations",
    "pat": "patterns",
    "r": "results",
    "rel": "relationship",
    "s": "severity",
    "snip": "snippet",
    "src": "source",
    "t": "type",
    "ta": "tags",
    "tbl": "table",
    "tgt": "target",
    "tid": "task_id",
    "ts": "timestamp",
    "x": "content",
}


def spelled_out(value, key=""):
    if isinstance(value, dict):
        return {LONG_KEYS.get(name, name): spelled_out(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [spelled_out(item) for item in value]
    return str(uuid.uuid5(uuid.NAMESPACE_OID, value)) if key in ID_KEYS else value


async def fill(client, tasks):
    """Returns the calls to measure."""
    calls = []
    for task in tasks:
        tid, title = await play(client, task), " ".join(task["task"].split()[:10])
        commands = [step["action"][:200] for step in task["steps"] if step["exit_code"] == 0][:3]
        entity = (await call(client, "mem_store_entity", t="T", nm=title, j=task["project"], obs=commands))["id"]
        await call(client, "mem_add_relationship", src=entity, tgt=tid, rel="EF")
        calls += [
            ("mem_recall", {"q": title}),
            ("mem_get_briefing", {"d": title, "j": task["project"]}),
            ("mem_get_entity", {"id": entity}),
        ]
    return [*calls, ("mem_query_graph", {}), ("mem_get_insights", {})]


async def main():
    tasks = [task for task in read_lines("trajectories/developer-sessions.jsonl.gz") if task["task"].strip()][:TASKS]
    texts = defaultdict(lambda: defaultdict(list))
    with scratch_home() as env:
        async with server(env) as client:
            calls = await fill(client, tasks)
        for codec in ("compact", "verbose"):
            async with server(
                env | {"SELF_LEARNING_MCP_CODEC": codec, "SELF_LEARNING_MCP_PROACTIVE_MIN": "0"}
            ) as client:
                for tool, arguments in calls:
                    text = await call_text(client, tool, **arguments)
                    for row in (tool, "all"):
                        texts[row][codec].append(text)

    for name in TOKENISERS:
        tokeniser = Tokenizer.from_file(hf_hub_download(name, "tokenizer.json")).compile()
        print(f"\n{name}\n{'':18}{'indented':>10}{'verbose':>9}{'compact':>9}")
        for row, forms in sorted(texts.items(), reverse=True):
            indented = [json.dumps(spelled_out(json.loads(t)), indent=2, ensure_ascii=False) for t in forms["verbose"]]
            base, verbose, compact = (
                sum(len(tokeniser.encode(text).ids) for text in form)
                for form in (indented, forms["verbose"], forms["compact"])
            )
            print(f"{row:18}{base:10,}{1 - verbose / base:9.0%}{1 - compact / base:9.0%}")


if __name__ == "__main__":
    asyncio.run(main())
