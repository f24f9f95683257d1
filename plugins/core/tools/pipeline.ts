import {
  type JsonObject,
  maskFor,
  messageOf,
  type PreExecuteDecision,
  type Registration,
  textOf,
  type ToolCallInput,
  type ToolDefinition,
  type ToolExecution,
  type ToolGuard,
  type ToolResult,
} from '#sdk'
import { deepFreeze, describeUnknown, finalArguments, parseArguments, refuseUnknownInWrite } from './arguments.ts'
import { runBody } from './body.ts'
import { type ConsentServices, Denial, obtainConsent } from './consent.ts'
import { resolveEffects } from './effects.ts'
import { createLiveOutput } from './live-output.ts'
import { findLookAlikes } from './look-alikes.ts'
import { repairArguments } from './repair.ts'
import { asBlocks, errorResult, forProgram, sendable, valueResult, withNotices, withoutSecrets } from './results.ts'

/** What is registered for the calling agent. It is read when needed, since plugins come and go during a call. */
export interface Offer {
  /** Throws if the caller has no such tool. */
  definition(): ToolDefinition
  guards(): Registration<ToolGuard>[]
}

export async function runPipeline(services: ConsentServices, call: ToolCallInput, offer: Offer): Promise<ToolResult> {
  const { agent, callId, parentCallId, name, signal, sandboxed } = call
  const output = createLiveOutput(agent, callId)
  let exec: ToolExecution = {
    agent,
    callId,
    parentCallId,
    name,
    signal,
    ...(sandboxed && { sandboxed }),
    arguments: {},
    effects: [],
    progress: output.write,
  }
  let definition: ToolDefinition | undefined
  let result: ToolResult
  /** Arguments that differ from those written, until the log has them. */
  let unlogged: JsonObject | undefined
  const notices: string[] = []
  try {
    if (signal.aborted) throw new Error('The call was cancelled before it started.')
    definition = offer.definition()
    const { args: understood, unknown } = repairArguments(definition, parseArguments(call.arguments))
    if (unknown.length > 0) notices.push(describeUnknown(definition, unknown))
    const { args: repaired, notices: ofPaths } = await findLookAlikes(definition, understood, agent)
    notices.push(...ofPaths)
    exec = { ...exec, arguments: repaired }
    const asWritten = JSON.stringify(JSON.parse(call.arguments.trim() || '{}'))
    if (JSON.stringify(repaired) !== asWritten) unlogged = repaired

    const decision = await preExecute(services, exec)
    const chosen = decision.arguments ? repairArguments(definition, decision.arguments).args : exec.arguments
    const args = await finalArguments(definition, chosen)
    const effects = deepFreeze(await resolveEffects(definition, args, agent))
    exec = Object.freeze({ ...exec, arguments: args, effects, granted: definition.granted })
    refuseUnknownInWrite(
      unknown.filter((each) => !decision.arguments || each in args),
      effects,
    )
    await obtainConsent(services, definition, exec, decision, offer.guards)

    const rewritten = JSON.stringify(args) !== asWritten
    const evidence = await definition.evidence?.(args, exec)
    const program = definition.runsPrograms || undefined
    agent.session.append('tool/start', { callId, effects, arguments: rewritten ? args : undefined, evidence, program })
    unlogged = undefined
    if (effects.some(({ kind }) => kind !== 'read')) agent.session.sync()
    result = await execute(services, definition, exec)
  } catch (error) {
    result = { ...errorResult(error), meta: error instanceof Denial ? { denied: true } : undefined }
  }
  output.close()
  if (signal.aborted && result.isError) result = { ...result, meta: { interrupted: true } }
  if (unlogged) result = { ...result, meta: { ...result.meta, repairedArguments: unlogged } }
  const settled = result
  return services.agentEvents
    .waterfall(agent, 'tools/result', exec, settled, async () => settled)
    .then((final) => final ?? settled)
    .then((final) => (parentCallId && definition ? forProgram(definition, exec, final) : final))
    .catch(errorResult)
    .then((final) => sendable(withoutSecrets(final, maskFor(agent))))
    .catch((error: unknown) => sendable(errorResult(error)))
    .then((final) => withNotices(final, notices, call))
}

async function preExecute(
  { agentEvents }: ConsentServices,
  exec: ToolExecution,
): Promise<Exclude<PreExecuteDecision, { kind: 'deny' }>> {
  const decision = await agentEvents
    .waterfall(exec.agent, 'tools/pre-execute', exec, async () => ({ kind: 'allow' }))
    .catch((error: unknown) => ({ kind: 'deny', reason: `A check failed: ${messageOf(error)}` }) as const)
  if (decision.kind === 'deny') throw new Denial(`Denied: ${decision.reason}`)
  return decision
}

async function execute(
  { agentEvents }: ConsentServices,
  definition: ToolDefinition,
  exec: ToolExecution,
): Promise<ToolResult> {
  const { agent } = exec
  let result = await agentEvents.waterfall(agent, 'tools/execute', exec, () => runBody(definition, exec))

  const review = await agentEvents.waterfall(agent, 'tools/post-execute', exec, result, async () => ({
    kind: 'accept',
  }))
  if (review.kind === 'block') {
    const content = asBlocks(review.feedback)
    result = { isError: true, content, error: { message: textOf(content) } }
  } else if (review.value !== undefined) result = await valueResult(definition, exec, review.value)
  else if (review.content) result = { ...result, content: review.content }

  const { uncut: _, ...reviewed } = result
  return { ...reviewed, content: (await definition.finalizeContent?.(exec, reviewed)) ?? reviewed.content }
}
