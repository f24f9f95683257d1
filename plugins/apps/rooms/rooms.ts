import { type Agent, BridleError, type Context, type Session, type SessionEvent, type Store } from '#sdk'
import { ExchangeRunner } from './exchange-runner.ts'
import type { Floor } from './floor.ts'
import { mentionsIn } from './mentions.ts'
import type { Ending, RoomPlan } from './plan.ts'

export type Line = SessionEvent<'room/said' | 'room/ended'>

export function linesOf(room: Session): readonly Line[] {
  return room.ofType('room/said', 'room/ended')
}

declare module '@deepseek-ai/cordis' {
  interface Events {
    /** A room was made, changed or deleted, or an exchange began or ended. */
    'rooms/changed'(): void
    'room/ended'(room: Session, ending: Ending): void
  }
}

/** A room is a session that never asks a model. Each member works in a seat of its own, a child of that session. */
export class Rooms {
  /** By session id, so that a room is known without opening its log. */
  readonly names: Store<string>
  private readonly exchanges = new Map<string, { runner: ExchangeRunner; over: Promise<void> }>()

  constructor(private readonly ctx: Context) {
    this.names = ctx.storage.open('rooms')
  }

  open(id: string): Session {
    if (this.names.get(id) === undefined) throw new BridleError('ROOM_NOT_FOUND', 'This room has been deleted.')
    return this.ctx.sessions.open(id)
  }

  floorOf(room: Session): Floor {
    return this.ctx.sessionProjections.stateOf(room, 'floor')
  }

  isRunning(id: string): boolean {
    return this.exchanges.has(id)
  }

  /** The runner of the exchange that an agent works for, as a seat or as a seat's subagent. */
  runnerOver({ session }: Agent): ExchangeRunner | undefined {
    const parent = this.exchanges.size > 0 ? this.ctx.usage.parentOf(session) : undefined
    return parent && (this.exchanges.get(parent.id)?.runner ?? this.runnerOver(parent))
  }

  /** Tells the runner of a seat's room what happens in the seat. */
  follow(session: Session, event: SessionEvent): void {
    const room = this.exchanges.size > 0 ? this.ctx.usage.parentOf(session) : undefined
    if (room) this.exchanges.get(room.id)?.runner.follow(session, event)
  }

  /** A room that is given another folder is a new one with what was said in the old. */
  async save(id: string | undefined, folder: string, plan: RoomPlan): Promise<Session> {
    const { sessions, workspaces } = this.ctx
    const { address: cwd } = await workspaces.open(folder)
    const old = id === undefined ? undefined : this.open(id)
    if (old && this.isRunning(old.id))
      throw new BridleError('ROOM_BUSY', 'The bots are at work in this room. Stop them, then change it.')
    const events = old && linesOf(old).map((line, index) => ({ ...line, seq: index + 1 }))
    const room = old?.header.cwd === cwd ? old : sessions.create({ cwd, events })
    room.append('room/plan', plan)
    this.names.set(room.id, plan.name)
    room.append('session/title', { title: plan.name, by: 'user' })
    if (old && old !== room) await sessions.delete(old.id)
    this.ctx.emit('rooms/changed')
    return room
  }

  /** Before the room's session goes. */
  async forget(id: string): Promise<void> {
    const { sessions } = this.ctx
    await this.halt(id, 'unloaded')
    const seats = sessions.list().filter((each) => this.ctx.bail('session/owner', each.id)?.parentId === id)
    for (const seat of seats) await sessions.delete(seat.id)
    this.names.delete(id)
    this.ctx.emit('rooms/changed')
  }

  say(room: Session, id: string, text: string): void {
    if (room.findLast('room/said', ({ data }) => data.id === id)) return
    const members = this.floorOf(room).plan!.members.flatMap((botId) => this.ctx.bots.find(botId) ?? [])
    if (members.length === 0)
      throw new BridleError('ROOM_EMPTY', 'All the bots of this room have been deleted. Edit the room to add others.')
    room.append('room/said', { id, text, mentions: mentionsIn(text, members) })
    this.drive(room)
  }

  goOn(room: Session): void {
    const { open, queue } = this.floorOf(room)
    if (!open && queue.length === 0) return
    if (!open) room.append('room/continued', {})
    this.drive(room)
  }

  async halt(id: string, why: 'stopped' | 'unloaded'): Promise<void> {
    const exchange = this.exchanges.get(id)
    exchange?.runner.halt(why)
    await exchange?.over
  }

  async unload(): Promise<void> {
    await Promise.all([...this.exchanges.keys()].map((id) => this.halt(id, 'unloaded')))
  }

  private drive(room: Session): void {
    if (this.isRunning(room.id)) return
    const release = room.hold()
    // Spending is counted by the turn, for the limits in the settings too. An empty turn starts the count afresh.
    const turn = this.ctx.sessionProjections.stateOf(room, 'progress').turn + 1
    room.append('turn/start', { turn })
    room.append('turn/end', { turn, reason: { kind: 'completed' } })

    const runner = new ExchangeRunner(this.ctx, room)
    const over = runner
      .run()
      .then((ending) => ending && this.ctx.emit('room/ended', room, ending))
      .catch((error: unknown) => this.ctx.logger.error(error))
      .finally(() => {
        this.exchanges.delete(room.id)
        release()
        this.ctx.emit('rooms/changed')
      })
    this.exchanges.set(room.id, { runner, over })
    this.ctx.emit('rooms/changed')
  }
}
