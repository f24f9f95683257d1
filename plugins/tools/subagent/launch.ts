import {
  type Agent,
  BridleError,
  type Context,
  createPluginMessage,
  type DelegationOptions,
  type Message,
  parseModelName,
  type Preset,
  presetOffers,
  type Session,
  type SessionChoices,
  toolCallsOf,
  type ToolExecution,
} from '#sdk'
import { createQueue, oneLine } from '#sdk/shared'
import type { Delegation, Task } from './contract.ts'
import type { Family } from './family.ts'
import { mayLend } from './rights.ts'

export interface Limits {
  maxDepth: number
  maxRunning: number
}

type Extras = Pick<DelegationOptions, 'role' | 'prepare'>

const BRIEFING = 'You are a subagent. Do only this task. Your last message is all that the agent who sent it will see.'

/** Starts subagents one after another, so that calls made together cannot slip past a limit. A message to one that is at work starts nothing. */
export function createLauncher(
  ctx: Context,
  family: Family,
  { maxDepth, maxRunning }: Limits,
): (call: ToolExecution<Task>, extras: Extras) => Promise<Delegation | undefined> {
  const { agents, host, permissions, presets, sessionOptions, sessionProjections, tools } = ctx

  function workingUnder(agent: Agent): number {
    return family.childrenOf(agent).reduce((sum, child) => sum + Number(!family.isOver(child)) + workingUnder(child), 0)
  }

  function checkLimits(parent: Agent): void {
    const ancestors = family.ancestorsOf(parent)
    if (ancestors.length >= maxDepth)
      throw new BridleError('SUBAGENT_LIMIT', `The limit on nesting subagents is ${maxDepth}. Do this task yourself.`)
    if (workingUnder(ancestors.at(-1) ?? parent) >= maxRunning) {
      const advice = 'Wait for one to finish, or do this task yourself.'
      throw new BridleError('SUBAGENT_LIMIT', `The limit on subagents at work together is ${maxRunning}. ${advice}`)
    }
  }

  function checkPreset(wanted: Preset, own: Preset): void {
    const extraIn = (preset: Preset): string[] =>
      tools.catalog().flatMap((tool) => (presetOffers(preset, tool) && !mayLend(own, tool) ? tool.name : []))
    if (extraIn(wanted).length === 0) return
    const usable = presets.list().flatMap((preset) => (extraIn(preset).length === 0 ? preset.id : []))
    throw new BridleError(
      'SUBAGENT_PRESET',
      `The preset "${wanted.id}" has tools that you lack: ${extraIn(wanted).join(', ')}. Use one of: ${usable.join(', ')}.`,
    )
  }

  function choicesFor({ session }: Agent, task: Task): SessionChoices {
    const preset = task.preset === undefined ? undefined : presets.get(task.preset)
    if (preset) checkPreset(preset, presets.of(session))
    if (task.model !== undefined && !parseModelName(task.model))
      throw new BridleError('SUBAGENT_MODEL', `"${task.model}" is no model. Write provider/model, or leave it out.`)
    const inherited = sessionOptions.of(session)
    const model = task.model ?? preset?.model
    return {
      preset: preset?.id ?? inherited.preset,
      model: model ?? inherited.model,
      reasoningEffort: model === undefined ? inherited.reasoningEffort : undefined,
      // A mode that was given as a flag must not outlast its run.
      mode: host.flags.mode ? sessionProjections.stateOf(session, 'choices').mode : inherited.mode,
    }
  }

  async function create({
    agent: parent,
    arguments: task,
    callId,
    parentCallId = callId,
  }: ToolExecution<Task>): Promise<Agent> {
    const child = await agents.create({ cwd: parent.session.header.cwd, choices: choicesFor(parent, task), parent })
    const name = oneLine(task.description)
    family.owners.set(child.id, { name, parentId: parent.id })
    child.session.append('session/title', { title: name, by: 'auto' })
    if (task.fork) retell(conversationBefore(parent.session, parentCallId), child.session)
    return child
  }

  async function earlier(parent: Agent, to: string): Promise<Agent> {
    const all = family.delegationsOf(parent.session)
    const named = all.findLast(({ sessionId, description }) => sessionId === to || description === oneLine(to))
    const child = named && (await family.open(named))
    if (child) return child
    const names = [...new Set(all.map(({ description }) => JSON.stringify(description)))].join(', ') || 'none'
    throw new BridleError('NO_SUBAGENT', `You have no subagent ${to}. Yours are: ${names}.`)
  }

  async function launch(call: ToolExecution<Task>, { role, prepare }: Extras): Promise<Delegation | undefined> {
    const { agent: parent, arguments: task, callId, signal } = call
    const { prompt, background = false, to } = task
    signal.throwIfAborted()
    const known = to ? await earlier(parent, to) : undefined
    if (known) await prepare?.(known)
    const further = createPluginMessage('subagent', `A further message from the agent who sent you:\n\n${prompt}`)
    if (known && family.childrenOf(parent).includes(known)) {
      if (family.isOver(known))
        throw new BridleError('NO_SUBAGENT', 'That subagent has just ended. Wait for its result first.')
      return void known.steer(further)
    }
    checkLimits(parent)
    const { mode, conferredOnly, grants } = permissions.rightsOf(parent)
    const child = known ?? (await create(call))
    const before = family.assignmentOf(child)
    const bounds = before?.bounds ?? (conferredOnly ? { mode, conferredOnly, grants } : undefined)
    const description = oneLine(task.description)
    if (known && !host.flags.mode)
      child.session.append('session/choices', { mode: sessionOptions.of(parent.session).mode })
    child.session.append('subagent/task', {
      parentId: parent.id,
      description,
      prompt,
      bounds,
      role: before ? before.role : role,
    })
    // Only now is it bound to its parent's rights.
    if (!known) await prepare?.(child)
    child.inject(known ? further : createPluginMessage('subagent', `${BRIEFING}\n\n${prompt}`))

    // Recorded before the child takes a step, so that no crash can have the task begun twice.
    const delegation = { callId, sessionId: child.id, description, background }
    parent.session.append('subagent/started', delegation)
    parent.session.sync()
    if (!signal.aborted) child.resume()
    return delegation
  }

  const inTurn = createQueue()
  return (...request) => inTurn(() => launch(...request))
}

function conversationBefore(session: Session, callId: string): readonly Message[] {
  const messages = session.deriveMessages()
  const end = messages.findLastIndex((message) => toolCallsOf(message).some(({ id }) => id === callId))
  return end < 0 ? messages : messages.slice(0, end)
}

/**
 * A fork gets what the model saw, and not the log: that would bring along the parent's spending, its open turn, its
 * checkpoints and whatever else a plugin keeps there.
 */
function retell(messages: readonly Message[], session: Session): void {
  for (const [step, message] of messages.entries()) {
    const { source } = message
    if (source.kind === 'model') session.append('assistant/message', { turn: 0, step, message })
    else if (source.kind === 'tool') session.append('tool/result', { turn: 0, step, callId: source.callId, message })
    else session.append('user/message', { message })
  }
}
