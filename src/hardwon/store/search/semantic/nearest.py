"""Finding the vectors nearest to a query by comparing it with them all, from a copy that this process keeps."""

import threading
from functools import lru_cache
from heapq import nlargest
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hardwon.store import counters
from hardwon.store.context import Context
from hardwon.store.database import Row
from hardwon.store.search.scope import Area
from hardwon.store.search.semantic.encoder import Vector
from hardwon.store.search.semantic.vectors import unpacked

_BLOCK = 1_000
_lock = threading.Lock()


def nearest(ctx: Context, model: str, vector: Vector, area: Area, limit: int) -> list[int]:
    """The numbers of the documents in `area` with the highest cosine. Some may have been dropped or changed since."""
    with _lock:
        copy = _copy_of(ctx.settings.database, model)
        copy.catch_up(ctx)
        return copy.nearest(vector, area, limit)


class _Block(NamedTuple):
    numbers: NDArray[np.int64]
    groups: NDArray[np.int32]
    lengths: Vector
    vectors: NDArray[np.int8]


class _Copy:
    def __init__(self, model: str) -> None:
        self._model = model
        self._serial = 0
        self._blocks: list[_Block] = []
        # Documents of one kind with the same facets are in or out of a search together.
        self._groups: dict[tuple[str, str], int] = {}

    def catch_up(self, ctx: Context) -> None:
        if self._is_stale(ctx):
            self._serial, self._blocks = 0, []
        while rows := ctx.db.all(
            "SELECT serial, number, kind, facets, vector FROM search_vectors JOIN search_documents USING (number)"
            " WHERE serial > :serial AND model = :model ORDER BY serial LIMIT :limit",
            serial=self._serial,
            model=self._model,
            limit=_BLOCK,
        ):
            self._append(rows)

    def nearest(self, vector: Vector, area: Area, limit: int) -> list[int]:
        admitted = np.array([area.admits(kind, facets) for kind, facets in self._groups], bool)
        best: list[tuple[float, int]] = []
        for block in self._blocks:
            inside = np.flatnonzero(admitted[block.groups])
            cosines = block.vectors[inside].astype(np.float32) @ vector / block.lengths[inside]
            top = np.argsort(-cosines)[:limit]
            best += zip(cosines[top].tolist(), block.numbers[inside[top]].tolist(), strict=True)
        return [number for _, number in nlargest(limit, best)]

    def _is_stale(self, ctx: Context) -> bool:
        """Whether much of the copy has been deleted from the store, or the store was put back to an earlier state."""
        issued = counters.get(ctx, counters.VECTOR)
        held = sum(len(block.numbers) for block in self._blocks)
        return issued < self._serial or held > 1.2 * int(ctx.db.value("SELECT count(*) FROM search_vectors"))

    def _append(self, rows: list[Row]) -> None:
        serials, numbers, kinds, facets, packed = zip(*rows, strict=True)
        groups = [self._groups.setdefault(group, len(self._groups)) for group in zip(kinds, facets, strict=True)]
        vectors = unpacked(packed)
        lengths = np.maximum(np.linalg.norm(vectors.astype(np.float32), axis=1), 1)
        block = _Block(np.array(numbers, np.int64), np.array(groups, np.int32), lengths, vectors)
        if self._blocks and len(self._blocks[-1].numbers) < _BLOCK:
            halves: list[Any] = [self._blocks.pop(), block]
            block = _Block._make(map(np.concatenate, zip(*halves, strict=True)))
        self._blocks.append(block)
        self._serial = serials[-1]


@lru_cache(maxsize=1)
def _copy_of(_database: str, model: str) -> _Copy:
    return _Copy(model)
