import { z } from 'zod'
import { type BotRow, type Context, textOf } from '#sdk'
import { clip } from '#sdk/shared'
import { profileSchema } from './profile.ts'
import type { Roster } from './roster.ts'

const NOTICE_CHARS = 200

/** The part of the bots that needs a window: their list, unread marks, and making one. */
export function servePresence(ctx: Context, roster: Roster): void {
  const { agents, bots, rpc, tools } = ctx
  const unread = ctx.storage.open<number>('bots-unread')

  function mark(id: string, count: number): void {
    if (count > 0) unread.set(id, count)
    else unread.delete(id)
    ctx.emit('bots/changed')
  }

  ctx.on('session/event', (session, { type, data }) => {
    if (type !== 'turn/end' || data.reason.kind === 'aborted' || data.reason.kind === 'interrupted') return
    const bot = bots.of(session)
    if (bot?.sessionId !== session.id || ctx.get('attention')?.isWatched(session.id)) return
    mark(bot.id, (unread.get(bot.id) ?? 0) + 1)
    // Whoever gave a task reports on it.
    if (bots.taskOf(session)) return
    const last = session.deriveMessages().at(-1)
    const said = last?.role === 'assistant' ? clip(textOf(last.content), NOTICE_CHARS) : ''
    ctx.get('attention')?.notify({ title: bot.name, body: '', cwd: bot.cwd, sessionId: session.id }, said)
  })
  ctx.on('attention/watched', (sessionId) => {
    const bot = roster.of(sessionId)
    if (bot?.sessionId === sessionId && unread.get(bot.id)) mark(bot.id, 0)
  })
  ctx.on('bot/deleting', (id) => unread.delete(id))

  const rows = (): BotRow[] =>
    bots.list().map((bot) => ({
      ...bot,
      running: agents.get(bot.sessionId)?.status === 'running',
      unread: unread.get(bot.id) ?? 0,
    }))
  rpc.state('bots.list', z.strictObject({}), rows, 'bots/changed', 'agent/status', 'database/changed')
  const id = z.string()
  rpc.method('bots.save', z.object({ id: id.optional(), profile: z.lazy(profileSchema) }), (input) =>
    roster.save(input.id, input.profile),
  )
  rpc.method('bots.delete', z.object({ id }), (input) => roster.delete(input.id))

  tools.register({
    name: 'propose_bot',
    onDemand: 'offer the user a standing assistant',
    description: 'Offer the user a standing assistant (a bot). They review it and choose its rights.',
    parameters: {
      type: 'object',
      properties: {
        name: { type: 'string' },
        role: { type: 'string' },
      },
      required: ['name', 'role'],
    },
    direct: true,
    effects: () => [],
    execute: () => 'The user can now review it in the chat. It does not exist until they create it.',
  })
}
