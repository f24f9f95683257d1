import { z } from 'zod'
import { BridleError, type Context, type Disposer, type NoInput, type Spend } from '#sdk'
import { createBatch } from '#sdk/shared'
import { type Activity, activityOf } from './activity.ts'
import type { Floor } from './floor.ts'
import {
  MAX_INSTRUCTION_CHARS,
  MAX_MEMBERS,
  MAX_NAME_CHARS,
  MAX_PLACES,
  MAX_ROUNDS,
  MAX_SAID_CHARS,
  type RoomPlan,
  SHARED_MEASURES,
} from './plan.ts'
import { linesOf, type Line, type Rooms } from './rooms.ts'

export interface RoomRow {
  /** That of its session. */
  id: string
  name: string
  cwd: string
  running: boolean
}

export interface RoomStatus extends Floor {
  plan: RoomPlan
  cwd: string
  /** An exchange that is open and not running was interrupted. */
  running: boolean
  /** By the latest exchange. */
  spent: Spend
  activity?: Activity
}

declare module '#sdk/rpc' {
  interface RpcMethods {
    /** Without an id it makes a room. A room that changes its folder gets a new id. */
    'rooms.save'(input: { id?: string; cwd: string; plan: RoomPlan }): { id: string; cwd: string }
    /** Sending a `messageId` again has no further effect. */
    'rooms.say'(input: { id: string; messageId: string; text: string }): void
    'rooms.stop'(input: { id: string }): void
    /** Takes up an exchange that ended early, with its rounds and budget afresh. */
    'rooms.continue'(input: { id: string }): void
  }
  interface RpcFeeds {
    'rooms.list'(input: NoInput): RoomRow[]
    'rooms.status'(input: { id: string }): RoomStatus
    'rooms.lines'(input: { id: string; last: number }): { lines: Line[]; earlier: number }
  }
}

const STATUS_INTERVAL_MS = 80

const id = z.string()
const Plan = z
  .object({
    name: z.string().trim().min(1, 'Give the room a name.').max(MAX_NAME_CHARS),
    members: z.array(id).min(1, 'Choose at least one bot.').max(MAX_MEMBERS),
    order: z.array(z.object({ botId: id, instruction: z.string().trim().max(MAX_INSTRUCTION_CHARS) })).max(MAX_PLACES),
    maxRounds: z.int().min(1).max(MAX_ROUNDS),
    budget: z.partialRecord(z.enum(SHARED_MEASURES), z.number().positive()),
  })
  // In a set order the members are those who have a place.
  .transform((plan) => ({
    ...plan,
    members: [...new Set(plan.order.length > 0 ? plan.order.map(({ botId }) => botId) : plan.members)],
  }))

export function serveRooms(ctx: Context, rooms: Rooms): void {
  const { agents, bots, rpc, sessions, usage } = ctx

  rpc.method('rooms.save', z.object({ id: id.optional(), cwd: z.string().min(1), plan: Plan }), async (input) => {
    if (!input.plan.members.every((botId) => bots.find(botId)))
      throw new BridleError('BOT_NOT_FOUND', 'One of these bots has been deleted. Choose another in its place.')
    const room = await rooms.save(input.id, input.cwd, input.plan)
    return { id: room.id, cwd: room.header.cwd }
  })
  const text = z.string().trim().min(1).max(MAX_SAID_CHARS)
  rpc.method('rooms.say', z.object({ id, messageId: id, text }), (input) =>
    rooms.say(rooms.open(input.id), input.messageId, input.text),
  )
  ctx.on('session/told', (sessionId, message) => {
    if (rooms.names.get(sessionId) === undefined) return undefined
    if (message.text.length > MAX_SAID_CHARS)
      throw new BridleError('TOO_MANY', `A message to a room is limited to ${MAX_SAID_CHARS} characters.`)
    rooms.say(rooms.open(sessionId), message.id, message.text)
    return true
  })
  rpc.method('rooms.stop', z.object({ id }), (input) => rooms.halt(input.id, 'stopped'))
  rpc.method('rooms.continue', z.object({ id }), (input) => rooms.goOn(rooms.open(input.id)))

  rpc.state(
    'rooms.list',
    z.strictObject({}),
    () =>
      rooms.names
        .entries()
        .flatMap(([roomId, name]) => {
          const cwd = ctx.sessionPersistence.get(roomId)?.cwd
          return cwd === undefined ? [] : [{ id: roomId, name, cwd, running: rooms.isRunning(roomId) }]
        })
        .sort((a, b) => a.name.localeCompare(b.name)),
    'rooms/changed',
    'database/changed',
  )

  function statusOf({ id: roomId }: { id: string }): RoomStatus {
    const room = rooms.open(roomId)
    const floor = rooms.floorOf(room)
    const seat = floor.speaking && agents.get(floor.seats[floor.speaking.botId]?.sessionId ?? '')
    return {
      ...floor,
      plan: floor.plan!,
      cwd: room.header.cwd,
      running: rooms.isRunning(roomId),
      spent: usage.spent(room).turn,
      activity: seat?.status === 'running' ? activityOf(seat.session) : undefined,
    }
  }

  function onChange(refresh: () => void, { id: roomId }: { id: string }): Disposer[] {
    const changes = createBatch<void>(STATUS_INTERVAL_MS, refresh)
    return [
      ctx.on('session/changed', (session) => {
        if (session.id === roomId || usage.parentOf(session)?.id === roomId) changes.push()
      }),
      changes.drop,
    ]
  }

  rpc.state('rooms.status', z.object({ id }), statusOf, onChange, 'rooms/changed')
  rpc.state(
    'rooms.lines',
    z.object({ id, last: z.int().positive() }),
    (input) => {
      const lines = linesOf(sessions.open(input.id))
      return { lines: lines.slice(-input.last), earlier: Math.max(lines.length - input.last, 0) }
    },
    (refresh, input) => ctx.on('session/changed', (session) => void (session.id === input.id && refresh())),
  )
}
