import { z } from 'zod'
import { BridleError, type Context } from '#sdk'
import { waitingRoomForCalls } from '#sdk/shared'
import { draftInput, scheduleText } from './inputs.ts'
import { type Proposal, type Routine, type Schedule } from './routine.ts'
import type { Routines } from './routines.ts'

const Args = draftInput.pick({ name: true, prompt: true }).extend({ when: scheduleText, zone: scheduleText.optional() })

const UNIT_MINUTES: Record<string, number> = { m: 1, h: 60, d: 24 * 60 }

function scheduleOf(when: string): Schedule {
  const text = when.normalize('NFKC').trim()
  const [, amount, unit] = /^(\d+) ?([mhd])$/.exec(text) ?? []
  if (unit) return { kind: 'interval', minutes: Number(amount) * UNIT_MINUTES[unit]! }
  return /^\d{4}-/.test(text) ? { kind: 'once', at: text } : { kind: 'cron', cron: text }
}

/** The tool only asks. A routine is made by the user's answer alone, so no mode or grant can stand in for it. */
export function offerProposals(ctx: Context, load: () => Promise<Routines>): void {
  const { bots, host, rpc, tools } = ctx
  const room = waitingRoomForCalls<Omit<Proposal, 'id'>, Routine | 'declined'>(ctx)

  tools.register<z.infer<typeof Args>, string>({
    name: 'propose_routine',
    onDemand: 'offer to run a task on a schedule',
    description: 'Offer the user a scheduled task for a bot.',
    parameters: {
      type: 'object',
      properties: {
        name: { type: 'string' },
        prompt: { type: 'string' },
        when: { type: 'string', description: 'Cron, 30m, 2h, 1d or 2030-01-31T09:00' },
        zone: { type: 'string' },
      },
      required: ['name', 'prompt', 'when'],
    },
    // The limits stay out of the schema, which every request carries.
    check: (args) => {
      const { error } = Args.safeParse(args)
      return error && z.prettifyError(error)
    },
    direct: true,
    effects: () => [],
    // A subagent or a seat does not speak to the user.
    isAvailable: ({ id }) => bots.list().length > 0 && ctx.bail('session/owner', id)?.parentId === undefined,
    async execute({ name, prompt, when, zone }, { agent: { session }, signal }) {
      if (host.flags.unattended === true || bots.taskOf(session))
        throw new BridleError('UNATTENDED', 'Nobody is here to confirm a routine. Suggest it in your answer instead.')
      const { checked } = await import('./routines.ts')
      const timeZone = zone || new Intl.DateTimeFormat().resolvedOptions().timeZone
      const draft = { name, prompt, ...checked({ schedule: scheduleOf(when), timeZone }, Date.now()) }

      const body = 'A routine is waiting for you to confirm it'
      ctx.get('attention')?.notify({ title: name, body, cwd: session.header.cwd, sessionId: session.id })
      const answer = await room.ask({ sessionId: session.id, botId: bots.of(session)?.id, draft }, signal)
      if (!answer) throw new BridleError('CANCELLED', 'The proposal was withdrawn. Nothing was scheduled.')
      if (answer === 'declined') return 'The user declined. Nothing was scheduled.'
      const { id: _id, botId, paused: _paused, cursor: _cursor, ...confirmed } = answer
      return `The user confirmed it as: ${JSON.stringify({ bot: bots.find(botId)?.name, ...confirmed })}`
    },
  })

  rpc.state(
    'routines.proposals',
    z.object({ sessionId: z.string() }),
    ({ sessionId }) => room.list().filter((proposal) => proposal.sessionId === sessionId),
    room.subscribe,
  )
  rpc.method('routines.answer', z.object({ id: z.string(), draft: draftInput.optional() }), async ({ id, draft }) => {
    const routines = await load()
    const proposal = room.list().find((each) => each.id === id)
    if (!proposal) throw new BridleError('PROPOSAL_GONE', 'That proposal has been answered or withdrawn.')
    room.answer(id, draft ? routines.save({ ...draft, botId: proposal.botId ?? draft.botId }) : 'declined')
  })
}
