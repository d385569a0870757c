# shellcheck shell=bash
# Debian's Chromium, which Playwright drives, and axe-core, which checks the pages' accessibility.

if ! command -v chromium >/dev/null; then
    as_root=$([ "$(id -u)" = 0 ] || echo sudo)
    $as_root apt-get update -qq
    $as_root apt-get install -qq --no-install-recommends chromium fonts-dejavu-core
fi
export HARDWON_TEST_AXE="$CI_CACHE/axe/node_modules/axe-core/axe.min.js"
[ -f "$HARDWON_TEST_AXE" ] ||
    npm install --silent --no-audit --no-fund --no-package-lock --prefix "$CI_CACHE/axe" axe-core@4.14.1
