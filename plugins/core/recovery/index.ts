import { randomUUID } from 'node:crypto'
import {
  type Agent,
  type Context,
  createPluginMessage,
  createResultMessage,
  type Message,
  type Reconciliation,
  type StepRef,
  type ToolResult,
} from '#sdk'
import { type LooseEnds, looseEnds, type OpenCall } from './loose-ends.ts'

export const name = 'recovery'
export const inject = ['tools', 'sessionProjections']

export interface RecoveredCall {
  name: string
  subject?: string
  /** `asking`, `not-started` and `under-way` calls are taken up again by Continue. */
  outcome: Reconciliation | 'asking' | 'not-started' | 'under-way'
}

declare module '#sdk/session-events' {
  interface SessionEventMap {
    'recovery/report': { calls: RecoveredCall[] }
  }
}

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

export function apply(ctx: Context): void {
  const { tools, sessionProjections } = ctx
  sessionProjections.register(looseEnds)
  const leftBy = ({ session }: Agent): LooseEnds => sessionProjections.stateOf(session, 'looseEnds')
  const isUnderWay = (agent: Agent, call: OpenCall): boolean =>
    call.stage === 'reading' && tools.isResumable(agent, call.name)

  ctx.on('agent/interrupted', async ({ agent }) => {
    const { at, partialText, calls } = leftBy(agent)
    if (partialText.trim()) keepPartialAnswer(agent, at, partialText)
    const report: RecoveredCall[] = []
    for (const call of calls.filter(madeByModel)) {
      const outcome = call.stage === 'asking' ? 'asking' : isUnderWay(agent, call) ? 'under-way' : 'not-started'
      if (call.stage === 'acting') report.push(...(await settle(agent, at, call)))
      else report.push({ name: call.name, subject: call.subject, outcome })
    }
    if (report.length > 0) agent.session.append('recovery/report', { calls: report })
  })

  /** A program's calls are checked one by one. The program itself cannot go on, and must not start over. */
  async function settle(agent: Agent, at: StepRef, call: OpenCall): Promise<RecoveredCall[]> {
    if (!call.acted) return [await reconcile(agent, at, call)]
    const report: RecoveredCall[] = []
    for (const inner of leftBy(agent).calls.filter(({ parentCallId }) => parentCallId === call.callId)) {
      if (inner.stage === 'acting') report.push(await reconcile(agent, at, inner))
      else logResult(agent, at, inner, { ...textResult(NOT_REACHED), meta: { interrupted: true } })
    }
    const acted = leftBy(agent).calls.find(({ callId }) => callId === call.callId)?.acted ?? []
    const account = acted.length > 0 ? ['Its latest calls with side effects:', ...acted] : ['It had changed nothing.']
    const text = [PROGRAM_CUT_OFF, ...account].join('\n') + outputOf(call)
    logResult(agent, at, call, { ...textResult(text), meta: { interrupted: true } })
    return [...report, { name: call.name, outcome: 'unknown' }]
  }

  async function reconcile(agent: Agent, at: StepRef, call: OpenCall): Promise<RecoveredCall> {
    const outcome = await tools.reconcile(agent, call)
    const text = FINDINGS[outcome] + outputOf(call)
    logResult(agent, at, call, { ...textResult(text), isError: outcome !== 'done', meta: { interrupted: true } })
    return { name: call.name, subject: call.subject, outcome }
  }

  // Calls that had changed nothing go through the pipeline afresh, so one that was waiting for approval asks again.
  ctx.on('agent/pre-step', async ({ agent, signal }, next) => {
    const { at, calls } = leftBy(agent)
    for (const call of calls.filter(madeByModel)) {
      if (call.stage === 'made')
        agent.session.append('tool/call', { ...at, callId: call.callId, name: call.name, arguments: call.arguments })
      if (call.stage === 'acting') await settle(agent, at, call)
      else if (opensWithNewRequest(agent))
        logResult(agent, at, call, textResult(isUnderWay(agent, call) ? ABANDONED : SUPERSEDED))
      else logResult(agent, at, call, await tools.execute({ ...call, agent, signal }))
    }
    return next()
  })

  function opensWithNewRequest({ session }: Agent): boolean {
    const { messageId } = sessionProjections.stateOf(session, 'latestTurn')
    const opener = sessionProjections.stateOf(session, 'inbox').find(({ message }) => message.id === messageId)
    return opener?.target === 'next-turn' || opener?.message.source.kind === 'user'
  }
}

function keepPartialAnswer(agent: Agent, at: StepRef, text: string): void {
  const { provider, model } = agent.session.deriveRequest()
  const source = { kind: 'model', provider, model } as const
  const message: Message = { id: randomUUID(), role: 'assistant', content: [{ type: 'text', text }], source }
  agent.session.append('assistant/message', { ...at, message })
  agent.inject(createPluginMessage(name, CUT_OFF))
}

function madeByModel({ parentCallId }: OpenCall): boolean {
  return parentCallId === undefined
}

function outputOf({ output }: OpenCall): string {
  return output && `\nThe end of its output so far:\n${output.toWellFormed()}`
}

function textResult(text: string): ToolResult {
  return { isError: true, content: [{ type: 'text', text }] }
}

function logResult(
  { session }: Agent,
  at: StepRef,
  { callId, parentCallId }: OpenCall,
  { content, isError, meta }: ToolResult,
): void {
  const result = { callId, message: createResultMessage(callId, content, isError), meta }
  if (parentCallId) session.append('tool/code-result', result)
  else session.append('tool/result', { ...at, ...result })
}
