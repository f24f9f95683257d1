import type { ApprovalAnswer, Bots, Context } from '#sdk'

/** What a bot may do and spend, and what happens when it would ask someone who is not there. */
export function holdToRights(ctx: Context, bots: Bots, approvalMinutes: number): void {
  const { permissions, tools } = ctx

  ctx.inject(
    ['budgets'],
    (scope) => void scope.effect(() => scope.budgets.limit(({ session }) => bots.of(session)?.budget)),
  )
  ctx.effect(() => permissions.confer(({ session }) => bots.of(session)?.grants ?? []))
  ctx.effect(() =>
    permissions.restrict(({ session }) =>
      bots.taskOf(session) ? { mode: bots.of(session)?.mode ?? 'read-only', conferredOnly: true } : {},
    ),
  )

  // By its rights and not by its task, so that these hold for the subagents of an unattended bot too.
  tools.guard(({ name, agent }) =>
    name === 'ask_user_question' && permissions.rightsOf(agent).conferredOnly
      ? 'Nobody attends this run. Decide for yourself, or put the question in your answer.'
      : undefined,
  )
  ctx.on(
    'approval/request',
    async (request, next): Promise<ApprovalAnswer> => {
      if (!permissions.rightsOf(request.agent).conferredOnly) return next()
      const patience = new AbortController()
      const timer = setTimeout(() => patience.abort(), approvalMinutes * 60_000)
      request.signal = AbortSignal.any([request.signal, patience.signal])
      const answer = await next().finally(() => clearTimeout(timer))
      return patience.signal.aborted ? 'unavailable' : answer
    },
    { prepend: true },
  )
}
