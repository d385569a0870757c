# shellcheck shell=bash
# The oldest SQLite that hardwon runs on, which is that of Debian 11 and RHEL 9.

if command -v micromamba >/dev/null; then
    export HARDWON_TEST_OLD_SQLITE="$CI_CACHE/old-sqlite/lib/libsqlite3.so.0"
    [ -f "$HARDWON_TEST_OLD_SQLITE" ] ||
        micromamba create --yes --quiet --prefix "$CI_CACHE/old-sqlite" --channel conda-forge sqlite=3.34
fi
