import type { Context } from '#sdk'
import { serveAgents } from './agents.ts'
import { serveSessions } from './sessions.ts'

export const name = 'session-rpc'
export const inject = [
  'rpc',
  'agents',
  'attachments',
  'presets',
  'sessions',
  'sessionOptions',
  'sessionPersistence',
  'sessionProjections',
]

export function apply(ctx: Context): void {
  serveSessions(ctx)
  serveAgents(ctx)
}
