import { z } from 'zod'
import type { Context, Disposer } from '#sdk'
import { whenReady } from '#sdk/shared'
import { Alarm } from './alarm.ts'
import { draftInput } from './inputs.ts'
import { offerProposals } from './proposals.ts'
import { isOpen } from './routine.ts'
import type { Routines } from './routines.ts'
import { lockOf, Runner } from './runner.ts'
import { RoutineStore } from './store.ts'

export const name = 'routines'
export const inject = ['bots', 'database', 'desktop', 'host', 'rpc', 'tools', 'workspaces']
export const Config = z
  .object({
    retrySeconds: z
      .number()
      .positive()
      .default(10)
      .meta({ title: 'Seconds before another try, while another process is in the way' }),
  })
  .meta({ title: 'Routines' })

export function apply(ctx: Context, { retrySeconds }: z.infer<typeof Config>): void {
  const { bots, database, desktop, rpc } = ctx
  const store = new RoutineStore(database, () => ctx.emit('routines/changed'))
  const load = async (): Promise<Routines> => new (await import('./routines.ts')).Routines(store, bots)
  const onChange = (listener: () => void): Disposer[] => [
    ctx.on('routines/changed', listener),
    ctx.on('database/changed', listener),
  ]

  function remove(id: string): void {
    store.atomically(() => store.remove(id))
    database.forgetLock(lockOf(id))
  }

  function keepTime(): void {
    const stop = new AbortController()
    const { signal } = stop
    ctx.effect(() => () => stop.abort())
    ctx.on('kernel/stopping', () => stop.abort())
    const runner = new Runner(ctx, store, async (id) => (await load()).claim(id), signal)
    const alarm = new Alarm({
      list: () => store.list(),
      attend: (id) => runner.attend(id),
      retryMs: retrySeconds * 1000,
      signal,
    })
    const showStandby = followStandby(ctx, store)
    const refresh = (): void => {
      runner.withdrawDeleted()
      alarm.check()
      showStandby()
    }
    onChange(refresh)
    refresh()
  }

  // A short command, such as `bridle doctor`, would cut off the runs that it began.
  if (ctx.host.flags.unattended !== true) whenReady(ctx, keepTime)
  ctx.on('bot/deleting', (botId) => {
    for (const routine of store.list()) if (routine.botId === botId) remove(routine.id)
  })
  offerProposals(ctx, load)

  const byId = z.object({ id: z.string() })
  rpc.state(
    'routines.list',
    z.object({ botId: z.string() }),
    ({ botId }) => store.list().filter((routine) => routine.botId === botId),
    onChange,
  )
  rpc.state('routines.history', byId, ({ id }) => store.history(id), onChange)
  rpc.method('routines.save', byId.partial().extend({ draft: draftInput }), async ({ id, draft }) =>
    (await load()).save(draft, id),
  )
  rpc.method('routines.pause', byId.extend({ paused: z.boolean() }), async ({ id, paused }) =>
    (await load()).pause(id, paused),
  )
  rpc.method('routines.run', byId, async ({ id }) => (await load()).runNow(id))
  rpc.method('routines.delete', byId, ({ id }) => remove(id))

  rpc.state(
    'routines.startAtLogin',
    z.strictObject({}),
    async () => ({ enabled: await desktop.startsAtLogin() }),
    'routines/login-changed',
  )
  rpc.method('routines.setStartAtLogin', z.object({ enabled: z.boolean() }), async ({ enabled }) => {
    await desktop.setStartAtLogin(enabled)
    ctx.emit('routines/login-changed')
  })
}

/** Returns the way to tell the desktop whether any routine is active, which does nothing while that is unchanged. */
function followStandby(ctx: Context, store: RoutineStore): () => void {
  const { desktop } = ctx
  let active = 0
  ctx.effect(() => () => void (active > 0 && desktop.setStandby(null)))
  return () => {
    const count = store.list().filter(({ cursor, lastRun }) => cursor.nextAt !== undefined || isOpen(lastRun)).length
    if (count === active) return
    active = count
    const summary = active === 1 ? 'Bridle has 1 active routine' : `Bridle has ${active} active routines`
    desktop.setStandby(active > 0 ? { summary, show: 'Show Bridle', quit: 'Quit and stop routines' } : null)
  }
}
