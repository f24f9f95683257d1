import { setTimeout as sleep } from 'node:timers/promises'
import type { Context } from '#sdk'
import { reachResident } from '#sdk/node/resident'

const LOOK_EVERY_MS = 500

/** Resolves once a resident kernel answers, at a moment when ending this one would cut nothing off. */
export async function whenFreeToRejoin(ctx: Context, hasCalls: () => boolean, signal: AbortSignal): Promise<void> {
  let commandsAndJobs = 0
  ctx.on('job/started', ({ exited }) => {
    commandsAndJobs++
    void Promise.allSettled([exited]).then(() => commandsAndJobs--)
  })
  ctx.on('session/event', (_, { type }) => {
    if (type === 'command/start') commandsAndJobs++
    if (type === 'command/end') commandsAndJobs--
  })
  const isFree = (): boolean =>
    commandsAndJobs === 0 && !hasCalls() && ctx.agents.list().every(({ status }) => status === 'idle')

  for (;;) {
    await sleep(LOOK_EVERY_MS, undefined, { signal })
    const resident = isFree() && (await reachResident(ctx.host.home).catch(() => undefined))
    if (!resident) continue
    resident.terminate()
    if (isFree()) return
  }
}
