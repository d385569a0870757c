# shellcheck shell=bash
# PostgreSQL with pgvector. The tests start and stop their own servers, so only the programs are needed.

postgres_prefix="$CI_CACHE/postgres"
# Under root the server runs as `nobody`, who may be unable to enter the cache.
[ "$(id -u)" != 0 ] || postgres_prefix=/var/tmp/hardwon-ci-postgres

if [ -n "${HARDWON_TEST_POSTGRES:-}" ]; then
    :
elif command -v micromamba >/dev/null; then
    [ -f "$postgres_prefix/share/extension/vector.control" ] ||
        micromamba create --yes --quiet --prefix "$postgres_prefix" --channel conda-forge postgresql pgvector
    export HARDWON_TEST_POSTGRES="$postgres_prefix/bin"
else
    as_root=$([ "$(id -u)" = 0 ] || echo sudo)
    $as_root apt-get update -qq
    $as_root apt-get install -qq postgresql
    HARDWON_TEST_POSTGRES=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -1)
    export HARDWON_TEST_POSTGRES
    $as_root apt-get install -qq "postgresql-$(basename "${HARDWON_TEST_POSTGRES%/bin}")-pgvector" ||
        echo "This system has no pgvector package, so its tests will be skipped." >&2
fi
