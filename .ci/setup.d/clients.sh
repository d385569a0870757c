# shellcheck shell=bash
# The real coding clients that tests/realclient drives, at the versions that docs/clients.md names.
# pi runs on the Node.js 22 that conformance.sh finds.

install_clients() {
    local folder="$CI_CACHE/$1"
    shift
    if [ "$(cat "$folder/installed" 2>/dev/null)" != "$*" ]; then
        mkdir -p "$folder"
        npm install --prefix "$folder" --no-audit --no-fund --loglevel error "$@"
        echo "$*" > "$folder/installed"
    fi
}

install_clients clients @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 @google/gemini-cli@0.72.0 \
    opencode-ai@1.19.5 @github/copilot@1.0.102 @earendil-works/pi-coding-agent@1.10.0
export REAL_CLIENTS_BIN="$CI_CACHE/clients/node_modules/.bin"

# Both versions of OpenCode call their program `opencode`.
install_clients opencode2 @opencode/cli@2.2.5
ln -sf "$CI_CACHE/opencode2/node_modules/.bin/opencode2" "$REAL_CLIENTS_BIN/opencode2"
