# shellcheck shell=bash
# The official MCP conformance suite: its last release, and the alpha that knows the 2026-07-28 revision.

conformance="$CI_CACHE/conformance"
[ -d "$conformance/node_modules/alpha" ] ||
    npm install --silent --no-audit --no-fund --no-package-lock --prefix "$conformance" \
        stable@npm:@modelcontextprotocol/conformance@0.1.16 alpha@npm:@modelcontextprotocol/conformance@0.2.0-alpha.12
export HARDWON_TEST_CONFORMANCE="$conformance/node_modules"

# It needs Node.js 22.
if ! node -e 'process.exit(parseInt(process.versions.node) < 22 ? 1 : 0)' 2>/dev/null && command -v micromamba >/dev/null; then
    [ -x "$CI_CACHE/node22/bin/node" ] ||
        micromamba create --yes --quiet --prefix "$CI_CACHE/node22" --channel conda-forge 'nodejs>=22'
    export HARDWON_TEST_NODE="$CI_CACHE/node22/bin/node"
fi
