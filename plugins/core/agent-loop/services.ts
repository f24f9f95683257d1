import type { Context } from '#sdk'
import { untracked } from '#sdk/shared'

export const LOOP_SERVICES = [
  'sessionProjections',
  'sessionOptions',
  'agentEvents',
  'workspaces',
  'systemPrompt',
  'tools',
  'llm',
] as const

/** The loop registers nothing through these, so it does without Cordis's proxies, which it would cross many times a step. */
export type LoopServices = Pick<Context, (typeof LOOP_SERVICES)[number]>

export function servicesOf(ctx: Context): LoopServices {
  return Object.fromEntries(LOOP_SERVICES.map((name) => [name, untracked(ctx[name])])) as LoopServices
}
