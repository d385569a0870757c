"""Installs the peers in scratch environments, and measures them and hardwon through MCP in one run. Linux.

python -m benchmarks.peers [--folder DIR] [--python PYTHON] [--only NAME ...] [--recall]

It needs npm, the [semantic] extra, and for the peers a Python 3.12 that can load SQLite extensions. Installs and the
peers' filled stores stay in the folder, so the first run takes a quarter of an hour and later ones a few minutes.
"""

import argparse
import shutil
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import NamedTuple

from tokenizers import Tokenizer

from benchmarks import locomo, report
from benchmarks.peers.notes import QUERIES, notes
from benchmarks.peers.products import PRODUCTS, Hardwon
from benchmarks.process import Cost

SIZE, SIZE_FOR_THE_SLOW = 10_000, 300
CALLS, CALLS_FOR_THE_SLOW = 50, 15


class Result(NamedTuple):
    size: int
    store: Cost
    search: Cost
    first_answer_seconds: float
    resident_mb: float
    tokens: int
    """Scaled to ten hits, for the product whose search has no limit."""


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--folder", type=Path, default=Path(tempfile.gettempdir(), "hardwon-peers"))
    parser.add_argument("--python", default=sys.executable, help="the interpreter for the peers")
    parser.add_argument("--only", nargs="+", choices=PRODUCTS, default=list(PRODUCTS))
    parser.add_argument("--recall", action="store_true", help="measure LoCoMo recall instead, in half an hour")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    products = [PRODUCTS[name](options.folder.resolve()) for name in options.only]
    for product in products:
        product.install(options.python)
    if options.recall:
        rows = ((product.name, _recall(product)) for product in products)
        report.table([f"LoCoMo, first {locomo.TUNED_ON} conversations, a note a turn", "recall@10"], rows)
    else:
        tokenizer = _gpt2(options.folder)
        _print({product.name: _measure(product, tokenizer) for product in products})


def _gpt2(folder):
    if not (folder / "gpt2/tokenizer.json").exists():
        from huggingface_hub import hf_hub_download

        hf_hub_download("openai-community/gpt2", "tokenizer.json", local_dir=folder / "gpt2")
    return Tokenizer.from_file(str(folder / "gpt2/tokenizer.json")).compile()


@contextmanager
def _filled_home(product, size):
    """A copy of the filled store is put in the same place for each run, since some keep absolute paths."""
    home, kept = product.folder / f"{product.name}-home", product.folder / f"{product.name}-{size}"
    shutil.rmtree(home, ignore_errors=True)
    if kept.exists():
        shutil.copytree(kept, home)
    else:
        print(f"Storing {size:,} notes in {product.name}", file=sys.stderr)
        home.mkdir()
        product.load(home, notes(0, size))
        if not isinstance(product, Hardwon):
            shutil.copytree(home, kept)
    yield home
    shutil.rmtree(home)


def _measure(product, tokenizer):
    size, calls = (SIZE_FOR_THE_SLOW, CALLS_FOR_THE_SLOW) if product.is_slow else (SIZE, CALLS)
    with _filled_home(product, size) as home, product.start(home) as server:
        product.search(server, QUERIES[1])
        first_answer = time.perf_counter() - server.started
        replies = []
        search = server.cost(lambda query: replies.append(product.search(server, query)), QUERIES[: 2 * calls : 2])
        resident = server.resident_mb()
        store = server.cost(lambda note: product.store(server, *note), notes(size, size + calls).items())
    tokens = median(len(tokenizer.encode(reply).ids) * 10 / len(product.ids(reply)) for reply in replies)
    return Result(size, store, search, first_answer, resident, round(tokens))


def _recall(product):
    answers = []
    for conversation in locomo.conversations()[: locomo.TUNED_ON]:
        turns = {turn: text for session in conversation.sessions for turn, text in session.items()}
        keys = {f"m{number:06}": turn for number, turn in enumerate(turns)}
        with tempfile.TemporaryDirectory(dir=product.folder) as home:
            ids = product.load(Path(home), {key: turns[turn] for key, turn in keys.items()})
            turn_of = {stored: keys[key] for key, stored in ids.items()}
            with product.start(Path(home)) as server:
                server.rest(3)
                for question, evidence in conversation.questions:
                    answers.append((evidence, list(map(turn_of.get, product.ids(product.search(server, question))))))
    return locomo.recall(answers)


def _print(results):
    headers = [
        "",
        "notes",
        "store, ms",
        "CPU",
        "search, ms",
        "CPU",
        "first answer, s",
        "resident MB",
        "tokens, 10 hits",
    ]
    report.table(headers, ((name, r.size, *r.store, *r.search, *r[3:]) for name, r in results.items()))
    ours = results.pop(Hardwon.name, None)
    if ours and results:
        rows = [
            (f"{job}, {clock}", min(getattr(r, job)[n] for r in results.values()) / getattr(ours, job)[n], "at least 3")
            for job in ("store", "search")
            for n, clock in enumerate(("median time", "CPU"))
        ]
        rows.append(("tokens", min(result.tokens for result in results.values()) / ours.tokens, "at least 2"))
        report.table(["The best peer, over hardwon", "ratio", "target"], rows)


main()
