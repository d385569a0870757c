export default function (pi) {
  const on = (name, handler) => pi.on(name, safely(handler))
  const message = (content) => ({ customType: "hardwon", content, display: false })
  let waiting = []
  let held = false

  async function send(event, ctx, fields) {
    const session = { session: ctx.sessionManager.getSessionId(), transcript: ctx.sessionManager.getSessionFile() }
    const reply = await forward(event, { ...session, cwd: ctx.cwd, ...fields })
    if (reply.notice && ctx.hasUI) ctx.ui.notify(reply.notice, "info")
    return reply
  }
  const call = (event) => ({ call: event.toolCallId, tool: event.toolName, input: event.input })

  on("session_start", async (_, ctx) => void (waiting = [(await send("start", ctx)).context]))
  on("input", async (event, ctx) => {
    if (event.source === "extension") return
    const { context } = await send("prompt", ctx, { text: event.text })
    // A prompt that is typed during a run starts no new one.
    if (context && event.streamingBehavior) pi.sendMessage(message(context), { deliverAs: event.streamingBehavior })
    else waiting.push(context)
  })
  on("before_agent_start", () => {
    const context = waiting.splice(0).filter(Boolean).join("\n\n")
    if (context) return { message: message(context) }
  })
  on("tool_call", async (event, ctx) => {
    const { refusal } = await send("before_step", ctx, call(event))
    if (refusal) return { block: true, reason: refusal }
  })
  on("tool_result", async (event, ctx) => {
    const { content, structuredContent, isError } = event
    const { context } = await send("step", ctx, { ...call(event), content, isError })
    if (context) return { content: [...content, block(context)], structuredContent }
  })
  on("session_compact", async (_, ctx) => void (await send("compaction", ctx)))
  on("agent_before_settle", async (event, ctx) => {
    const last = event.context.contextMessages.at(-1)
    const { refusal } = await send("stop", ctx, { text: last?.role === "assistant" ? last.content : "", held })
    held = Boolean(refusal)
    if (refusal) return { entries: [...event.entries, { type: "custom_message", ...message(refusal) }], continue: true }
  })
  on("session_shutdown", async (event, ctx) => void (event.reason === "reload" || (await send("end", ctx))))
}
