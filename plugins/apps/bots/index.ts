import { z } from 'zod'
import type { Agent, Bots, Context } from '#sdk'
import { servePresence } from './presence.ts'
import { holdToRights } from './rights.ts'
import { Roster } from './roster.ts'
import { botTasks, TaskRunner } from './tasks.ts'

export const name = 'bots'
export const inject = [
  'agents',
  'host',
  'permissions',
  'presets',
  'rpc',
  'sessions',
  'sessionOptions',
  'sessionPersistence',
  'sessionProjections',
  'storage',
  'systemPrompt',
  'tools',
  'workspaces',
]
export const Config = z
  .object({
    approvalMinutes: z
      .number()
      .positive()
      .max(10_080)
      .default(10)
      .meta({ title: 'Minutes that an unattended run waits for an approval' }),
  })
  .meta({ title: 'Bots' })

export function apply(ctx: Context, { approvalMinutes }: z.infer<typeof Config>): void {
  const { agents, sessionProjections } = ctx
  const roster = new Roster(ctx)
  sessionProjections.register(botTasks)

  /** A seat hears of a change to its bot when it is next needed. */
  function refreshSeat({ id, session }: Agent): void {
    const bot = roster.of(id)
    if (bot && bot.sessionId !== id) roster.dress(session, bot)
  }
  const runner = new TaskRunner(ctx, refreshSeat)

  const bots: Bots = {
    list: () => roster.list(),
    find: (id) => roster.find(id),
    named: (botName) => roster.named(botName),
    of: (session) => roster.of(session.id),
    agentOf: async (id) => agents.resume(roster.get(id).sessionId),
    seat: (id, parent) => roster.seat(id, parent),
    assign: (agent, task, signal) => runner.assign(agent, task, signal),
    taskOf: (session) => sessionProjections.stateOf(session, 'botTasks').current,
  }
  ctx.provide('bots', bots)
  holdToRights(ctx, bots, approvalMinutes)
  if (ctx.host.profile === 'app') ctx.inject(['bots'], (scope) => servePresence(scope, roster))

  ctx.on('session/owner', (id) => roster.ownerOf(id))
  ctx.on('folder/moved', (move) => roster.follow(move))
  ctx.on('session/deleting', (id) => roster.leave(id))
  ctx.on('session/event', (session, { type, data }) => void (type === 'session/choices' && roster.adopt(session, data)))
  ctx.systemPrompt.section({
    name: 'bot',
    order: 90,
    essential: true,
    text({ agent }) {
      const bot = bots.of(agent.session)
      return bot && `You are ${JSON.stringify(bot.name)}, one of the user's standing bots.\n${bot.role}`.trim()
    },
  })
}
