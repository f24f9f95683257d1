import type { Context, Disposer, ModelRoute } from '#sdk'

/** Sends each step of one agent to the model that is selected at that moment. */
export function installModelSelection(agentCtx: Context, selection: { current?: ModelRoute }): Disposer {
  return agentCtx.on('agent/request', async (_, next) => {
    const route = await next()
    if (!selection.current) return route
    const { provider, model, reasoningEffort } = selection.current
    return { ...route, provider, model, reasoningEffort }
  })
}
