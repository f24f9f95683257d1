import type { Context } from '#sdk'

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
  ctx.rpc.onDemand('sessions', async () => (await import('./sessions.ts')).serveSessions(ctx))
  ctx.rpc.onDemand('agent', async () => (await import('./agents.ts')).serveAgents(ctx))
}
