from contextlib import closing

import pytest

from hardwon.store.context import Context
from hardwon.store.opening import open_postgres
from hardwon.store.search import index, scope

np = pytest.importorskip("numpy", reason="needs the semantic extra")

from hardwon.store.search.semantic import nearest, pgvector, vectors  # noqa: E402

pytestmark = pytest.mark.postgres
MODEL = "0123abcd"


@pytest.mark.parametrize(("few", "through_the_index"), [(1_000, False), (0, True)])
def test_pgvector_finds_what_comparing_with_all_finds(machine, postgres_url, monkeypatch, few, through_the_index):
    monkeypatch.setattr(pgvector, "_FEW_DOCUMENTS", few)
    query, *stored = np.random.default_rng(0).normal(size=(301, 16)).astype(np.float32)
    with closing(open_postgres(postgres_url)) as db:
        if not db.one("SELECT 1 FROM pg_available_extensions WHERE name = 'vector'"):
            pytest.skip("needs pgvector")
        ctx = Context(db, machine.settings._replace(database=postgres_url))
        with db.write():
            for n, vector in enumerate(stored):
                index.put(ctx, index.Document(str(n), "entity", [("shop", "vault")[n % 2]], "words", "", 1))
                vectors.save(ctx, db.value("SELECT max(number) FROM search_documents"), MODEL, vector)
        assert pgvector.is_ready(db, MODEL)
        shop = scope.survey(ctx, ("shop",), (), "")
        with db.snapshot():
            db.execute("SET LOCAL enable_sort = off")
            found = pgvector.nearest(db, MODEL, query, shop, 50)
            scans = db.value(f"SELECT pg_stat_get_xact_numscans('search_vectors_of_{MODEL}'::regclass)")
        assert bool(scans) == through_the_index
        assert len(set(found) & set(nearest.nearest(ctx, MODEL, query, shop, 50))) >= 48
        assert {int(row.id) % 2 for row in index.read(ctx, found)} == {0}
