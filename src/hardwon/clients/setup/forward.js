import { spawn } from "node:child_process"

const PATIENCE_MS = 5000

/** A host loads the user's copy of this file and the project's. The first to hear of a session serves it. */
function serves(session) {
  const scopes = (globalThis[Symbol.for("hardwon.scopes")] ??= new Map())
  const key = JSON.stringify([HOOK.env, session])
  if (!scopes.has(key)) scopes.set(key, HOOK.scope)
  return scopes.get(key) === HOOK.scope
}

/** Send one event to the hook, and resolve with its reply. Whatever goes wrong, the reply is `{}`. */
function forward(event, payload) {
  return new Promise((resolve) => {
    if (!serves(payload.session)) return resolve("{}")
    const input = JSON.stringify(payload)
    const env = { ...process.env, ...HOOK.env }
    const hook = spawn(HOOK.program, [HOOK.client, event], { env, stdio: ["pipe", "pipe", "ignore"], windowsHide: true })
    const timer = setTimeout(() => (hook.kill("SIGKILL"), hook.stdout.destroy(), resolve("{}")), PATIENCE_MS)
    const finish = (reply) => (clearTimeout(timer), resolve(reply))
    let reply = ""
    hook.on("error", () => finish("{}")).on("close", () => finish(reply))
    hook.stdout.on("data", (data) => (reply += data))
    hook.stdin.on("error", () => {}).end(input)
  })
    .then((reply) => JSON.parse(reply) ?? {})
    .catch(() => ({}))
}

/** Wrap a handler, so that an event of an unexpected shape cannot fail the host. */
const safely =
  (handler) =>
  async (...args) => {
    try {
      return await handler(...args)
    } catch {}
  }

const block = (text) => ({ type: "text", text })
