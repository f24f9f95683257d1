// Runs hooks in the format of Claude Code and Codex. They can object and inform, and never approve.
import {
  type Agent,
  type Context,
  createPluginMessage,
  type JsonObject,
  type Message,
  type PolicyRule,
  textOf,
  type ToolExecution,
} from '#sdk'
import { createQueue, oncePerTurn } from '#sdk/shared'
import type { Answer } from './answer.ts'
import { type HookEvent, labelOf, matches, namesOfTool } from './definitions.ts'
import { findHooks, itemOf } from './sources.ts'
import { describeCall, meetsCondition } from './tool-input.ts'

export const name = 'hooks'
export const inject = ['setup', 'fs', 'policy', 'permissions', 'sessionProjections']

/** How often in a row Stop hooks may send the agent back to work. */
const MAX_RETURNS = 8
const MODES = { 'read-only': 'plan', ask: 'default', auto: 'acceptEdits', full: 'bypassPermissions' }

interface Occasion {
  agent: Agent
  signal: AbortSignal
  /** What a matcher is held against. Without any, every hook of the event runs. */
  subjects?: string[]
  call?: ToolExecution
}

const all = (answers: Answer[], key: 'block' | 'ask' | 'context'): string =>
  answers.flatMap((answer) => answer[key] ?? []).join('\n\n')

