import { z } from 'zod'
import { type Context, type FailureCode, type NoInput, parseModelName, PASSING_FAILURES, type Projection } from '#sdk'
import { SessionChoiceSchemas } from '#sdk/shared/choices'

export const name = 'fallback'
export const inject = ['rpc', 'sessionProjections', 'settings']

declare module '#sdk/session' {
  interface ProjectionStates {
    fallback: string | null
  }
}

declare module '#sdk/rpc' {
  interface RpcFeeds {
    'fallback.model'(input: NoInput): string | null
  }
}

/** A model that is out of reach is replaced. One that is set up wrongly, or refuses, is for the user to see. */
const OUT_OF_REACH = new Set<FailureCode>([...PASSING_FAILURES, 'QUOTA'])

const fallback: Projection<'fallback'> = {
  key: 'fallback',
  onCopy: 'reset',
  init: () => null,
  apply(model, { type, data }) {
    if (type === 'turn/start') return null
    return type === 'model/fallback' ? data.to : model
  },
}

export function apply(ctx: Context): void {
  const { sessionProjections } = ctx
  const setting = ctx.settings.define({ key: 'fallbackModel', schema: SessionChoiceSchemas.model.optional() })
  sessionProjections.register(fallback)

  ctx.on('agent/request', async ({ agent }, next) => {
    const route = await next()
    const standIn = parseModelName(sessionProjections.stateOf(agent.session, 'fallback') ?? '')
    return standIn ? { ...route, ...standIn } : route
  })

  ctx.on('agent/request-error', async ({ agent: { session }, route, failure }, next) => {
    const decision = await next()
    const from = `${route.provider}/${route.model}`
    const to = setting.get()
    const used = sessionProjections.stateOf(session, 'fallback') !== null
    if (decision || used || !to || to === from || !OUT_OF_REACH.has(failure.code)) return decision
    session.append('model/fallback', { from, to, failure })
    return { kind: 'retry' }
  })

  ctx.rpc.state('fallback.model', z.strictObject({}), () => setting.get() ?? null, 'settings/changed')
}
