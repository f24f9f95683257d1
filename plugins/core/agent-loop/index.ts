import type { AgentLoop, Context } from '#sdk'
import { LoopAgent } from './agent.ts'
import { requestHeader } from './request.ts'
import { LOOP_SERVICES, servicesOf } from './services.ts'

export const name = 'agent-loop'
export const inject = [...LOOP_SERVICES]

export function apply(ctx: Context): void {
  const services = servicesOf(ctx)
  ctx.sessionProjections.register(requestHeader)
  ctx.provide('agentLoop', { create: (own, session) => new LoopAgent(own, session, services) } satisfies AgentLoop)
}
