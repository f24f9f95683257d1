import {
  afterMove,
  type Agent,
  type Bot,
  type BotProfile,
  BridleError,
  type Context,
  type FolderMove,
  rulesAfterMove,
  type Session,
  type SessionChoices,
  type SessionOwner,
  type Store,
  UsageError,
} from '#sdk'
import { nameKey, withRealPaths } from './profile.ts'

const MAX_BOTS = 200

interface StoredBot extends Bot {
  createdAt: number
}

/** Whose voice a session is. A seat has a parent. */
interface Membership {
  botId: string
  parentId?: string
}

/** The bots, and the sessions that they speak in. */
export class Roster {
  private readonly bots: Store<StoredBot>
  private readonly members: Store<Membership>
  private readonly retiring = new Set<string>()

  constructor(private readonly ctx: Context) {
    this.bots = ctx.storage.open('bots')
    this.members = ctx.storage.open('bot-sessions')
  }

  list(): Bot[] {
    return this.bots
      .entries()
      .map(([, bot]) => bot)
      .sort((a, b) => a.createdAt - b.createdAt)
  }

  find(id: string): StoredBot | undefined {
    return this.bots.get(id)
  }

  get(id: string): StoredBot {
    const bot = this.find(id)
    if (!bot) throw new BridleError('BOT_NOT_FOUND', 'That bot has been deleted.')
    return bot
  }

  named(name: string): Bot | undefined {
    return this.list().find((bot) => nameKey(bot.name) === nameKey(name))
  }

  of(sessionId: string): StoredBot | undefined {
    const member = this.members.get(sessionId)
    return member && this.find(member.botId)
  }

  ownerOf(sessionId: string): SessionOwner | undefined {
    const member = this.members.get(sessionId)
    const name = member && this.find(member.botId)?.name
    return (
      member && { name: name ?? this.ctx.sessionPersistence.get(sessionId)?.title ?? '', parentId: member.parentId }
    )
  }

  async save(id: string | undefined, wanted: BotProfile): Promise<Bot> {
    const workspace = await this.ctx.workspaces.open(wanted.cwd)
    const profile = { ...wanted, cwd: workspace.address, grants: await withRealPaths(wanted.grants, workspace) }
    const old = id === undefined ? undefined : this.get(id)
    this.check(profile, old)

    const identity = { id: old?.id ?? crypto.randomUUID(), createdAt: old?.createdAt ?? Date.now() }
    // A bot that is given other work in another folder leaves its conversation behind as an ordinary one.
    const stays = old?.cwd === profile.cwd
    const session = stays ? this.ctx.sessions.open(old.sessionId) : this.begin(identity.id, profile.cwd)
    const bot = { ...profile, ...identity, sessionId: session.id }
    this.dress(session, bot)
    if (old && !stays) this.members.delete(old.sessionId)
    this.store(bot)
    return bot
  }

  /** Their conversations have moved already. */
  follow(move: FolderMove): void {
    for (const [, bot] of this.bots.entries()) {
      const cwd = afterMove(move, bot.cwd)
      if (cwd !== bot.cwd) this.store({ ...bot, cwd, grants: rulesAfterMove(move, bot.grants) })
    }
  }

  /** The lasting conversation goes with the bot. Its seats stay, as part of their rooms. */
  async delete(id: string): Promise<void> {
    this.retiring.add(id)
    try {
      await this.ctx.sessions.delete(this.get(id).sessionId)
      await this.ctx.parallel('bot/deleting', id)
      this.bots.delete(id)
      this.ctx.emit('bots/changed')
    } finally {
      this.retiring.delete(id)
    }
  }

  async seat(id: string, parent: Agent): Promise<Agent> {
    const bot = this.get(id)
    const agent = await this.ctx.agents.create({ cwd: parent.workspace.address, parent })
    this.members.set(agent.id, { botId: id, parentId: parent.id })
    this.dress(agent.session, bot)
    return agent
  }

  /** A bot whose conversation is deleted begins a new one. */
  leave(sessionId: string): void {
    const bot = this.of(sessionId)
    this.members.delete(sessionId)
    if (bot?.sessionId !== sessionId || this.retiring.has(bot.id)) return
    const session = this.begin(bot.id, bot.cwd)
    this.dress(session, bot)
    this.store({ ...bot, sessionId: session.id })
  }

  /** A model or preset that the user picks in a bot's own chat is the bot's from then on. Its mode is only for that chat. */
  adopt(session: Session, { model, preset }: SessionChoices): void {
    const bot = this.of(session.id)
    if (bot?.sessionId !== session.id || (!model && !preset)) return
    this.store({ ...bot, model: model ?? bot.model, preset: preset ?? bot.preset })
  }

  /** Gives a session the bot's name and choices, where it has others. */
  dress(session: Session, { name, model, preset, mode, cwd }: Bot): void {
    const { sessionOptions, sessionPersistence } = this.ctx
    const wanted = sessionOptions.defaults(cwd, { model, preset })
    const present = sessionOptions.of(session)
    const choices: SessionChoices = {
      ...(wanted.model !== present.model && { model: wanted.model }),
      ...(wanted.preset !== present.preset && { preset: wanted.preset }),
      ...(mode !== this.ctx.sessionProjections.stateOf(session, 'choices').mode && { mode }),
    }
    if (Object.keys(choices).length > 0) session.append('session/choices', choices)
    if (sessionPersistence.get(session.id)?.title !== name) this.ctx.get('sessionTitle')?.rename(session, name)
  }

  private check({ name, preset }: BotProfile, old: Bot | undefined): void {
    if (preset) this.ctx.presets.get(preset)
    const namesake = this.named(name)
    if (namesake && namesake.id !== old?.id)
      throw new UsageError(`There is already a bot named “${namesake.name}”. Choose another name.`)
    if (!old && this.list().length >= MAX_BOTS) throw new UsageError(`There are ${MAX_BOTS} bots already. Delete one.`)
  }

  private begin(botId: string, cwd: string): Session {
    const session = this.ctx.sessions.create({ cwd })
    this.members.set(session.id, { botId })
    return session
  }

  private store(bot: StoredBot): void {
    this.bots.set(bot.id, bot)
    this.ctx.emit('bots/changed')
  }
}
