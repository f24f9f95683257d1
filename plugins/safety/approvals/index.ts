import { z } from 'zod'
import { type ApprovalAnswer, type Context, GRANT_SCOPES, type PendingApproval } from '#sdk'
import { askerOf, waitingRoomForCalls } from '#sdk/shared'

export const name = 'approvals'
export const inject = ['host', 'permissions', 'rpc']

const decision = z.discriminatedUnion('outcome', [
  z.object({ outcome: z.literal('allowed-once'), scope: z.enum(GRANT_SCOPES).optional() }),
  z.object({ outcome: z.literal('rejected'), feedback: z.string().max(10_000).optional() }),
])

export function apply(ctx: Context): void {
  const { host, permissions, rpc } = ctx
  const room = waitingRoomForCalls<Omit<PendingApproval, 'id'>, ApprovalAnswer>(ctx)

  ctx.on('approval/request', async ({ agent, signal, ...prompt }, next) => {
    if (host.flags.unattended === true) return next()
    const { effects } = prompt
    const confined = effects.some(({ kind }) => kind === 'run')
      ? await permissions.confines({ agent, effects })
      : undefined
    const writesGuarded = confined === false ? await permissions.guardsWrites({ agent, effects }) : undefined
    const pending = { ...prompt, ...askerOf(ctx, agent.id), root: agent.workspace.address, confined, writesGuarded }
    return (await room.ask(pending, signal)) ?? 'cancelled'
  })

  rpc.state(
    'approvals.pending',
    z.object({}),
    () => room.list(),
    (refresh) => room.subscribe(refresh),
  )
  rpc.method('approvals.answer', z.object({ id: z.string(), decision }), (input) =>
    room.answer(input.id, input.decision),
  )
}
