/** Keep track of an instance's sessions. `look` gives a session's record, which names a subagent's parent. */
function sessions(directory, look, notify) {
  const known = new Map()
  const pending = new Set()

  async function about(id) {
    const { parentID } = (await safely(look)(id)) ?? {}
    return { session: parentID ? (await about(parentID)).session : id, agent: parentID ? id : "" }
  }
  async function deliver(event, id, fields) {
    const reply = await forward(event, { ...(await known.get(id).about), cwd: directory, ...fields })
    if (reply.notice) safely(notify)(reply.notice)
    return reply
  }
  function send(event, id, fields) {
    if (!known.has(id)) known.set(id, { about: about(id) })
    const reply = deliver(event, id, fields).finally(() => pending.delete(reply))
    pending.add(reply)
    return reply
  }
  return {
    send,
    knows: (id) => known.has(id),
    async stop(id, fields) {
      const { refusal } = await send("stop", id, { ...fields, held: known.get(id)?.held })
      known.get(id).held = Boolean(refusal)
      return refusal
    },
    async prompt(id, fields) {
      const opening = known.has(id) ? {} : await send("start", id)
      return [opening.context, (await send("prompt", id, fields)).context].filter(Boolean).join("\n\n")
    },
    async close() {
      await Promise.all(pending)
      await Promise.all([...known.keys()].map((id) => send("end", id)))
    },
  }
}

/** OpenCode 1 uses the hooks that this returns. */
async function server({ client, directory }) {
  const look = async (id) => (await client.session.get({ path: { id } })).data
  const all = sessions(directory, look, (message) => client.tui.showToast({ body: { message, variant: "info" } }))
  const messageOf = new Map()
  const texts = new Map()
  const said = (id) => texts.get(id) ?? texts.set(id, []).get(id)
  const step = (id, fields) => all.send("step", id, { ...fields, said: said(id).splice(0) })

  return {
    "chat.message": safely(async ({ sessionID }, { message, parts }) => {
      const text = await all.prompt(sessionID, { message: message.id, text: parts.filter((part) => !part.synthetic) })
      if (text) parts.push({ ...block(text), id: `${parts.at(-1).id}h`, sessionID, messageID: message.id, synthetic: true })
    }),
    "experimental.text.complete": safely(({ sessionID }, { text }) => void said(sessionID).push(block(text))),
    "tool.execute.before": async (...args) => {
      const ask = ({ sessionID, tool, callID }, { args }) => all.send("before_step", sessionID, { tool, call: callID, input: args })
      const reply = await safely(ask)(...args)
      // Throwing is how a plugin declines a call.
      if (reply?.refusal) throw new Error(reply.refusal)
    },
    "tool.execute.after": safely(async ({ sessionID, tool, callID, args }, result) => {
      const state = { output: result.output, content: result.content, metadata: { exit: result.metadata?.exit } }
      const { context } = await step(sessionID, { tool, call: callID, message: messageOf.get(callID), input: args, state })
      if (context && typeof result.output === "string") result.output += `\n\n${context}`
      else if (context) result.content.push(block(context))
    }),
    event: safely(async ({ event: { type, properties } }) => {
      const { part, sessionID } = properties
      if (part?.type === "tool") {
        const { tool, callID, messageID, state } = part
        if (state.status === "pending" || state.status === "running") messageOf.set(callID, messageID)
        // A tool that fails has no hook after it.
        else if (messageOf.delete(callID) && state.status === "error")
          await step(part.sessionID, { tool, call: callID, message: messageID, input: state.input, state, unheard: true })
      } else if (type === "session.compacted") {
        said(sessionID).splice(0)
        await all.send("compaction", sessionID)
      } else if (type === "session.idle" && all.knows(sessionID)) {
        const refusal = await all.stop(sessionID, { text: said(sessionID).splice(-1), said: said(sessionID).splice(0) })
        if (refusal) await client.session.promptAsync({ path: { id: sessionID }, body: { parts: [{ ...block(refusal), synthetic: true }] } })
      }
    }),
    dispose: safely(all.close),
  }
}

/** OpenCode 2 has its hooks registered here. Version 1 calls this too, without `session`. */
async function setup(ctx) {
  if (!ctx.session) return
  const all = sessions(ctx.location.directory, (sessionID) => ctx.session.get({ sessionID }), () => {})
  const call = (event) => ({ tool: event.tool, call: event.id, message: event.messageID, input: event.input })
  const tell = (sessionID, text) => text && ctx.session.synthetic({ sessionID, text, resume: false })
  const onSession = (name, handler) => safely(() => ctx.session.hook(name, safely(handler)))()

  await onSession("prompt", async ({ sessionID, messageID, prompt }) => {
    await tell(sessionID, await all.prompt(sessionID, { message: messageID, text: prompt.text }))
  })
  await onSession("compaction", async ({ sessionID }) => void (await all.send("compaction", sessionID)))
  await onSession("experimental.idle", async ({ sessionID }) => {
    const last = (await ctx.session.context({ sessionID })).findLast((message) => message.type === "assistant")
    const refusal = await all.stop(sessionID, { message: last?.id, text: last?.content.filter((part) => part.type === "text") })
    if (refusal) await ctx.session.synthetic({ sessionID, text: refusal })
  })
  await ctx.tool.hook("execute.before", async (event) => {
    const reply = await safely(() => all.send("before_step", event.sessionID, call(event)))()
    if (reply?.refusal) throw new Error(reply.refusal)
  })
  await ctx.tool.hook("execute.after", safely(async (event) => {
    const { status, result, error } = event
    const state = { status, content: result?.content, error: error?.message, metadata: { exit: result?.metadata?.exit } }
    const message = (await safely(() => ctx.session.context({ sessionID: event.sessionID }))())?.find(({ id }) => id === event.messageID)
    const said = message?.content.filter((part) => part.type === "text")
    const { context } = await all.send("step", event.sessionID, { ...call(event), state, said })
    if (context && error) error.message += `\n\n${context}`
    else if (context) {
      const content = typeof result.content === "string" ? [block(result.content)] : (result.content ?? [block(JSON.stringify(result.output))])
      event.result = { ...result, content: [...content, block(context)] }
    }
  }))
  return safely(all.close)
}

export default { id: "hardwon", server, setup: safely(setup) }
