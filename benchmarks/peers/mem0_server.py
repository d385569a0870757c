"""mem0ai is a library, so this serves its two calls over stdio, with less overhead than an MCP SDK would add."""

import json
import os
import sys

from mem0 import Memory

memory = Memory.from_config(
    {
        # Never called: notes are stored as they are.
        "llm": {"provider": "openai", "config": {"api_key": "none"}},
        "embedder": {"provider": "fastembed", "config": {"model": "sentence-transformers/all-MiniLM-L6-v2"}},
        "vector_store": {
            "provider": "qdrant",
            "config": {"path": os.path.expanduser("~/qdrant"), "on_disk": True, "embedding_model_dims": 384},
        },
    }
)


def answer(name, arguments):
    if name == "add":
        return memory.add(arguments["text"], user_id="dev", infer=False)
    return memory.search(arguments["query"], filters={"user_id": "dev"}, top_k=10)


for request in map(json.loads, sys.stdin):
    if "id" in request:
        value = answer(**request["params"]) if request["method"] == "tools/call" else None
        result = {"content": [{"type": "text", "text": json.dumps(value)}]}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
