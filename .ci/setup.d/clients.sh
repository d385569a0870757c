# The real coding clients that tests/realclient drives, at the versions that docs/clients.md names.
real_clients=(@anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 @google/gemini-cli@0.72.0)
real_clients_folder="$CI_CACHE/clients"

if [ "$(cat "$real_clients_folder/installed" 2>/dev/null)" != "${real_clients[*]}" ]; then
    mkdir -p "$real_clients_folder"
    npm install --prefix "$real_clients_folder" --no-audit --no-fund "${real_clients[@]}"
    echo "${real_clients[*]}" > "$real_clients_folder/installed"
fi
export REAL_CLIENTS_BIN="$real_clients_folder/node_modules/.bin"
