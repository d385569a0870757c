"""Finding the nearest vectors inside PostgreSQL, so that replicas need not each hold a copy of them all.

The index is over the stored bytes themselves. No migration makes it: the extension may be absent, and the number of
dimensions is the model's.
"""

from hardwon.store.database import Database
from hardwon.store.search.scope import Area
from hardwon.store.search.semantic.encoder import Vector

_MOST_DIMENSIONS = 2_000
_FEW_DOCUMENTS = 1_000
"""Up to here, comparing with each is quicker than searching the whole index for those in the area."""
_AS_VECTOR = (
    "CREATE OR REPLACE FUNCTION hardwon_vector(packed BYTEA) RETURNS vector IMMUTABLE PARALLEL SAFE COST 1000 RETURN"
    " ARRAY(SELECT (get_byte(packed, n) # 128) - 128 FROM generate_series(0, length(packed) - 1) AS n)::vector"
)


def is_ready(db: Database, model: str) -> bool:
    return db.dialect == "postgres" and db.value("SELECT to_regclass(:index)", index=_index(model)) is not None


def prepare(db: Database, model: str, dimensions: int) -> None:
    """Index the model's vectors, where pgvector 0.8 or later is installed or we may install it. Inside a write."""
    if db.dialect != "postgres" or dimensions > _MOST_DIMENSIONS or is_ready(db, model):
        return
    if db.one(
        "SELECT 1 FROM pg_available_extensions WHERE name = 'vector'"
        " AND (installed_version IS NOT NULL OR current_setting('is_superuser') = 'on')"
        " AND string_to_array(coalesce(installed_version, default_version), '.')::int[] >= '{0,8}'"
    ):
        db.execute("CREATE EXTENSION IF NOT EXISTS vector")
        db.execute(_AS_VECTOR)
        db.execute(
            f"CREATE INDEX {_index(model)} ON search_vectors USING hnsw (({_stored(dimensions)}) vector_cosine_ops)"
            f" WHERE model = '{model}'"
        )


def nearest(db: Database, model: str, vector: Vector, area: Area, limit: int) -> list[int]:
    """As `nearest.nearest`, but approximate in a large area. Called inside a snapshot."""
    facets = {f"facets{n}": " ".join(facet) for n, facet in enumerate(area.facets)}
    narrowing = "".join(f" AND string_to_array(facets, ' ') && string_to_array(:{name}, ' ')" for name in facets)
    # Adding zero hides the distance from the index.
    exactly = " + 0" if area.documents.total() <= _FEW_DOCUMENTS else ""
    db.execute("SET LOCAL hnsw.iterative_scan = relaxed_order")
    return db.column(
        "SELECT number FROM search_vectors JOIN search_documents USING (number)"
        f" WHERE model = '{model}' AND kind IN :kinds{narrowing}"
        f" ORDER BY ({_stored(len(vector))} <=> :query::vector){exactly} LIMIT :limit",
        kinds=sorted(area.kinds),
        query=str(vector.tolist()),
        limit=limit,
        **facets,
    )


def _index(model: str) -> str:
    """`model` is a fingerprint: hexadecimal digits, which are safe to write into a statement."""
    return f"search_vectors_of_{model}"


def _stored(dimensions: int) -> str:
    return f"hardwon_vector(vector)::vector({dimensions})"
