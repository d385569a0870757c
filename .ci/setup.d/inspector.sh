# shellcheck shell=bash
# The MCP Inspector, whose command line the server's tests drive. It runs on the Node.js that conformance.sh found.

[ -d "$CI_CACHE/inspector/node_modules/@modelcontextprotocol/inspector" ] ||
    npm install --silent --no-audit --no-fund --no-package-lock --prefix "$CI_CACHE/inspector" \
        @modelcontextprotocol/inspector@2.12.0
export HARDWON_TEST_INSPECTOR="$CI_CACHE/inspector/node_modules/.bin/mcp-inspector"
