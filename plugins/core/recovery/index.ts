import { randomUUID } from 'node:crypto'
import {
  type Agent,
  type Context,
  createPluginMessage,
  createResultMessage,
  type Message,
  type Projection,
  type Reconciliation,
  type SessionEventMap,
  type StepRef,
  type ToolResult,
} from '#sdk'
import type { Call } from '#sdk/shared'
import { serveElsewhere } from './elsewhere.ts'
import { accountOf, hasActed, subjectOf } from './program-account.ts'

export const name = 'recovery'
export const inject = ['agents', 'rpc', 'sessionProjections', 'tools']

type RecoveredCall = SessionEventMap['recovery/report']['calls'][number]

const OUTPUT_TAIL_CHARS = 4000
const INTERRUPTED = { meta: { interrupted: true } }
const CUT_OFF = 'Bridle was interrupted while you were writing your last message, so it may be incomplete.'
const SUPERSEDED = 'This call did not run: Bridle was interrupted, and the user then wrote a new message.'
const ABANDONED = 'Bridle was interrupted during this call, and the user then wrote a new message.'
const NOT_REACHED = 'Bridle was interrupted before this call changed anything.'
const PROGRAM_CUT_OFF = 'Bridle was interrupted during this program. It was not run again.'
const FINDINGS: Record<Reconciliation, string> = {
  done: 'Bridle was interrupted during this call. It was checked afterwards: done. Do not repeat it.',
  'not-done': 'Bridle was interrupted during this call. It was checked afterwards: not done, and nothing changed.',
  unknown:
    'Bridle was interrupted during this call: outcome unknown. It was not run again. Check its effects before you repeat it.',
}

declare module '#sdk/session' {
  interface ProjectionStates {
    /** The `seq` of the first chunk of an answer that is not whole yet. */
    streamingFrom: number | null
    /** The `seq` of the report whose calls the next turn takes up or drops. */
    awaitingContinue: number | null
  }
}

const streamingFrom: Projection<'streamingFrom'> = {
  key: 'streamingFrom',
  onCopy: 'reset',
  init: () => null,
  apply(first, { type, seq }) {
    if (type === 'assistant/chunk') return first ?? seq
    return type === 'request/start' || type === 'request/error' || type === 'assistant/message' ? null : first
  },
}

const awaitingContinue: Projection<'awaitingContinue'> = {
  key: 'awaitingContinue',
  onCopy: 'reset',
  init: () => null,
  apply: (report, { type, seq }) => (type === 'recovery/report' ? seq : type === 'turn/start' ? null : report),
}

