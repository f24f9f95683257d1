// How each local server tells the window that it has given a model, which is often far less than the model can have.
import { z } from 'zod'
import type { LocalServer } from '#sdk'

export interface ServerReport {
  server: LocalServer
  /** Absent while the model is not loaded. */
  window?: number
}

/** A GET of a path on the server. Nothing unless JSON came back. */
export type Get = (path: string) => Promise<unknown>

const tokens = z.int().positive().optional().catch(undefined)
const ollama = z.object({ models: z.array(z.object({ name: z.string(), context_length: tokens })) })
const instance = z.object({ id: z.string(), config: z.object({ context_length: tokens }) })
const lmstudio = z.object({ models: z.array(z.object({ key: z.string(), loaded_instances: z.array(instance) })) })
const llamacpp = z.object({ default_generation_settings: z.object({ n_ctx: tokens }) })
const listing = z.object({
  data: z.array(z.object({ id: z.string(), owned_by: z.unknown().optional(), max_model_len: tokens })),
})

/** Each gives nothing if the server is not of its kind. */
export const PROBES: Record<LocalServer, (get: Get, id: string) => Promise<ServerReport | undefined>> = {
  async ollama(get, id) {
    const { data } = ollama.safeParse(await get('/api/ps'))
    const names = [id, `${id}:latest`].map((name) => name.toLowerCase())
    const loaded = data?.models.find(({ name }) => names.includes(name.toLowerCase()))
    return data && { server: 'ollama', window: loaded?.context_length }
  },
  async lmstudio(get, id) {
    const { data } = lmstudio.safeParse(await get('/api/v1/models'))
    const loaded =
      data?.models.flatMap((model) => model.loaded_instances).find((each) => each.id === id) ??
      data?.models.find(({ key }) => key === id)?.loaded_instances[0]
    return data && { server: 'lmstudio', window: loaded?.config.context_length }
  },
  async llamacpp(get, id) {
    const { data } = llamacpp.safeParse(await get(`/props?model=${encodeURIComponent(id)}&autoload=false`))
    if (data) return { server: 'llamacpp', window: data.default_generation_settings.n_ctx }
    // As a router of several models, it has no properties for one that is not loaded.
    const listed = listing.safeParse(await get('/v1/models')).data?.data
    return listed?.some((model) => model.owned_by === 'llamacpp') ? { server: 'llamacpp' } : undefined
  },
  async vllm(get, id) {
    const listed = listing.safeParse(await get('/v1/models')).data?.data
    const window = listed?.find((model) => model.id === id)?.max_model_len
    return window ? { server: 'vllm', window } : undefined
  },
}
