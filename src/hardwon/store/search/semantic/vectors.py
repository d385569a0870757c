"""Stored vectors: a byte a dimension, which ranks as well as four."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from hardwon.store import counters
from hardwon.store.context import Context
from hardwon.store.search.semantic import pgvector
from hardwon.store.search.semantic.encoder import Vector, unit

_SAMPLE = 400
# The centre of a few vectors is those vectors, so it is drawn towards zero.
_IMAGINED = 30


def save(ctx: Context, number: int, model: str, vector: Vector) -> None:
    """Called inside a write."""
    pgvector.prepare(ctx.db, model, len(vector))
    serial = counters.advance(ctx, counters.VECTOR)
    packed = np.round(vector * 127 / max(np.abs(vector).max(), 1e-9)).astype(np.int8).tobytes()
    ctx.db.insert("search_vectors", {"serial": serial, "number": number, "model": model, "vector": packed})


def read(ctx: Context, model: str, numbers: Sequence[int]) -> dict[int, Vector]:
    rows = ctx.db.all(
        "SELECT number, vector FROM search_vectors WHERE number IN :numbers AND model = :model",
        numbers=list(numbers),
        model=model,
    )
    return dict(zip((row[0] for row in rows), unit(unpacked([row[1] for row in rows])), strict=True)) if rows else {}


def centre(ctx: Context, model: str, dimensions: int) -> Vector:
    """What the store's documents have in common, judged by a sample from all its ages."""
    first, last = (ctx.db.value(f"SELECT {end}(serial) FROM search_vectors") or 0 for end in ("min", "max"))
    sample = ctx.db.column(
        "SELECT vector FROM search_vectors WHERE serial IN :serials AND model = :model",
        serials=list(range(first, last + 1, (last - first) // _SAMPLE + 1)),
        model=model,
    )
    total = unit(unpacked(sample)).sum(axis=0) if sample else np.zeros(dimensions)
    return np.asarray(total / (len(sample) + _IMAGINED), np.float32)


def unpacked(packed: Sequence[bytes]) -> NDArray[np.int8]:
    """One row each, not yet of length 1."""
    return np.frombuffer(b"".join(packed), np.int8).reshape(len(packed), -1)
