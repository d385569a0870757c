# shellcheck shell=bash
# PgBouncer, unpacked and not installed, since its package would start a service.

if [ -z "${HARDWON_TEST_PGBOUNCER:-}" ] && ! command -v pgbouncer >/dev/null; then
    export HARDWON_TEST_PGBOUNCER="$CI_CACHE/pgbouncer/usr/sbin/pgbouncer"
    if ! "$HARDWON_TEST_PGBOUNCER" --version >/dev/null 2>&1; then
        as_root=$([ "$(id -u)" = 0 ] || echo sudo)
        $as_root apt-get update -qq
        # shellcheck disable=SC2046
        $as_root apt-get install -qq $(apt-cache depends pgbouncer | awk '/ Depends: lib(c-|c)ares| Depends: libevent/ {print $2}')
        mkdir -p "$CI_CACHE/pgbouncer"
        (cd "$CI_CACHE/pgbouncer" && apt-get download -qq pgbouncer && dpkg-deb --extract pgbouncer_*.deb . && rm pgbouncer_*.deb)
    fi
fi
