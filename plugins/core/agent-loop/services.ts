import type { Context } from '#sdk'

export const LOOP_SERVICES = [
  'sessions',
  'sessionProjections',
  'sessionOptions',
  'agentEvents',
  'workspaces',
  'systemPrompt',
  'tools',
  'llm',
] as const

/** Read from the context once, since each read through Cordis costs a stack trace. */
export type LoopServices = Pick<Context, (typeof LOOP_SERVICES)[number]>

export function servicesOf(ctx: Context): LoopServices {
  return Object.fromEntries(LOOP_SERVICES.map((name) => [name, ctx[name]])) as LoopServices
}