export function apply(ctx: Context): void {
  const { permissions, policy, sessionProjections } = ctx
  const usableIn = async (workspace: Agent['workspace']): ReturnType<typeof findHooks> =>
    (await findHooks(ctx, workspace)).filter(({ isTrusted, fault }) => isTrusted && !fault)
  const hooksOf = oncePerTurn(sessionProjections, ({ workspace }) => usableIn(workspace))
  const isSubagent = (agent: Agent): boolean => ctx.bail('permissions/holder', agent) !== undefined
  const queues = new WeakMap<Agent, ReturnType<typeof createQueue>>()
  /** The summary that there was when SessionStart last ran. */
  const started = new WeakMap<Agent, number | undefined>()
  const returns = new WeakMap<Agent, { turn: number; count: number }>()

  async function fire(
    event: HookEvent,
    { agent, signal, subjects = [], call }: Occasion,
    input: () => JsonObject,
  ): Promise<Answer[]> {
    const answers: Answer[] = []
    const done = new Set<string>()
    for (const hook of await hooksOf(agent)) {
      if (hook.event !== event || !matches(hook, subjects) || (call && !(await meetsCondition(hook, call)))) continue
      // A project often gives the same hook to both tools.
      const identity = JSON.stringify([hook.command, hook.args, hook.collection?.id])
      if (done.has(identity)) continue
      done.add(identity)
      const { runHook } = await import('./run.ts')
      const mode = MODES[permissions.rightsOf(agent).mode]
      const given = {
        session_id: agent.id,
        cwd: agent.workspace.root,
        permission_mode: mode,
        hook_event_name: event,
        ...input(),
      }
      if (!queues.has(agent)) queues.set(agent, createQueue())
      const answer = await queues.get(agent)!(() => runHook(ctx, agent, hook, given, signal))
      // What holds back a call or a message shows in its own place.
      const told = [
        ['failed', answer.failure],
        ['said', answer.message],
        ['blocked', event.endsWith('Stop') && answer.block],
      ] as const
      for (const [outcome, text] of told)
        if (text) agent.session.append('hook/answered', { hook: labelOf(hook), outcome, text })
      if (answer.halt) agent.cancel({ kind: 'blocked', reason: `A hook ended the turn. ${answer.halt}` })
      answers.push(answer)
    }
    return answers
  }

  const noteOf = (text: string): Message[] => (text ? [createPluginMessage(name, `From a hook:\n${text}`)] : [])

  async function onStart(agent: Agent, signal: AbortSignal): Promise<Message[]> {
    const { session } = agent
    if (isSubagent(agent) || !(await hooksOf(agent)).some(({ event }) => event === 'SessionStart')) return []
    const summary = session.findLast('context/replace')?.seq
    if (started.has(agent) && started.get(agent) === summary) return []
    const source = started.has(agent) ? 'compact' : session.findLast('assistant/message') ? 'resume' : 'startup'
    started.set(agent, summary)
    const notes = noteOf(
      all(await fire('SessionStart', { agent, signal, subjects: [source] }, () => ({ source })), 'context'),
    )
    const seen = session.deriveMessages().map(({ content }) => textOf(content))
    return notes.filter(({ content }) => !seen.includes(textOf(content)))
  }

  ctx.on('agent/pre-step', async ({ agent, signal, step }, next) => {
    const decision = await next()
    if (decision.kind !== 'enter' || (await hooksOf(agent)).length === 0) return decision
    const notes = step === 1 ? await onStart(agent, signal) : []
    const typed = isSubagent(agent) ? [] : decision.messages.filter(({ source }) => source.kind === 'user')
    for (const { content } of typed) {
      const answers = await fire('UserPromptSubmit', { agent, signal }, () => ({ prompt: textOf(content) }))
      if (all(answers, 'block'))
        return { kind: 'reject', reason: `A hook held the message back. ${all(answers, 'block')}` }
      notes.push(...noteOf(all(answers, 'context')))
    }
    return notes.length > 0 ? { ...decision, messages: [...notes, ...decision.messages] } : decision
  })

  ctx.on('tools/pre-execute', async (exec, next) => {
    const decision = await next()
    if (decision.kind === 'deny') return decision
    const call = { ...exec, arguments: decision.arguments ?? exec.arguments }
    const answers = await fire('PreToolUse', { ...call, subjects: namesOfTool(call.name), call }, () =>
      describeCall(call),
    )
    if (all(answers, 'block')) return { kind: 'deny', reason: `A hook objected. ${all(answers, 'block')}` }
    for (const note of noteOf(all(answers, 'context'))) exec.agent.inject(note)
    const changed = answers.findLast((answer) => answer.arguments)?.arguments
    const given = changed ? { ...decision, arguments: { ...call.arguments, ...changed } } : decision
    return all(answers, 'ask') ? { ...given, kind: 'ask', reason: all(answers, 'ask') } : given
  })

  ctx.on('tools/post-execute', async (call, result, next) => {
    const decision = await next()
    const answers = await fire(
      result.isError ? 'PostToolUseFailure' : 'PostToolUse',
      { ...call, subjects: namesOfTool(call.name), call },
      (): JsonObject => {
        const [text, described] = [textOf(result.content), describeCall(call)]
        const filePath = (described.tool_input as JsonObject).file_path ?? null
        return {
          ...described,
          ...(result.isError
            ? { error: text }
            : { tool_response: { stdout: text, stderr: '', filePath, success: true } }),
        }
      },
    )
    // The call has happened, so its result stays and the hook's words are added.
    for (const note of noteOf([all(answers, 'block'), all(answers, 'context')].filter(Boolean).join('\n\n')))
      call.agent.inject(note)
    return decision
  })

  ctx.on('agent/turn-stopping', async ({ agent, signal, turn }) => {
    const count = returns.get(agent)?.turn === turn ? returns.get(agent)!.count : 0
    const event = isSubagent(agent) ? 'SubagentStop' : 'Stop'
    if (count >= MAX_RETURNS) {
      const text = `Hooks sent the agent back ${MAX_RETURNS} times, which is the most in one turn. Send a message to go on.`
      agent.session.append('hook/answered', { hook: event, outcome: 'said', text })
      return
    }
    const answers = await fire(event, { agent, signal }, () => ({
      stop_hook_active: count > 0,
      last_assistant_message: textOf(agent.session.findLast('assistant/message')?.data.message.content ?? []),
    }))
    for (const note of noteOf(all(answers, 'block'))) {
      returns.set(agent, { turn, count: count + 1 })
      agent.steer(note)
    }
  })

  // Changing a hook would end its trust, and with that its say.
  ctx.effect(() =>
    policy.narrow(async (workspace) => {
      const hooks = (await usableIn(workspace)).filter(({ origin }) => origin === 'project')
      const reason = 'The agent may not change the hooks that check it.'
      const rules = hooks.flatMap(({ file, scripts }) =>
        [file, ...scripts].map((pattern): PolicyRule => ({ kind: 'write', pattern, file, reason })),
      )
      return [...new Map(rules.map((rule) => [rule.pattern, rule])).values()]
    }),
  )
  ctx.on('setup/list', async (workspace, add) => {
    const hooks = await findHooks(ctx, workspace)
    const hasSandbox =
      hooks.length > 0 && Boolean((await (workspace ? workspace.sandbox : ctx.get('sandbox'))?.status())?.available)
    add(...hooks.map((hook) => itemOf(hook, hasSandbox)))
  })
}
