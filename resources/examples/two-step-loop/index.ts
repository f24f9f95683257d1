import type { AgentLoop, Context } from 'bridle'
import { TwoStepAgent } from './agent.ts'

export const inject = [
  'agentEvents',
  'llm',
  'sessionOptions',
  'sessionProjections',
  'systemPrompt',
  'tools',
  'workspaces',
]

export function apply(ctx: Context): void {
  ctx.provide('agentLoop', { create: (own, session) => new TwoStepAgent(own, session) } satisfies AgentLoop)
}
