import { isDeepStrictEqual } from 'node:util'
import {
  type ApprovalPrompt,
  type ApprovalOutcome,
  type CallPreview,
  type Context,
  maskDeep,
  maskFor,
  messageOf,
  type MoreAccess,
  PACKAGE_REGISTRIES,
  type PreExecuteDecision,
  type Registration,
  rowOf,
  type ToolDefinition,
  type ToolExecution,
  type ToolGuard,
  type Verdict,
} from '#sdk'
import { resolveEffects } from './effects.ts'

export type ConsentServices = Pick<Context, 'agentEvents' | 'permissions' | 'policy'>

/** The call was not allowed to run. */
export class Denial extends Error {}

const REFUSALS: Record<Exclude<ApprovalOutcome, 'allowed-once'>, string> = {
  rejected: 'The user denied this call. Do not try to reach the same end another way.',
  cancelled: 'The call was cancelled while it waited for approval, and did not run.',
  unavailable: 'This call needs approval and nobody can be asked here, so it did not run.',
}

/** Returns if the call may run, and throws a Denial if not. Deny beats ask beats allow. */
export async function obtainConsent(
  services: ConsentServices,
  definition: ToolDefinition,
  exec: ToolExecution,
  decision: PreExecuteDecision,
  guards: () => Registration<ToolGuard>[],
): Promise<void> {
  await checkGuards(services, exec, guards())
  const verdict = await judge(services, exec, decision)
  if (verdict.kind === 'allow') return

  await ask(services, exec, verdict, { preview: await previewOf(definition, exec), toolLabel: definition.label })
  // The user may have taken minutes, and approved the world as it was shown.
  if (!isDeepStrictEqual(await resolveEffects(definition, exec.arguments, exec.agent), exec.effects)) {
    throw new Denial('A path of this call came to lead elsewhere while it waited for approval, so it did not run.')
  }
  await checkGuards(services, exec, guards())
  await judge(services, exec, decision)
}

/** Throws a Denial if the running call may not also have the effect. */
export async function obtainMoreConsent(
  services: ConsentServices,
  exec: ToolExecution,
  { effect, cause, reason, explanation, signal }: MoreAccess,
  guards: Registration<ToolGuard>[],
): Promise<void> {
  if (!effect) return ask(services, { ...exec, signal }, { kind: 'ask', cause, reason, rules: [] }, { explanation })
  const alone = { ...exec, effects: [effect], granted: false }
  await checkGuards(services, alone, guards)
  const verdict = await judge(services, alone, { kind: 'allow' })
  if (verdict.kind === 'ask')
    await ask(
      services,
      { ...exec, signal, effects: [...exec.effects, effect] },
      { ...verdict, cause, reason },
      { explanation },
    )
}

function deny({ agent, callId }: ToolExecution, plugin: string, reason: string): never {
  agent.session.append('plugin/decision', { plugin, event: 'tools/guard', summary: `deny: ${reason}`, callId })
  throw new Denial(`Denied: ${reason}`)
}

async function checkGuards(
  { policy }: ConsentServices,
  exec: ToolExecution,
  guards: Registration<ToolGuard>[],
): Promise<void> {
  const named = guards.map(({ item, owner }): [string, ToolGuard] => [rowOf(owner).id, item])
  for (const [plugin, guard] of [['policy', (call) => policy.check(call)], ...named] satisfies typeof named) {
    let reason: string | undefined
    try {
      reason = await guard(exec)
    } catch (error) {
      reason = `The guard of ${plugin} failed: ${messageOf(error)}`
    }
    if (typeof reason === 'string') deny(exec, plugin, reason)
  }
}

async function judge(
  { permissions, policy }: ConsentServices,
  exec: ToolExecution,
  decision: PreExecuteDecision,
): Promise<Exclude<Verdict, { kind: 'deny' }>> {
  const verdict = await permissions.judge(exec)
  if (verdict.kind === 'deny') deny(exec, 'permissions', verdict.reason)
  if (verdict.kind === 'allow' && permissions.rightsOf(exec.agent).mode !== 'full') {
    const reason = await policy.reasonToAsk(exec)
    if (reason) return { kind: 'ask', cause: 'rule', reason, rules: [] }
  }
  if (decision.kind !== 'ask') return verdict
  return { kind: 'ask', cause: 'plugin', reason: decision.reason ?? 'A plugin asks before this call.', rules: [] }
}

async function previewOf(definition: ToolDefinition, exec: ToolExecution): Promise<CallPreview | undefined> {
  try {
    return maskDeep(await definition.preview?.(exec.arguments, exec), maskFor(exec.agent))
  } catch (error) {
    // The error may quote the file, which the model must not learn of unasked if it lies outside the workspace.
    if (exec.effects.every((effect) => 'inside' in effect && effect.inside)) throw error
    return undefined
  }
}

async function ask(
  { agentEvents, permissions }: ConsentServices,
  { agent, signal, callId, name, arguments: args, effects }: ToolExecution,
  { cause, reason, rules }: Extract<Verdict, { kind: 'ask' }>,
  { explanation, ...shown }: Pick<ApprovalPrompt, 'preview' | 'toolLabel'> & Pick<MoreAccess, 'explanation'>,
): Promise<void> {
  const grouped = effects.some((effect) => effect.kind === 'net' && effect.host === PACKAGE_REGISTRIES)
  const prompt: ApprovalPrompt = {
    callId,
    toolName: name,
    arguments: args,
    effects: [...effects],
    cause,
    reason,
    rules,
    ...(grouped && { registries: await agent.workspace.sandbox?.registries() }),
    ...shown,
  }
  agent.session.append('approval/asked', prompt)
  const answer = await agentEvents
    .waterfall(agent, 'approval/request', { ...prompt, agent, signal }, async () => 'unavailable' as const)
    .catch(() => 'unavailable' as const)
  const { outcome, scope, feedback } = typeof answer === 'string' ? { outcome: answer } : answer
  agent.session.append('approval/decided', { callId, outcome, scope, feedback })

  if (outcome === 'allowed-once') {
    if (scope && scope !== 'once') permissions.grant(agent, scope, rules)
    return
  }
  const refusal =
    outcome === 'rejected' && feedback ? `The user denied this call and said: ${feedback}` : REFUSALS[outcome]
  if (explanation) throw new Denial(`${refusal}\n${explanation}`)
  throw new Denial(outcome === 'unavailable' ? `${refusal} ${reason}` : refusal)
}
