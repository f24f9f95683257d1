import {
  type Agent,
  type Bot,
  codeOf,
  type Context,
  createPluginMessage,
  type Message,
  messageOf,
  type Session,
  type SessionEvent,
} from '#sdk'
import { briefing, minutes, saidBetween } from './briefing.ts'
import type { Floor } from './floor.ts'
import { mentionsIn } from './mentions.ts'
import { type Ending, endingAfter, overBudget, type RoomPlan } from './plan.ts'

/** Runs one exchange of a room: gives each bot the floor in turn, until nobody is left or a limit is reached. */
export class ExchangeRunner {
  private seat?: Agent
  /** How much of the seat's working time the room has been charged, or was before this turn. */
  private charged = 0
  halted?: 'stopped' | 'unloaded'

  constructor(
    private readonly ctx: Context,
    private readonly room: Session,
  ) {}

  /** Resolves with nothing if the plugin was unloaded. The log then shows the exchange as open, as after a kill. */
  async run(): Promise<Ending | undefined> {
    const ending = await this.exchange().catch((error: unknown): Ending =>
      codeOf(error) === 'AGENT_GONE' ? { kind: 'interrupted' } : { kind: 'failed', message: messageOf(error) },
    )
    if (this.halted === 'unloaded') return undefined
    this.room.append('room/ended', ending)
    return ending
  }

  halt(why: 'stopped' | 'unloaded'): void {
    this.halted = why
    this.seat?.cancel({ kind: why === 'stopped' ? 'user' : 'disposed' })
  }

  overBudget(): Ending | undefined {
    return overBudget(this.plan, this.ctx.usage.spent(this.room).turn)
  }

  /** Before each step of an agent: what the user has said since its task was written, if it has the floor. */
  catchUp(agent: Agent, entering: Message[]): Message[] {
    const { speaking, seats } = this.floor
    if (agent !== this.seat || !speaking) return []
    const { botId, seq } = speaking
    const { heard } = seats[botId]!
    if (heard < seq && !entering.some(({ id }) => id === this.idAt(seq))) return []
    const said = saidBetween(this.room, botId, Math.max(heard, seq))
    if (said.length === 0) return []
    return [createPluginMessage('rooms', minutes(said), this.idAt(this.room.length))]
  }

  follow(session: Session, { type, data }: SessionEvent): void {
    if (session !== this.seat?.session) return
    if (type === 'user/message') this.noteHeard(data.message)
    if (type === 'step/end' || type === 'turn/end') this.chargeTime(session)
  }

  /** The room has no turn at work, so its clock stands still. The limits on time count that of its seats. */
  private chargeTime(seat: Session): void {
    const { seconds } = this.ctx.usage.spent(seat).session
    this.room.append('usage/child', { sessionId: seat.id, spend: { seconds: seconds - this.charged } })
    this.charged = seconds
  }

  /** A step can be called off until its messages are in the seat's log. Only then has the bot heard them. */
  private noteHeard({ id }: Message): void {
    const seq = Number(id.split(':').at(-1))
    if (id === this.idAt(seq)) this.room.append('room/heard', { botId: this.floor.speaking!.botId, seq })
  }

  /** The id of a message that tells a bot what was said up to a seq of the room's log. */
  private idAt(seq: number): string {
    return `room:${this.room.id}:${seq}`
  }

  private get floor(): Floor {
    return this.ctx.sessionProjections.stateOf(this.room, 'floor')
  }

  private get plan(): RoomPlan {
    return this.floor.plan!
  }

  private async exchange(): Promise<Ending> {
    // The turn that a kill left open may have finished. Its task has the same id, so asking again only tells.
    const leftOpen = this.floor.speaking && (await this.giveFloor())
    if (leftOpen && this.halted) return leftOpen
    if (leftOpen) {
      this.room.append('room/ended', { kind: 'interrupted' })
      this.room.append('room/continued', {})
    }
    for (;;) {
      const [next] = this.floor.queue
      if (!next) return { kind: 'finished' }
      if (this.halted) return { kind: 'stopped' }
      if (next.round > this.plan.maxRounds) return { kind: 'rounds', limit: this.plan.maxRounds }
      const ending = this.overBudget() ?? (await this.giveFloor())
      if (ending) return ending
    }
  }

  private async giveFloor(): Promise<Ending | undefined> {
    const { bots } = this.ctx
    if (!this.floor.speaking) this.room.append('room/called', { botId: this.floor.queue[0]!.botId })
    const call = this.floor.speaking!
    const bot = bots.find(call.botId)
    if (!bot) return void this.room.append('room/passed', { botId: call.botId })

    const seat = await this.seatOf(bot)
    if (this.halted) return { kind: 'stopped' }
    const others = this.plan.members.flatMap((id) => (id === bot.id ? [] : (bots.find(id) ?? [])))
    const said = saidBetween(this.room, bot.id, this.floor.seats[bot.id]!.heard, call.seq)
    const names = others.map(({ name }) => name)
    const id = this.idAt(call.seq)
    this.seat = seat
    this.charged = this.ctx.usage.spent(seat.session).session.seconds
    const { reason, text } = await bots
      .assign(seat, { id, from: { kind: 'room', name: this.plan.name }, text: briefing(this.plan, call, names, said) })
      .finally(() => (this.seat = undefined))

    const ending = endingAfter(reason, bot.name)
    if (ending || this.halted === 'unloaded') return ending
    const speaker = { id: bot.id, name: bot.name, avatar: bot.avatar }
    // Its own name is matched too, since another's may be the beginning of it.
    const mentions = mentionsIn(text, [bot, ...others]).filter((botId) => botId !== bot.id)
    return void this.room.append('room/said', { id, bot: speaker, text, mentions })
  }

  private async seatOf({ id: botId }: Bot): Promise<Agent> {
    const { agents, bots, sessionPersistence } = this.ctx
    // A seat's spending reaches the room only while the room's agent is live.
    const parent = await agents.resume(this.room.id)
    const known = this.floor.seats[botId]?.sessionId
    if (known && sessionPersistence.get(known)) return agents.resume(known)
    const seat = await bots.seat(botId, parent)
    this.room.append('room/seat', { botId, sessionId: seat.id })
    return seat
  }
}
