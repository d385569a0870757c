# shellcheck shell=bash
# A git that can keep its refs in a reftable, which Debian's cannot.

export HARDWON_TEST_GIT="$CI_CACHE/git/bin/git"
[ -x "$HARDWON_TEST_GIT" ] || micromamba create --yes --quiet --prefix "$CI_CACHE/git" --channel conda-forge git=2.56.0
