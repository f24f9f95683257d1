import type { Context } from '#sdk'
import { floor } from './floor.ts'
import { type Ending, ROOM_BUDGET } from './plan.ts'
import { Rooms } from './rooms.ts'
import { serveRooms } from './rpc.ts'

export const name = 'rooms'
export const inject = [
  'agents',
  'bots',
  'rpc',
  'sessionPersistence',
  'sessionProjections',
  'sessions',
  'storage',
  'usage',
  'workspaces',
]

/** Whoever stopped an exchange knows of it already. */
const NOTICES: Partial<Record<Ending['kind'], string>> = {
  finished: 'The bots have finished.',
  rounds: 'Stopped at the cap on rounds.',
  budget: 'Stopped at the shared budget.',
  failed: 'A bot could not go on.',
}

export function apply(ctx: Context): void {
  ctx.sessionProjections.register(floor)
  const rooms = new Rooms(ctx)
  const isRoom = (id: string): boolean => rooms.names.get(id) !== undefined
  ctx.effect(() => () => rooms.unload())
  serveRooms(ctx, rooms)

  ctx.on('session/owner', (id) => {
    const title = rooms.names.get(id)
    return title === undefined ? undefined : { name: title, view: 'room' }
  })
  ctx.on('folder/moved', () => ctx.emit('rooms/changed'))
  ctx.on('session/deleting', (id) => (isRoom(id) ? rooms.forget(id) : undefined))

  ctx.on('agent/pre-step', async ({ agent, step }, next) => {
    if (step === 1 && isRoom(agent.id)) return { kind: 'reject', reason: 'This is a room. Write to it in the window.' }
    const runner = rooms.runnerOver(agent)
    if (!runner) return next()
    // A task can have been waiting for its seat when the user pressed Stop.
    if (runner.halted) agent.cancel()
    const detail = runner.overBudget()
    if (detail)
      return {
        kind: 'reject',
        code: ROOM_BUDGET,
        reason: 'The room’s shared budget is used up.',
        detail,
        keepInput: true,
      }
    const decision = await next()
    return decision.kind === 'enter'
      ? { ...decision, messages: [...decision.messages, ...runner.catchUp(agent, decision.messages)] }
      : decision
  })
  ctx.on('session/event', (session, event) => rooms.follow(session, event))

  ctx.on('room/ended', ({ id, header: { cwd } }, { kind }) => {
    const title = rooms.names.get(id)!
    const body = NOTICES[kind]
    if (body) ctx.get('attention')?.notify({ title, body, cwd, sessionId: id })
  })
}
