import { z } from 'zod'
import {
  BridleError,
  type Context,
  type Disposer,
  type Json,
  type JsonObject,
  type NoInput,
  type Panel,
  type PanelPlace,
  type Panels,
  Registry,
  rowOf,
  Service,
} from '#sdk'
import { createBatch, createNotifier } from '#sdk/shared'
import { type Failure, tellAgents } from './failures.ts'

export const name = 'panels'
export const inject = ['rpc']

const REFRESH_MS = 50
const MAX_PANELS = 20

const Place = z.object({ id: z.string(), cwd: z.string(), sessionId: z.string().optional() })
type Place = z.infer<typeof Place>

/** `id` is the plugin's id and the panel's name. */
export type ListedPanel = Omit<Panel, 'data' | 'handle' | 'draws' | 'onError'> & { id: string }

declare module '#sdk/rpc' {
  interface RpcMethods {
    'panels.call'(input: Place & { name: string; args: JsonObject }): Json
    'panels.fail'(input: Failure): void
  }
  interface RpcFeeds {
    'panels.list'(input: NoInput): ListedPanel[]
    'panels.data'(input: Place): Json
    'panels.draws'(input: Place & { callId: string }): boolean
  }
}

const idOf = (owner: Context, panel: string): string => `${rowOf(owner).id}/${panel}`

class PanelService extends Service implements Panels {
  /** Of the data of one panel or, without an id, of the list. */
  readonly changes = createNotifier<string | void>()
  readonly panels = new Registry<Panel>(this.changes.notify).listedAs('panel', ({ title }) => title)

  register(panel: Panel): Disposer {
    const own = this.panels.all().filter(({ owner }) => rowOf(owner).id === rowOf(this.ctx).id)
    if (own.some(({ item }) => item.name === panel.name)) throw new Error(`It already has a panel "${panel.name}".`)
    if (own.length >= MAX_PANELS) throw new Error(`A plugin may have ${MAX_PANELS} panels.`)
    return this.panels.add(this.ctx, panel)
  }

  refresh(panel: string): void {
    this.changes.notify(idOf(this.ctx, panel))
  }
}

export function apply(ctx: Context): void {
  const { rpc } = ctx
  const { panels, changes } = new PanelService(ctx, 'panels')

  const tell = tellAgents(ctx, (panel) => panels.items().includes(panel))

  function find(id: string): Panel {
    const found = panels.all().find(({ item, owner }) => idOf(owner, item.name) === id)
    if (found) return found.item
    throw new BridleError('NO_PANEL', `The panel ${id} is gone. Its plugin may be switched off.`)
  }

  // Looked up on use, so that a restart of the loop does not take the panels with it.
  async function placeOf({ cwd, sessionId }: Place): Promise<PanelPlace> {
    return { cwd, agent: sessionId === undefined ? undefined : await ctx.get('agents')?.resume(sessionId) }
  }

  rpc.state(
    'panels.list',
    z.strictObject({}),
    () =>
      panels.all().map(({ owner, item: { data, handle, draws, onError, ...panel } }) => ({
        ...panel,
        id: idOf(owner, panel.name),
      })),
    (refresh) => changes.subscribe((id) => id ?? refresh()),
  )
  rpc.state(
    'panels.data',
    Place,
    async (place) => (await find(place.id).data?.(await placeOf(place))) ?? null,
    (refresh, place) => {
      const batch = createBatch<void>(REFRESH_MS, refresh)
      return [batch.drop, changes.subscribe((id = place.id) => void (id === place.id && batch.push()))]
    },
  )
  rpc.state(
    'panels.draws',
    Place.extend({ callId: z.string() }),
    async (call) => {
      const { agent } = await placeOf(call)
      return agent !== undefined && (find(call.id).draws?.(agent, call.callId) ?? true)
    },
    // A row may show before its call is in the log.
    (refresh, { callId }) =>
      ctx.on(
        'session/event',
        (_, { type, data }) => void (type === 'tool/call' && data.callId === callId && refresh()),
      ),
  )
  rpc.method(
    'panels.call',
    Place.extend({ name: z.string(), args: z.record(z.string(), z.json()) as z.ZodType<JsonObject> }),
    async (call) => {
      const answer = await find(call.id).handle?.({ ...(await placeOf(call)), name: call.name, args: call.args })
      changes.notify(call.id)
      return answer ?? null
    },
  )
  rpc.method('panels.fail', Place.extend({ message: z.string() }), (failure) => {
    const panel = find(failure.id)
    panel.onError?.(failure.message)
    tell(panel, failure)
  })
}