export function apply(ctx: Context): void {
  const { tools, sessionProjections } = ctx
  sessionProjections.register(streamingFrom)
  sessionProjections.register(awaitingContinue)
  serveElsewhere(ctx)
  const openCalls = ({ session }: Agent): Call[] => sessionProjections.stateOf(session, 'openCalls')
  const isUnderWay = (agent: Agent, call: Call): boolean =>
    call.state === 'running' && tools.isResumable(agent, call.name)

  ctx.on('agent/interrupted', async ({ agent }) => {
    const firstChunk = sessionProjections.stateOf(agent.session, 'streamingFrom')
    if (firstChunk) keepPartialAnswer(agent, firstChunk)
    const report: RecoveredCall[] = []
    for (const call of openCalls(agent).filter(madeByModel)) {
      const outcome = call.state === 'asking' ? 'asking' : isUnderWay(agent, call) ? 'under-way' : 'not-started'
      report.push(...(hasActed(call) ? await settle(agent, call) : [{ name: call.name, outcome } as const]))
    }
    if (report.length > 0) agent.session.append('recovery/report', { calls: report })
  })

  /** A program's calls are checked one by one. The program itself cannot go on, and must not start over. */
  async function settle(agent: Agent, call: Call): Promise<RecoveredCall[]> {
    if (!call.start?.program) return [await reconcile(agent, call)]
    const report: RecoveredCall[] = []
    for (const inner of openCalls(agent).filter(({ parentCallId }) => parentCallId === call.callId)) {
      if (hasActed(inner)) report.push(await reconcile(agent, inner))
      else logResult(agent, inner, NOT_REACHED, INTERRUPTED)
    }
    const acted = accountOf(call, agent.session)
    const account = acted.length > 0 ? ['Its latest calls with side effects:', ...acted] : ['It had changed nothing.']
    logResult(agent, call, [PROGRAM_CUT_OFF, ...account].join('\n') + outputOf(call), INTERRUPTED)
    return [...report, { name: call.name, outcome: 'unknown' }]
  }

  async function reconcile(agent: Agent, call: Call): Promise<RecoveredCall> {
    const { arguments: rewritten, evidence } = call.start!
    const json = rewritten ? JSON.stringify(rewritten) : call.arguments
    const outcome = await tools.reconcile(agent, { name: call.name, arguments: json, evidence })
    logResult(agent, call, FINDINGS[outcome] + outputOf(call), { ...INTERRUPTED, isError: outcome !== 'done' })
    return { name: call.name, subject: subjectOf(call), outcome }
  }

  // Calls that had changed nothing go through the pipeline afresh, so one that was waiting for approval asks again.
  ctx.on('agent/pre-step', async ({ agent, signal }, next) => {
    const again: Call[] = []
    for (const call of openCalls(agent).filter(madeByModel)) {
      if (hasActed(call)) await settle(agent, call)
      else if (opensWithNewRequest(agent)) logResult(agent, call, isUnderWay(agent, call) ? ABANDONED : SUPERSEDED)
      else again.push(call)
    }
    const calls = again.map((call) => ({ ...call, id: call.callId }))
    if (calls.length > 0) await tools.runCalls({ ...latestAnswerOf(agent), agent, signal }, calls)
    return next()
  })

  function opensWithNewRequest({ session }: Agent): boolean {
    const { messageId } = sessionProjections.stateOf(session, 'latestTurn')
    const opener = sessionProjections.stateOf(session, 'inbox').find(({ message }) => message.id === messageId)
    return opener?.target === 'next-turn' || opener?.message.source.kind === 'user'
  }
}

function latestAnswerOf({ session }: Agent): StepRef {
  const { turn, step } = session.findLast('assistant/message')!.data
  return { turn, step }
}

function keepPartialAnswer(agent: Agent, firstChunk: number): void {
  const { session } = agent
  const chunks = [...session.read({ after: firstChunk - 1 })].filter((event) => event.type === 'assistant/chunk')
  const text = chunks.map(({ data: { chunk } }) => (chunk.type === 'text-delta' ? chunk.text : '')).join('')
  if (!text.trim()) return
  const { provider, model } = session.deriveRequest()
  const source = { kind: 'model', provider, model } as const
  const message: Message = { id: randomUUID(), role: 'assistant', content: [{ type: 'text', text }], source }
  session.append('assistant/message', { turn: chunks[0]!.data.turn, step: chunks[0]!.data.step, message })
  agent.inject(createPluginMessage(name, CUT_OFF))
}

function madeByModel({ parentCallId }: Call): boolean {
  return parentCallId === undefined
}

function outputOf({ output }: Call): string {
  return output && `\nThe end of its output so far:\n${output.slice(-OUTPUT_TAIL_CHARS).toWellFormed()}`
}

function logResult(agent: Agent, call: Call, text: string, { isError = true, meta }: Partial<ToolResult> = {}): void {
  const { callId, name: tool, parentCallId, logged } = call
  const result = {
    callId,
    message: createResultMessage(callId, [{ type: 'text', text }], isError),
    meta: { ...meta, recovered: true },
  }
  if (parentCallId) return void agent.session.append('tool/code-result', result)
  const at = latestAnswerOf(agent)
  if (!logged) agent.session.append('tool/call', { ...at, callId, name: tool, arguments: call.arguments })
  agent.session.append('tool/result', { ...at, ...result })
}
